function B = accumarray(varargin)
%ACCUMARRAY Exact sums or statistics by subscript, each rounded once.
%   B = reckon.accumarray(SUBS, DATA, SZ, FUN, FILL) is like ACCUMARRAY. Each row of SUBS
%   is a subscript. FUN is [], @sum, @mean, @var, @std, @min or @max.
%   @min and @max leave NaNs out, and keep the class of DATA. The others give a double
%   for integers. If the result's class cannot hold FILL, the result is a double.
%   SUBS is checked on the host, so a reckon.array of subscripts is gathered first.
%
%   Example:
%     reckon.accumarray([1; 2; 1; 1], [1e300 5 1 -1e300])   % 1; 5
B = reckon_core('accumarray', varargin{:});
end
