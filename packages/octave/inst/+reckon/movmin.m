function M = movmin(varargin)
%MOVMIN Moving minimum.
%   M = reckon.movmin(A, K, DIM) is like MOVMIN. K and the options are as in
%   reckon.movsum, but NaNs are left out unless 'includenan' is given.
%
%   Example:
%     reckon.movmin([4 NaN 1 6], 2)   % 4 4 1 1
M = reckon_core('movmin', varargin{:});
end
