function C = cov(A, varargin)
%COV Exact covariance, with each element rounded once.
%   C = reckon.cov(A) has the covariances of the columns of A, or is the variance of a
%   vector. reckon.cov(A, B) is the 2-by-2 matrix for A(:) and B(:), as in MATLAB.
%   A last argument W is 0 to divide by n - 1, or 1 to divide by n.
%   The result is single if either input is, and otherwise double. No input is rounded.
%
%   Example:
%     reckon.cov([1 2 3], [2 4 9])   % [1 3.5; 3.5 13]
values = reckon.detail.parse('cov', varargin, 2, {'includenan'});
values = values(1:sum(~cellfun(@(item) ischar(item) || isa(item, 'string'), varargin)));
population = false;
if ~isempty(values) && isnumeric(values{end}) && (isequal(values{end}, 0) || isequal(values{end}, 1))
  population = isequal(values{end}, 1);
  values(end) = [];
end
if numel(values) > 1 || (numel(values) == 1 && numel(values{1}) == 1 && numel(A) ~= 1)
  reckon.detail.fail('cov', 'invalidArgument', 'the weight must be 0 or 1');
elseif isempty(values)
  x = reckon.detail.operand('cov', A);
  if numel(x.size) == 2 && (any(x.size == 1) || ~any(x.size))
    x.size = [prod(x.size), 1];
  end
  C = reckon.detail.of_columns('covariance', x, x, 'correction', ~population && x.size(1) ~= 1);
  return
end
[x, y] = reckon.detail.pair('cov', A, values{1});
if numel(A) ~= numel(values{1})
  reckon.detail.fail('cov', 'size', 'the inputs have %d and %d elements, but must have the same number', numel(A), numel(values{1}));
end
x.size = [prod(x.size), 1];
y.size = [prod(y.size), 1];
result_class = reckon.detail.floating_class(x.class, y.class);
of = @(a, b) reckon.detail.gathered(reckon.detail.of_columns('covariance', a, b, 'class', result_class, ...
                                                             'correction', ~population && x.size(1) ~= 1));
across = of(x, y);
C = [of(x, x), across; across, of(y, y)];
if x.is_kept
  C = reckon.array(C);
end
end
