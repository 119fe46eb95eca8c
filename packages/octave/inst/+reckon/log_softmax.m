function Y = log_softmax(varargin)
%LOG_SOFTMAX Logarithm of softmax.
%   Y = reckon.log_softmax(X) is (X - M) - log1p(sum(exp(X - M)) - 1), where M is max(X).
%   Each step is correctly rounded, so Y has the same bits on every machine.
%   Y = reckon.log_softmax(X, DIM) takes a dimension, a vector of them or "all", as SUM does.
%
%   Example:
%     reckon.log_softmax([1000 1001 -Inf])
Y = reckon_core('log_softmax', varargin{:});
end
