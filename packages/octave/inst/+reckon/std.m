function varargout = std(varargin)
%STD Exact standard deviation, rounded once.
%   [V, M] = reckon.std(A, W, DIM) is like STD, and M is the mean. W is 0 or [] to
%   divide by n - 1, or 1 to divide by n. DIM is a dimension, a vector of them, or 'all'.
%   The options are 'omitnan' and 'includenan'. Integers give a double.
%
%   Example:
%     reckon.std(int64(2)^62 + int64([0 2]))   % 1.4142
[varargout{1:max(nargout, 1)}] = reckon_core('std', varargin{:});
end
