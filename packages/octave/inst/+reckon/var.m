function varargout = var(varargin)
%VAR Exact variance, rounded once.
%   [V, M] = reckon.var(A, W, DIM) is like VAR, and M is the mean. W is 0 or [] to
%   divide by n - 1, or 1 to divide by n. DIM is a dimension, a vector of them, or 'all'.
%   The options are 'omitnan' and 'includenan'. Integers give a double.
%
%   Example:
%     reckon.var(int64(2)^62 + int64([0 2]))   % 2
[varargout{1:max(nargout, 1)}] = reckon_core('var', varargin{:});
end
