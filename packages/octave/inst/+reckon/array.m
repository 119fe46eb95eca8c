function d = array(varargin)
%ARRAY An array that stays on the GPU between calls.
%   D = reckon.array(A) uploads A, and gather(D) brings it back. The memory is freed
%   when the last variable that refers to it is cleared.
%
%   Every function of the package is also a method, and returns a reckon.array. So do
%   the element-wise operators, comparisons and logic, abs, sqrt, floor, ceil, round,
%   isnan, any, all, indexing, assignment, reshape, transposes, concatenation, single,
%   double, and zeros and ones with 'like'. None of them waits for the GPU, unless
%   an index or a mask is itself a reckon.array.
%
%   Questions about size and class, such as isscalar(D) and isfloat(D), are answered as
%   for A. Conditions, logical and isequal download D. save raises an error.
%
%   A MEX file of your own can pass D to reckon::mex::borrow.
%
%   Example:
%     d = reckon.array([1 2; 3 4]); gather(sum(2 * d, 1))   % 8 12
d = reckon_core('array', varargin{:});
end
