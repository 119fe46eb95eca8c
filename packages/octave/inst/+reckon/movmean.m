function M = movmean(varargin)
%MOVMEAN Moving mean, with each window exact and rounded once.
%   M = reckon.movmean(A, K, DIM) is like MOVMEAN. K and the options are as in
%   reckon.movsum.
%
%   Example:
%     reckon.movmean([1 2 6], 3)   % 1.5 3 4
M = reckon_core('movmean', varargin{:});
end
