function test_properties(put)
% Calls the functions with random classes, shapes, dimensions and options. Each result must have
% MATLAB's class and size, and a few of its elements are checked against exact fractions.
classes = {'double', 'single', 'logical', 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'};
rejects_neighbours();
for turn = 1:4
  for name = [classes, {'double', 'single'}]
    A = random_array(name{1}, randi(5, 1, randi([2 4])) - (rand() < 0.2), true);
    along_dimensions(put, A);
    extremes(put, A);
    running_sums(put, A);
    windows(put, A);
    by_subscript(put, A(:));
    two_inputs(put, name{1}, pick(classes));
  end
end
end

function rejects_neighbours()
% The exact check must accept what IEEE division and square roots give, and neither neighbour.
x = [1; 2; 4];
cases = {7 / 3, 'mean', x; single(-7) / 3, 'mean', -x; sqrt(21), 'norm', x; 1, 'sum', [1; 2^-53]};
for k = 1:rows(cases)
  [right, what, x] = cases{k, :};
  assert(arrayfun(@(got) is_exact(got, what, x, x, false), right + [-1 0 1] * eps(right)), [false true false]);
end
end

function item = pick(items)
item = items{randi(numel(items))};
end

function A = random_array(name, shape, may_have_nans)
% The values use every bit of their class. Half of the arrays lie close together far from zero.
is_clustered = rand() < 0.5;
if strcmp(name, 'logical')
  A = rand(shape) < 0.5;
elseif any(strcmp(name, {'single', 'double'}))
  A = cast(randn(shape) .* 2 .^ floor(20 * rand(shape) * ~is_clustered) + is_clustered * 2^20, name);
  A(rand(shape) < 0.2 * (may_have_nans && rand() < 0.5)) = NaN;
elseif is_clustered
  A = intmax(name) - cast(floor(9 * rand(shape)), name);
else
  A = reshape(typecast(uint8(floor(256 * rand(prod(shape) * sizeof(cast(0, name)), 1))), name), shape);
end
end

function name = floating(varargin)
name = {'double', 'single'}{1 + any(cellfun('isclass', varargin, 'single'))};
end

function [lines, out_size] = lines_of(A, dims)
% Returns a column for each result of a reduction along DIMS, and the size of the results.
extents = size(A, 1:max([dims, ndims(A)]));
kept = 1:numel(extents);
kept(dims) = [];
lines = reshape(permute(A, [sort(dims), kept]), prod(extents(dims)), prod(extents(kept)));
extents(dims) = 1;
out_size = size(false(extents));
end

function check(got, result_class, out_size, what, group, flag, population)
% group(k) is the column of values that result k is the statistic WHAT of.
got = on_host(got);
assert(strcmp(class(got), result_class) && isequal(size(got), out_size), '%s gave a %s of size %s, not a %s of size %s', ...
       what, class(got), mat2str(size(got)), result_class, mat2str(out_size));
for k = randperm(numel(got), min(numel(got), 3))
  x = group(k);
  x = reshape(x(~isnan(x) | ~strcmp(flag, 'omitnan')), [], 1);
  if any(isnan(x))
    is_right = isnan(got(k));
  elseif islogical(got)
    is_right = got(k) == any(x);
  else
    is_right = is_exact(got(k), what, x, x, population);
  end
  if ~is_right
    error('the %s of the %s values %s is not %.17g', what, class(x), mat2str(double(x), 17), got(k));
  end
end
end

function [options, result_class] = sum_class(A)
% Chooses how to ask for the class of a sum.
options = {pick({'double', 'native'})};
result_class = strrep(options{1}, 'native', class(A));
end

function along_dimensions(put, A)
dims = randperm(ndims(A) + 1, randi(2));
given = dims;
if rand() < 0.2
  [dims, given] = deal(1:ndims(A), 'all');
end
[lines, out_size] = lines_of(A, dims);
line = @(k) lines(:, k);
x = put(A);
flag = pick({'omitnan', 'includenan'});
check(reckon.sum(x, given, flag), floating(A), out_size, 'sum', line, flag, false);
[options, result_class] = sum_class(A);
check(reckon.sum(x, given, options{:}, flag), result_class, out_size, 'sum', line, flag, false);
check(reckon.mean(x, given, flag), floating(A), out_size, 'mean', line, flag, false);
what = pick({'var', 'std'});
weight = randi(2) - 1;
check(feval(['reckon.' what], x, weight, given, flag), floating(A), out_size, what, line, flag, weight);
if ~any(strcmp(class(A), {'int64', 'uint64'}))
  check(reckon.sumsq(x, given), floating(A), out_size, 'dot', line, '', false);
  check(reckon.vecnorm(x, 2, given), floating(A), out_size, 'norm', line, '', false);
end
end

function extremes(put, A)
dim = randi(ndims(A));
if size(A, dim) > 0
  name = pick({'min', 'max'});
  [value, index] = feval(['reckon.' name], put(A), [], dim);
  [right, at] = feval(name, A, [], dim);
  same(value, right);
  same(index, at);
end
end

function values = span_of(A, k, out_size, dim, span)
% Returns the elements of A that result k covers. span(i) lists them for position i along DIM.
at = cell(1, max(dim, ndims(A)));
[at{:}] = ind2sub(out_size, k);
at{dim} = span(at{dim});
values = A(at{:});
end

function running_sums(put, A)
dim = randi(ndims(A) + 1);
flag = pick({'omitnan', 'includenan'});
prefix = @(k) span_of(A, k, size(A), dim, @(i) 1:i);
[options, result_class] = sum_class(A);
check(reckon.cumsum(put(A), dim, flag, options{:}), result_class, size(A), 'sum', prefix, flag, false);
if isinteger(A) && ~fits(lines_of(A, dim))
  fails('overflow', @() reckon.cumsum(put(A), dim));
else
  check(reckon.cumsum(put(A), dim, flag), strrep(class(A), 'logical', 'double'), size(A), 'sum', prefix, flag, false);
end
end

function yes = fits(lines)
% Whether every running sum fits. Octave's native sums take a short step where one first does not.
sums = cumsum(lines, 1, 'native');
yes = isequal(sums(2:end, :) - sums(1:end - 1, :), lines(2:end, :));
end

function windows(put, A)
dim = randi(ndims(A));
n = size(A, dim);
reach = randi(4, 1, 2) - 1;
what = pick({'sum', 'mean', 'var', 'std'});
weight = randi(2) - 1;
given = {reach, weight, dim}([true, any(strcmp(what, {'var', 'std'})), true]);
flag = pick({'omitnan', 'includenan'});
ends = pick({'shrink', 'discard'});
out_size = size(A);
span = @(i) max(i - reach(1), 1):min(i + reach(2), n);
if strcmp(ends, 'discard')
  out_size(dim) = max(n - sum(reach), 0);
  span = @(i) i:i + sum(reach);
end
got = feval(['reckon.mov' what], put(A), given{:}, flag, 'Endpoints', ends);
check(got, floating(A), size(false(out_size)), what, @(k) span_of(A, k, out_size, dim, span), flag, weight);
end

function by_subscript(put, values)
bins = randi(6);
subs = ceil(bins * rand(size(values)));
is_used = any(subs == 1:bins, 1).';
what = pick({'sum', 'mean', 'var', 'std'});
got = on_host(reckon.accumarray(subs, put(values), [bins 1], str2func(what), -3));
assert(isequal(size(got), [bins 1]) && all(got(~is_used) == -3));
used = find(is_used);
check(got(used(:)), floating(values), [numel(used) 1], what, @(k) values(subs == used(k)), '', false);

extreme = pick({@min, @max});
right = zeros(bins, 1, class(values));
for bin = used(:).'
  right(bin) = extreme(values(subs == bin));
end
same(reckon.accumarray(subs, put(values), [bins 1], extreme), right);
end

function two_inputs(put, first, second)
n = randi(6) + 1;
x = random_array(first, [n 1], false);
y = random_array(second, [n 1], false);
if (any(double(x) ~= x) && isinteger(x) && isfloat(y)) || (any(double(y) ~= y) && isinteger(y) && isfloat(x))
  fails('invalidArgument', @() reckon.dot(put(x), y));
  [x, y] = deal(without_low_bits(x), without_low_bits(y));
end
weight = randi(2) - 1;
C = on_host(reckon.cov(put(x), put(y), weight));
got = {on_host(reckon.dot(put(x), y)), on_host(reckon.corr(x, put(y))), C(1, 1), C(1, 2), C(2, 2)};
assert(all(cellfun('isclass', got, floating(x, y))));
is_right = cellfun(@is_exact, got, {'dot', 'corr', 'cov', 'cov', 'cov'}, {x, x, x, x, y}, {y, y, x, y, y}, ...
                   repmat({weight}, 1, 5));
assert(all(is_right), 'a statistic of %s and %s is wrong', first, second);
end

function x = without_low_bits(x)
% Makes 64-bit integers into ones that a double holds.
if any(strcmp(class(x), {'int64', 'uint64'}))
  x = x - rem(x, 2^11);
end
end
