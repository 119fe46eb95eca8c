function C = cov(varargin)
%COV Exact covariance, with each element rounded once.
%   C = reckon.cov(A) has the covariances of the columns of A, or is the variance of a
%   vector. reckon.cov(A, B) is the 2-by-2 matrix for A(:) and B(:), as in MATLAB.
%   A last argument W is 0 to divide by n - 1, or 1 to divide by n.
%   The result is single if either input is, and otherwise double. No input is rounded.
%
%   Example:
%     reckon.cov([1 2 3], [2 4 9])   % [1 3.5; 3.5 13]
C = reckon_core('cov', varargin{:});
end
