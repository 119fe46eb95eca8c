function P = atan2(varargin)
%ATAN2 Exact angle of a point, rounded once.
%   P = reckon.atan2(Y, X) is like ATAN2, and has the same bits on every machine.
%
%   Example:
%     reckon.atan2(1, [1 -1])
P = reckon_core('atan2', varargin{:});
end
