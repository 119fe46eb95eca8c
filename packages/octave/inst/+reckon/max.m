function varargout = max(varargin)
%MAX Greatest element, and its index.
%   [M, I] = reckon.max(A) and reckon.max(A, [], DIM) are like MAX. DIM is a dimension,
%   a vector of them, or 'all'. Of -0 and +0, M is +0 in either order.
%   NaNs are left out, unless the last argument is 'includenan'.
%   reckon.max(A, B) compares two arrays, element by element.
%
%   Example:
%     reckon.max([5 NaN 2])   % 5
[varargout{1:max(nargout, 1)}] = reckon_core('max', varargin{:});
end
