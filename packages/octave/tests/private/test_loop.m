function test_loop()
% The example prints one hash on every device, and agrees with the same loop on ordinary arrays.
folder = fullfile(fileparts(mfilename('fullpath')), '..', '..', 'examples');
addpath(folder);
tidy = onCleanup(@() rmpath(folder));
assert(evalc('conjugate_gradients(20000)'), sprintf('99 steps, hash dfd26380\n'));
assert(conjugate_gradients(500), conjugate_gradients(500, @(A) A), 1e-9);
end
