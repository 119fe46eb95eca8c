function S = cumsum(varargin)
%CUMSUM Running sums, each exact and rounded once.
%   S = reckon.cumsum(A) and reckon.cumsum(A, DIM) are like CUMSUM.
%   The options are 'omitnan', 'includenan', 'double', 'native', 'forward' and 'reverse'.
%
%   Sums of integers have their class, as in MATLAB, and one that does not fit it is an
%   error. With 'double' the sums are doubles, and with 'native' each one saturates.
%
%   Example:
%     reckon.cumsum([1e16 1 1 -1e16])   % 1e16 1e16 1e16+2 2
S = reckon_core('cumsum', varargin{:});
end
