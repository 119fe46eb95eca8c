function description = description_of(d)
% Returns what the gateway knows the array by, since a MEX file cannot read an object in Octave.
description = d(1).description;
end
