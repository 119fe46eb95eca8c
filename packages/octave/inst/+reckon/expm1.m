function Y = expm1(varargin)
%EXPM1 Exact value of exp(X) - 1, rounded once.
%   Y = reckon.expm1(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.expm1(1e-20)
Y = reckon_core('expm1', varargin{:});
end
