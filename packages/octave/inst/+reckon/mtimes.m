function P = mtimes(varargin)
%MTIMES Exact matrix product, with each element rounded once.
%   P = reckon.mtimes(A, B) is like A * B. Each element has the bits that reckon.dot gives for its
%   row and column, so it does not depend on the rest of the matrices, or on the machine.
%   P = reckon.mtimes(A, B, C) is A * B + C, rounded once. C may be a row, a column or a scalar.
%
%   The result is single if any input is. A single beside a double is slower, and is refused with
%   C or with complex numbers.
%
%   Example:
%     reckon.mtimes([1e200 1 -1e200; 1 2 3], [1; 1; 1], [0; -6])   % [1; 0]
P = reckon_core('mtimes', varargin{:});
end
