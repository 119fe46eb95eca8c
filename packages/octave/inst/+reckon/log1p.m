function Y = log1p(varargin)
%LOG1P Exact value of log(1 + X), rounded once.
%   Y = reckon.log1p(X) has the same bits on every machine. X is real, and single or double.
%   Where the result would be complex, it raises reckon:complexResult.
%
%   Example:
%     reckon.log1p(1e-20)
Y = reckon_core('log1p', varargin{:});
end
