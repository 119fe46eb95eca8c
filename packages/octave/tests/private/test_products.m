function test_products(put)
% reckon.mtimes and `*` give each element the bits of reckon.dot.
for trial = 1:40
  [m, n, k] = num2cell([0 1 2 7 19](randi(5, 1, 3))){:};
  classes = {'double', 'single'}(randi(2, 1, 2));
  A = cast(randn(m, k) .* 2 .^ randi([-20 20], m, k), classes{1});
  B = cast(randn(k, n), classes{2});
  if isscalar(A) || isscalar(B)
    continue
  end
  same(reckon.mtimes(put(A), B), by_dots(A, B));
  same(reckon.array(A) * put(B), by_dots(A, B));
  B = cast(B, classes{1});
  C = -A * B;
  same(reckon.mtimes(A, B, put(C)), by_dots([A, eye(m)], [B; C]));
end
for made = {@single, @double} % these are large enough for the BLAS
  A = made{1}(randn(420, 400));
  P = on_host(reckon.mtimes(put(A), A'));
  same(P(1:20:end, :), by_dots(A(1:20:end, :), A'));
end

A = [1e200 1 -1e200; 1 2 3];
same(reckon.mtimes(put(A), [true; true; true], [0; -6]), [1; 0]);
same(reckon.mtimes(put(A), ones(3, 2), [10 20]), [11 21; 16 26]);
same(reckon.mtimes(put(A), ones(3, 2), 1), [2 2; 7 7]);
same(reckon.mtimes(put([1e20+2i, 1+1i, -1e20-2i]), [1i; 3-1i; 1i]), 4+2i);
same(reckon.mtimes(put([1i 2]), 1+1i), [-1+1i, 2+2i]);
same(reckon.mtimes(1 + eps, put(ones(2, 1, 2) - eps), -1), -eps ^ 2 * ones(2, 1, 2));
assert(isa(reckon.mtimes(A, put(A')), 'reckon.array') == isa(put(A), 'reckon.array'));

fails('MATLAB:innerdim', @() reckon.mtimes(put(A), A));
fails('MATLAB:innerdim', @() reckon.mtimes(put(ones(2, 2, 2)), ones(2)));
fails('size', @() reckon.mtimes(put(A), ones(3, 1), ones(2)));
fails('size', @() reckon.mtimes(put(A), ones(3, 1), ones(3, 1)));
fails('unsupported', @() reckon.mtimes(put(int8([1 2])), [1; 2]));
fails('type', @() reckon.mtimes(put(single([1 2])), single([1; 2]), 0.1));
end

function P = by_dots(A, B)
P = zeros(rows(A), columns(B), class([A(:); B(:)]));
for i = 1:rows(A) * (columns(B) > 0)
  P(i, :) = reckon.dot(repmat(A(i, :)', 1, columns(B)), B, 1);
end
end
