function Y = erf(varargin)
%ERF Exact error function, rounded once.
%   Y = reckon.erf(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.erf(0.5)
Y = reckon_core('erf', varargin{:});
end
