function Y = exp(varargin)
%EXP Exact exponential, rounded once.
%   Y = reckon.exp(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.exp(1)
Y = reckon_core('exp', varargin{:});
end
