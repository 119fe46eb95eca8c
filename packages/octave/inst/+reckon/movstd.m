function M = movstd(varargin)
%MOVSTD Moving standard deviation, with each window exact and rounded once.
%   M = reckon.movstd(A, K, W, DIM) is like MOVSTD. W is as in reckon.std, and
%   K and the options are as in reckon.movsum.
%
%   Example:
%     reckon.movstd([9 0.1 0.1], 2, 'Endpoints', 'discard')   % ends in exactly 0
M = reckon_core('movstd', varargin{:});
end
