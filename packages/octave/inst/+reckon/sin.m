function Y = sin(varargin)
%SIN Exact sine, rounded once.
%   Y = reckon.sin(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.sin(1e22)
Y = reckon_core('sin', varargin{:});
end
