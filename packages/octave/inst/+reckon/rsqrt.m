function Y = rsqrt(varargin)
%RSQRT Exact value of 1 ./ sqrt(X), rounded once.
%   Y = reckon.rsqrt(X) has the same bits on every machine. X is real, and single or double.
%   Where the result would be complex, it raises reckon:complexResult.
%
%   Example:
%     reckon.rsqrt(2)
Y = reckon_core('rsqrt', varargin{:});
end
