function Y = logsumexp(varargin)
%LOGSUMEXP Logarithm of a sum of exponentials.
%   Y = reckon.logsumexp(X) is M + log1p(sum(exp(X - M)) - 1), where M is max(X).
%   Each step is correctly rounded, so Y has the same bits on every machine.
%   Y = reckon.logsumexp(X, DIM) takes a dimension, a vector of them or "all", as SUM does.
%
%   Example:
%     reckon.logsumexp([1000 1001 -Inf])
Y = reckon_core('logsumexp', varargin{:});
end
