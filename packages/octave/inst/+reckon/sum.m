function S = sum(varargin)
%SUM Exact sum, rounded once.
%   S = reckon.sum(A) and reckon.sum(A, DIM) are like SUM.
%   DIM is a dimension, a vector of them, or 'all'.
%   The options are 'omitnan', 'includenan', 'default', 'double' and 'native'.
%   A sum of integers or logicals is a double. With 'native' it has their class, and
%   saturates once, at the end.
%
%   Example:
%     reckon.sum([1e300 1 -1e300])   % 1
S = reckon_core('sum', varargin{:});
end
