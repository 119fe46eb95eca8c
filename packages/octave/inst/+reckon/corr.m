function R = corr(varargin)
%CORR Pearson's correlation, with each element exact and rounded once.
%   R = reckon.corr(X) has the correlations of the columns of X with each other, and
%   reckon.corr(X, Y) those with the columns of Y.
%   The result is single if either input is, and otherwise double. No input is rounded.
%
%   Example:
%     reckon.corr([0.1; 0.7; 0.3], [0.1; 0.7; 0.3])   % exactly 1
R = reckon_core('corr', varargin{:});
end
