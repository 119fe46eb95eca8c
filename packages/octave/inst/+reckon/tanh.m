function Y = tanh(varargin)
%TANH Exact hyperbolic tangent, rounded once.
%   Y = reckon.tanh(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.tanh(0.5)
Y = reckon_core('tanh', varargin{:});
end
