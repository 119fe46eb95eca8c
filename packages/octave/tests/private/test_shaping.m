function test_shaping()
% Reshaping, transposing, joining and making arrays must agree with Octave's own.
makers = {@double, @single, @int8, @uint16, @(x) x > 0, @(x) x + 1i};
for turn = 1:300
  extents = randi(4, 1, randi([2 3]));
  dim = randi(4);
  first = randi(numel(makers));
  A = makers{first}(100 * randn(extents));
  extents(end + 1:4) = 1;
  extents(dim) = randi([0 3]);
  B = 100 * randn(extents);
  if first < 6 && ~isempty(B)
    B = makers{randi(5)}(B);
  end
  d = reckon.array(A);
  same(cat(dim, d, B, A), cat(dim, A, B, A));
  same(cat(dim, B, d), cat(dim, B, A));
  same(reshape(d, [], size(A, 1)), reshape(A, [], size(A, 1)));
  same(reshape(d, [1 1 numel(A) 1]), reshape(A, [1 1 numel(A) 1]));
  same(zeros(2, 3, 'like', d), zeros(2, 3, class(A)));
  same(ones([2 0 3], 'like', d), ones([2 0 3], class(A)));
  same(ones(2, 'like', d), ones(2, class(A)));
  if ismatrix(A)
    same(d', A');
    same(d.', A.');
    same([d, [], A; A, d], [A, [], A; A, A]);
  end
end
d = reckon.array(1:6);
assert(isa([d, 1], 'reckon.array') && isa(ones(1, 'like', d), 'reckon.array'));
same(horzcat(reckon.array([]), zeros(0, 1), 1:2), 1:2);
same(zeros(d(2)), zeros(2));
[first, second] = gather(d, 'text');
assert({first, second, gather({7})}, {1:6, 'text', {7}});

fails('MATLAB:getReshapeDims:notSameNumel', @() reshape(d, 4, []));
fails('MATLAB:catenate:dimensionMismatch', @() vertcat(d, 1:2));
fails('MATLAB:transpose:NDArray', @() reshape(d, 1, 2, 3)');
fails('invalidArgument', @() zeros(1.5, 'like', d));
fails('size', @() zeros(2^40, 2^40, 'like', d));
fails('outOfMemory', @() zeros(2^25, 2^25, 'like', d));
end
