function M = movvar(varargin)
%MOVVAR Moving variance, with each window exact and rounded once.
%   M = reckon.movvar(A, K, W, DIM) is like MOVVAR. W is as in reckon.var, and
%   K and the options are as in reckon.movsum.
%
%   Example:
%     reckon.movvar([9 0.1 0.1], 2, 'Endpoints', 'discard')   % ends in exactly 0
M = reckon_core('movvar', varargin{:});
end
