function Y = softmax(varargin)
%SOFTMAX Exponentials, divided by their sum.
%   Y = reckon.softmax(X) is E ./ sum(E) for E = exp(X - M), where M is max(X).
%   Each step is correctly rounded, so Y has the same bits on every machine.
%   Y = reckon.softmax(X, DIM) takes a dimension, a vector of them or "all", as SUM does.
%
%   Example:
%     reckon.softmax([1000 1001 -Inf])
Y = reckon_core('softmax', varargin{:});
end
