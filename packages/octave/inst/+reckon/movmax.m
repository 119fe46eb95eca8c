function M = movmax(varargin)
%MOVMAX Moving maximum.
%   M = reckon.movmax(A, K, DIM) is like MOVMAX. K and the options are as in
%   reckon.movsum, but NaNs are left out unless 'includenan' is given.
%
%   Example:
%     reckon.movmax([4 NaN 1 6], 2)   % 4 4 1 6
M = reckon_core('movmax', varargin{:});
end
