function B = accumarray(subs, data, out_size, fun, fill, varargin)
%ACCUMARRAY Exact sums or statistics by subscript, each rounded once.
%   B = reckon.accumarray(SUBS, DATA, SZ, FUN, FILL) is like ACCUMARRAY. Each row of SUBS
%   is a subscript. FUN is [], @sum, @mean, @var, @std, @min or @max.
%   @min and @max leave NaNs out, and keep the class of DATA. The others give a double
%   for integers. If the result's class cannot hold FILL, the result is a double.
%   SUBS is checked on the host, so a reckon.array of subscripts is gathered first.
%
%   Example:
%     reckon.accumarray([1; 2; 1; 1], [1e300 5 1 -1e300])   % 1; 5
if nargin < 3, out_size = []; end
if nargin < 4 || isempty(fun), fun = @sum; end
if nargin < 5 || isempty(fill), fill = 0; end
names = {'sum', 'mean', 'var', 'std', 'min', 'max'};
operations = {'sum', 'mean', 'variance', 'stddev', 'min', 'max'};
if ~isnumeric(out_size) || isscalar(out_size)
  reckon.detail.fail('accumarray', 'size', 'the third argument is [] or a size such as [n 1], and the function comes fourth');
end
if isa(fun, 'function_handle')
  fun = strrep(func2str(fun), 'reckon.', '');
else
  fun = '';
end
fill = reckon.detail.gathered(fill);
if ~any(strcmp(fun, names)) || ~isscalar(fill) || ~(isnumeric(fill) || islogical(fill)) ...
    || numel(varargin) > 1 || (nargin == 6 && ~isequal(varargin{1}, false))
  reckon.detail.fail('accumarray', 'unsupported', ['the function must be @sum, @mean, @var, @std, @min or @max, ' ...
                     'the fill value one number, and the result full']);
end
what = operations{strcmp(fun, names)};
is_extreme = any(strcmp(what, {'min', 'max'}));
is_kept = isa(subs, 'reckon.array') || isa(data, 'reckon.array');
[index, out_size] = linear_indices(subs, out_size);
if numel(data) == 1 && numel(index) ~= 1
  data = repmat(reckon.detail.gathered(data), numel(index), 1);
elseif numel(data) ~= numel(index)
  reckon.detail.fail('accumarray', 'size', 'there are %d subscripts, but %d values', numel(index), numel(data));
end
x = reckon.detail.operand('accumarray', data);
keys = reckon.detail.operand('accumarray', int64(index) - 1);
if is_kept
  x = reckon.detail.kept(x);
  keys = reckon.detail.kept(keys);
end
[x, result_class] = beside_fill(x, is_extreme, fill);
x.size = numel(index);
keys.size = x.size;

compute = @(population) reckon.detail.run(what, x, out_size, 'y', keys, 'bins', prod(out_size), 'class', result_class, ...
                                          'omit_nan', is_extreme, 'correction', ~population);
if any(strcmp(what, {'variance', 'stddev'}))
  B = reckon.detail.result(reckon.detail.spread('accumarray', 0, true, compute));
else
  B = reckon.detail.result(compute(false));
end
if ~strcmp(what, 'sum') || fill ~= 0
  is_empty = true(out_size);
  is_empty(index) = false;
  B = reckon.detail.gathered(B);
  B(is_empty) = cast(full(fill), class(B));
  if is_kept
    B = reckon.array(B);
  end
end
end

function [x, result_class] = beside_fill(x, is_extreme, fill)
% Returns the class of the results, and widens the data to double if only that class holds FILL.
result_class = reckon.detail.floating_class(x.class);
if is_extreme
  result_class = x.class;
end
if holds(result_class, fill)
  return
elseif ~holds('double', fill) || any(strcmp(result_class, {'int64', 'uint64'}))
  reckon.detail.fail('accumarray', 'type', 'the results are %s, and no class holds both them and the fill value', result_class);
end
result_class = 'double';
x = reckon.detail.convert(x, 'double');
end

function yes = holds(name, value)
% Whether the class NAME has exactly this value. A comparison alone may round a double to single,
% and a cast there and back alone may saturate to the value that it began with.
if ~any(strcmp(name, {'single', 'double'})) && (isnan(value) || ~isreal(value))
  yes = false;
else
  near = cast(full(value), name);
  yes = isnan(value) || (near == value && cast(near, class(value)) == value);
end
end

function [index, out_size] = linear_indices(subs, out_size)
subs = reckon.detail.gathered(subs);
if ~isnumeric(subs) || ~isreal(subs) || ~ismatrix(subs) || ~all(subs(:) >= 1 & subs(:) == fix(subs(:)) & isfinite(subs(:)))
  reckon.detail.fail('accumarray', 'invalidArgument', 'the subscripts must be a matrix of positive integers');
end
subs = full(double(subs));
least = max([subs; zeros(1, size(subs, 2))], [], 1);
if isempty(out_size)
  out_size = [least, ones(1, 2 - numel(least)) * ~isempty(least)];
end
limits = full(double(reshape(out_size, 1, [])));
out_size = limits;
if numel(least) == 1 && numel(limits) == 2 && any(limits == 1)
  limits = prod(limits);
end
if numel(out_size) < 2 || ~all(limits >= 0 & limits == fix(limits)) || prod(limits) > 2^31 ...
    || (~isempty(least) && (numel(limits) ~= numel(least) || any(least > limits)))
  reckon.detail.fail('accumarray', 'size', 'the size %s must hold the subscripts, which reach %s, and have at most 2^31 elements', ...
                     mat2str(out_size), mat2str(least));
end
steps = cumprod([1, limits]);
index = 1 + (subs - 1) * steps(1:size(subs, 2)).';
end
