function M = movsum(varargin)
%MOVSUM Moving sum, with each window exact and rounded once.
%   M = reckon.movsum(A, K, DIM) is like MOVSUM. K is a width, or [BEFORE AFTER].
%   The options are 'omitnan', 'includenan', and 'Endpoints' with 'shrink' or 'discard'.
%
%   Example:
%     reckon.movsum([1e200 1 2 3], [1 0])   % 1e200 1e200 3 5
M = reckon_core('movsum', varargin{:});
end
