function [x, steps] = conjugate_gradients(n, put)
%CONJUGATE_GRADIENTS Solves for the steady temperature of a rod whose conductivity varies.
%   conjugate_gradients(N) keeps ten arrays of N elements in a reckon.array each, and prints
%   a hash of the answer. The hash is the same with any GPU, and with none.
%   [X, STEPS] = conjugate_gradients(N, @(A) A) runs the same loop on ordinary arrays.
if nargin < 2
  put = @reckon.array;
end
conductivity = put(1 + mod((0:n)' * 37, 101) / 4);
heat = put(mod((1:n)' * 53, 89) / 89);
left = conductivity(1:end - 1);
right = conductivity(2:end);
diagonal = left + right + 0.5;

x = zeros(n, 1, 'like', heat);
r = heat;
z = r ./ diagonal;
p = z;
rho = dot(r, z);
enough = 1e-10 * norm(heat);
steps = 0;
while norm(r) > enough % the only wait in a step
  q = diagonal .* p - left .* [0; p(1:n - 1)] - right .* [p(2:n); 0];
  alpha = rho / dot(p, q);
  x = x + alpha * p;
  r = r - alpha * q;
  z = r ./ diagonal;
  last_rho = rho;
  rho = dot(r, z);
  p = z + (rho / last_rho) * p;
  steps = steps + 1;
end
x = gather(x);

if nargout == 0
  words = double(typecast(x, 'uint16'));
  fprintf('%d steps, hash %08x\n', steps, mod(reckon.dot(words, mod(1:numel(words), 251) + 1), 2^32));
  clear x;
end
end
