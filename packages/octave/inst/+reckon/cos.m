function Y = cos(varargin)
%COS Exact cosine, rounded once.
%   Y = reckon.cos(X) has the same bits on every machine. X is real, and single or double.
%
%   Example:
%     reckon.cos(1e22)
Y = reckon_core('cos', varargin{:});
end
