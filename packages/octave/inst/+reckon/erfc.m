function Y = erfc(varargin)
%ERFC Exact complementary error function, rounded once.
%   Y = reckon.erfc(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.erfc(27)
Y = reckon_core('erfc', varargin{:});
end
