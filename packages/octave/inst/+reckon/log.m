function Y = log(varargin)
%LOG Exact natural logarithm, rounded once.
%   Y = reckon.log(X) has the same bits on every machine. X is real, and single or double.
%   Where the result would be complex, it raises reckon:complexResult.
%
%   Example:
%     reckon.log(2)
Y = reckon_core('log', varargin{:});
end
