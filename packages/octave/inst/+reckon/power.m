function Y = power(varargin)
%POWER Exact power, rounded once.
%   Y = reckon.power(A, B) is like A .^ B, and has the same bits on every machine.
%   Where the result would be complex, it raises reckon:complexResult.
%
%   Example:
%     reckon.power([2 9], [0.5 17])
Y = reckon_core('power', varargin{:});
end
