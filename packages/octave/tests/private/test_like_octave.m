function test_like_octave(put)
% Compares each function with Octave's own, on random arrays.
for turn = 1:40
  A = cast(randn(randi(4, 1, randi([2 4]))), {'double', 'single'}{1 + mod(turn, 2)});
  B = randn(size(A), class(A));
  x = put(A);
  dim = randi(ndims(A) + 1);
  for given = {{}, {dim}}
    d = given{1};
    same(reckon.sum(x, d{:}), sum(A, d{:}), 100);
    same(reckon.sum(put(complex(A, B)), d{:}), sum(complex(A, B), d{:}), 100);
    same(reckon.sumsq(put(complex(A, B)), d{:}), sumsq(complex(A, B), d{:}), 1000);
    same(reckon.mean(x, d{:}), mean(A, d{:}), 100);
    same(reckon.cumsum(x, d{:}), cumsum(A, d{:}), 100);
    along = [d{:}, find([size(A), 2] > 1, 1)](1);
    same(reckon.cumsum(x, d{:}, 'reverse'), flip(reckon.cumsum(flip(A, along), along), along));
    same(reckon.sum(put(A > 0), d{:}), sum(A > 0, d{:}));
    same(reckon.vecnorm(x, 1, d{:}), vecnorm(A, 1, d{:}), 100);
    same(reckon.vecnorm(x, 2, d{:}), vecnorm(A, 2, d{:}), 100);
    for name = {'min', 'max'}
      for C = {A, int8(20 * A), A > 0}
        [value, index] = feval(['reckon.' name{1}], put(C{1}), [], d{:}, 'omitnan');
        [right, at] = feval(name{1}, C{1}, [], [d{:}, find([size(A), 2] > 1, 1)](1));
        same(value, right);
        same(index, at);
      end
    end
    if dim <= ndims(A)
      same(reckon.var(x, 0, d{:}), cast(var(A, 0, d{:}), class(A)), 1000);
      same(reckon.std(x, 1, d{:}), cast(std(A, 1, d{:}), class(A)), 1000);
      same(reckon.dot(put(complex(A, B)), put(complex(B, A)), d{:}), dot(complex(A, B), complex(B, A), d{:}), 1000);
    end
  end
  same(reckon.sum(x, [1 3]), sum(sum(A, 1), 3), 100);
  same(reckon.mean(x, 'all'), mean(A(:)), 100);

  M = randn(9, randi(3) + 1);
  same(reckon.cov(put(M)), cov(M), 100);
  same(reckon.cov(put(M), 1), cov(M, 1), 100);
  same(reckon.corr(put(M), put(M(:, 1:2))), corr(M, M(:, 1:2)), 100);
  for p = {1, Inf, 'fro'}
    same(reckon.norm(put(M), p{1}), norm(M, p{1}), 100);
    same(reckon.norm(put(M(:, 1)), p{1}), norm(M(:, 1), p{1}), 100);
  end
  k = {3, 4, [2 0]}{1 + mod(turn, 3)};
  same(reckon.movsum(put(M), k), movsum(M, k), 100);
  same(reckon.movmean(put(M.'), k, 2), movmean(M, k).', 100);
  same(reckon.movmin(put(M), k), movmin(M, k));
  same(reckon.movmax(put(M), k), movmax(M, k));
  same(reckon.movvar(put(M), k), movvar(M, k), 100);
  same(reckon.movstd(put(M), k), movstd(M, k), 100);
  subs = randi(3, 9, randi(3));
  for fun = {@sum, @mean, @max, @std}
    same(reckon.accumarray(subs, put(M(:, 1)), [], fun{1}, 7), ...
         accumarray(subs, M(:, 1), [], @(v) fun{1}(v), 7), 100);
  end
end
end
