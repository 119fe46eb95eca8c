function N = vecnorm(varargin)
%VECNORM Exact norm of each vector, rounded once.
%   N = reckon.vecnorm(A, P, DIM) is like VECNORM. P is 2, or for real input 1 or Inf.
%
%   Example:
%     reckon.vecnorm([3 5; 4 12])   % 5 13
N = reckon_core('vecnorm', varargin{:});
end
