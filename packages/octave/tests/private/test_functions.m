function test_functions(put)
% The elementary functions, softmax and random numbers. The library's own tests check their last bits.
X = rand(3, 1, 4) * 3;
for name = {'exp', 'expm1', 'log', 'log1p', 'sin', 'cos', 'tanh', 'erf', 'erfc'}
  ours = str2func(['reckon.' name{1}]);
  same(ours(put(X)), feval(name{1}, X), 40);
  same(feval(name{1}, reckon.array(X)), ours(X));
  same(ours(put(single(X))), single(feval(name{1}, double(single(X)))));
end
same(reckon.rsqrt(put([4 0 Inf])), [0.5 Inf 0]);
same(reckon.exp(put([true false])), [2.718281828459045 1]);
same(reckon.sin(put(1e22)), -0.8522008497671888);
same(reckon.exp(put(zeros(0, 3))), zeros(0, 3));
same(reckon.atan2(put(X), [1 -2]), atan2(X, [1 -2]), 4);
same(reckon.power(put([-2; 9]), [3 17]), [-8 -131072; 729 16677181699666568]);
same(2 .^ reckon.array(single([3 -1])), single([8 0.5]));
same(reckon.array(4) ^ 0.5, 2);
same(reckon.power(put([-2 4]), [2 0.5]), [4 2]);

L = [1000 1000 -Inf; 0 -Inf -Inf];
same(reckon.softmax(put(L), 2), [0.5 0.5 0; 1 0 0]);
same(reckon.log_softmax(put(L'))', [-log(2) -log(2) -Inf; 0 -Inf -Inf]);
same(reckon.logsumexp(put(single(L))), single([1000 1000 -Inf]));
same(reckon.logsumexp(put(X), 'all'), log(sum(exp(X(:)))), 8);
same(reckon.softmax(put(L(:, 1)), 3), [1; 1]);

r = reckon.random_numbers(1);
N = on_host(r.fill_normal(put(zeros(2, 3))));
assert(abs(N(1) - 0.9759804658) < 1e-10 && isequal(size(N), [2 3]));
same(r.fill_normal(put(zeros(1, 3)), 3), N(4:6));
r = reckon.random_numbers(intmax('uint64'), 2);
U = on_host(r.fill_uniform(put(zeros(1, 500, 'single'))));
assert(isa(U, 'single') && all(U >= 0 & U < 1) && abs(mean(U) - 0.5) < 0.05);

for call = {@() reckon.log(put([1 -1])), @() reckon.log1p(put(-2)), @() reckon.rsqrt(put(-1)), ...
            @() reckon.power(put(-8), 1 / 3), @() reckon.power(-8, put([1 0.5]))}
  fails('complexResult', @() on_host(call{1}()));
end
fails('unsupported', @() reckon.exp(put(1i)));
fails('unsupported', @() reckon.exp(put(int8(1))));
fails('MATLAB:sizeDimensionsMustMatch', @() reckon.atan2(put([1 2]), [1 2 3]));
fails('invalidArgument', @() reckon.random_numbers(-1));
fails('invalidArgument', @() r.fill_normal(put(1), 0.5));
fails('type', @() r.fill_normal(put(int8(1))));
end
