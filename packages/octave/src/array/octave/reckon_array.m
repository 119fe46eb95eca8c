function d = reckon_array(description)
% The class of a reckon.array in Octave. It is not a classdef, because Octave 7 takes every classdef
% object in a condition as false.
%
% The struct is 1 x 1 x 2, and its second element is not used. Octave looks at that size, and not at
% the array's, in two places. With 1 x 1 it would read `if d | e` as `if d || e`, and with 1 x 2 it
% would match no case of `switch d`. With this size, both call a method.
%
% The owner frees the memory when the last copy goes. It holds the MEX file by a function handle, so
% that it still works once the package is off the path.
persistent core = @reckon_core;
persistent places = cell(1, 1, 2);
d = class(struct('description', description, 'owner', onCleanup(@() core(description)), 'places', places), ...
          'reckon_array');
end
