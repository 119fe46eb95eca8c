function C = dot(varargin)
%DOT Exact dot product, rounded once.
%   C = reckon.dot(A, B) and reckon.dot(A, B, DIM) are like DOT, which conjugates A.
%   The result is single if either input is, and otherwise double. No input is rounded.
%
%   Example:
%     reckon.dot([1e200 1 1e200], [1e200 1 -1e200])   % 1
C = reckon_core('dot', varargin{:});
end
