function N = norm(varargin)
%NORM Exact norm, rounded once.
%   N = reckon.norm(V) and reckon.norm(V, P) are like NORM of a vector. P is 2, or for
%   real input 1, Inf or -Inf. For a matrix, P is 'fro', or for real input 1 or Inf.
%
%   Example:
%     reckon.norm([3e300 4e300])   % 5e300
N = reckon_core('norm', varargin{:});
end
