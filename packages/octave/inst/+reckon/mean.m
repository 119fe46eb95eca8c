function M = mean(varargin)
%MEAN Exact mean, rounded once.
%   M = reckon.mean(A) and reckon.mean(A, DIM) are like MEAN.
%   DIM is a dimension, a vector of them, or 'all'.
%   The options are 'omitnan', 'includenan', 'default' and 'double'.
%
%   Example:
%     reckon.mean([1 NaN; 3 5], 'all', 'omitnan')   % 3
M = reckon_core('mean', varargin{:});
end
