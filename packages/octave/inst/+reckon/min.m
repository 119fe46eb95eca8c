function varargout = min(varargin)
%MIN Least element, and its index.
%   [M, I] = reckon.min(A) and reckon.min(A, [], DIM) are like MIN. DIM is a dimension,
%   a vector of them, or 'all'. Of -0 and +0, M is -0 in either order.
%   NaNs are left out, unless the last argument is 'includenan'.
%   reckon.min(A, B) compares two arrays, element by element.
%
%   Example:
%     reckon.min([5 NaN 2])   % 2
[varargout{1:max(nargout, 1)}] = reckon_core('min', varargin{:});
end
