function r = random_numbers(seed, sequence)
%RANDOM_NUMBERS Random numbers that depend only on a seed, a sequence and their own index.
%   R = reckon.random_numbers(SEED) and reckon.random_numbers(SEED, SEQUENCE) return a generator
%   with no changing state. Different seeds are independent, and so are different sequences.
%
%   B = R.fill_uniform(A) and B = R.fill_normal(A) return an array with the size and class of A, on
%   the GPU if A is there. B(i) is number i - 1, or with a second input FIRST, number FIRST + i - 1.
%
%   Example:
%     r = reckon.random_numbers(7); r.fill_normal(zeros(2, 3))
narginchk(1, 2);
if nargin < 2
  sequence = 0;
end
reckon_core('fill_uniform', seed, sequence, []); % checks them
r.fill_uniform = @(varargin) reckon_core('fill_uniform', seed, sequence, varargin{:});
r.fill_normal = @(varargin) reckon_core('fill_normal', seed, sequence, varargin{:});
end
