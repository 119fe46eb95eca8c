function package_benchmark()
% Times the installed package beside Octave's own functions. A ratio is Octave's time over reckon's.
folder = fullfile(fileparts(mfilename('fullpath')), '..', 'examples');
addpath(folder);
tidy = onCleanup(@() rmpath(folder));

x = randn(100, 1);
k = randi(10, 100, 1);
d = reckon.array(x);
fprintf('Calls on 100 elements, in us:\n');
for statement = {'reckon.has_gpu()', 'reckon.sum(x)', 'reckon.var(x, 0, 1, ''omitnan'')', 'reckon.max(x)', ...
                 'reckon.norm(x)', 'reckon.dot(x, x)', 'reckon.cov(x, x)', 'reckon.cumsum(x)', ...
                 'reckon.movmean(x, 5)', 'reckon.accumarray(k, x)', 'reckon.accumarray(k, x, [], @max)', ...
                 'd + d', '2 * d', 'd < 0', 'sqrt(d .* d)', 'exp(d)', 'd * d''', 'sum(d)', 'dot(d, d)', 'd(2:50)', '[d; 0]', 'numel(d)', 'gather(d)'}
  fprintf('%8.1f  %s\n', 1e6 * timed(statement{1}, 2000, x, k, d), statement{1});
end

x = randn(1e7, 1);
k = randi(1e4, 1e7, 1);
fprintf('Calls on 10^7 elements: the ratio, and reckon''s ms:\n');
for statement = {'sum(x)', 'var(x)', 'min(x)', 'max(x)', 'dot(x, x)', 'cumsum(x)', 'accumarray(k, x)', 'exp(x)'}
  own = timed(['reckon.' statement{1}], 1, x, k, d);
  fprintf('%8.2f %8.1f  %s\n', timed(statement{1}, 1, x, k, d) / own, 1e3 * own, statement{1});
end

x = randn(1500);
own = timed('reckon.mtimes(x, x)', 1, x, k, d);
fprintf('A product of 1,500 cubed: a ratio of %.2f, in %.1f ms\n', timed('x * x', 1, x, k, d) / own, 1e3 * own);
fprintf('The same of a reckon.array: %.2f ms\n', 1e3 * timed('d * d', 5, x, k, reckon.array(x)));

fprintf('A step of conjugate_gradients: the ratio, and reckon''s ms:\n');
for n = [2e4, 5e4, 1e5, 2e5, 1e6]
  own = step_time(n, @reckon.array);
  fprintf('%8.2f %8.2f  %d elements\n', step_time(n, @(A) A) / own, 1e3 * own, n);
end
if reckon.has_gpu()
  d = reckon.array(repmat(randn(1024, 1024), 1, 256));
  fprintf('sum of 2 GiB of doubles on the GPU: %.0f us\n', 1e6 * timed('sum(d, ''all'')', 10, x, k, d));
end
end

function seconds = timed(statement, calls, x, k, d) %#ok<INUSD>
times = zeros(1, 6);
for turn = 1:numel(times)
  start = tic();
  eval(sprintf('for turn_ = 1:%d, result = %s; end', calls, statement));
  gather(reckon.array(0)); % waits, since all the work is on one stream
  times(turn) = toc(start) / calls;
end
seconds = median(times(2:end));
end

function seconds = step_time(n, put)
seconds = Inf;
for turn = 1:2
  start = tic();
  [~, steps] = conjugate_gradients(n, put);
  seconds = min(seconds, toc(start) / steps);
end
end
