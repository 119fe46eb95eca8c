function test_operators()
% The operators of a reckon.array must have the classes and the bits of Octave's own.
A = reshape(1:24, 2, 3, 4);
d = reckon.array(A);
assert(isa(sum(d, 1), 'reckon.array') && isa(std(d), 'reckon.array'));
same(cumsum(d, 3), cumsum(A, 3));
same(2 * d + d .* 0.5 - A, 1.5 * A);
same(1 - (-d + 3), A - 2);
same(d * reckon.array(2) - sum(d, 'all'), 2 * A - 300);
same(2 * reckon.array(A * 1i) + A, A * (1 + 2i));
same(d - single(A * 1i), single(A * (1 - 1i)));

% A real operand leaves the sign of an imaginary zero alone, which decides a square root's branch.
r = [-4, -4, 2];
z = complex([0, 0, 0], [0, -0, 1]);
for operator = {@plus, @minus}
  f = operator{1};
  same(sqrt(gather(f(reckon.array(r), z))), sqrt(f(r, z)));
  same(1 ./ imag(gather(f(z, reckon.array(r)))), 1 ./ imag(f(z, r)));
end

for turn = 1:300
  random_operands();
end
integers();
same(reckon.array([1+2i, 3i]) .* [2; 3] / 4, [1+2i, 3i] .* [2; 3] / 4);
same(isnan(reckon.array([complex(1, NaN), 2])), [true false]);
same(reckon.max([1 NaN 3], [2; NaN]), [2 2 3; 1 NaN 3]);
zeros_ = reckon.array([0 -0]);
same(1 ./ [min(zeros_, [-0 0]), max(zeros_, [-0 0])], [-Inf -Inf Inf Inf]);
large = randn(300, 500);
same(reckon.array(large) .* large(:, 1) - large ./ large(1, :), large .* large(:, 1) - large ./ large(1, :));

fails('MATLAB:innerdim', @() d * d);
fails('unsupported', @() 1 / d);
fails('unsupported', @() 2 * reckon.array(int8(1)));
fails('unsupported', @() int8(2) * d);
fails('unsupported', @() reckon.array(1i) .* 1i);
fails('unsupported', @() abs(reckon.array(1i)));
fails('unsupported', @() reckon.array(1i) < 2);
fails('MATLAB:sizeDimensionsMustMatch', @() d + [1 2]);
fails('type', @() d + {1});
% On a GPU, these errors come from the next download, and only once.
fails('complexResult', @() gather(sum(sqrt(d - 2) + 1)));
fails('MATLAB:nologicalnan', @() gather(~(0 ./ (d - 1))));
same(sqrt(d), sqrt(A));
end

function random_operands()
extents = randi([0 4], 1, randi([2 4])) + (rand() < 0.8);
classes = {'double', 'single', 'logical'};
A = edgy(extents .^ (rand(size(extents)) < 0.7), classes{randi(3)});
B = edgy(extents .^ (rand(size(extents)) < 0.7), classes{randi(3)});
if rand() < 0.2
  B = edgy([1 1], class(B));
end
% One side, or both, is a reckon.array.
sides = {reckon.array(A), B; A, reckon.array(B); reckon.array(A), reckon.array(B)}(randi(3), :);
for f = {@plus, @minus, @times, @rdivide, @ldivide, @eq, @ne, @lt, @le, @gt, @ge}
  same_bits(f{1}(sides{:}), f{1}(A, B), f{1});
end
% Of -0 and +0, Octave's choice depends on the shapes.
same(min(sides{:}), min(A, B));
same(max(sides{:}), max(A, B));
if isscalar(B)
  same_bits(sides{1} * sides{2}, A * B, @mtimes);
  same_bits(sides{2} * sides{1}, B * A, @mtimes);
  same_bits(sides{1} / sides{2}, A ./ B, @mrdivide);
end
for f = {@uminus, @uplus, @abs, @floor, @ceil, @round, @isnan, @single, @double, @(x) x .^ 2, @(x) sqrt(abs(x))}
  same_bits(f{1}(reckon.array(A)), f{1}(A), f{1});
end
A(isnan(A)) = 1;
B(isnan(B)) = 0;
for f = {@and, @or, @xor}
  same_bits(f{1}(reckon.array(A), B), f{1}(A ~= 0, B ~= 0), f{1});
end
same(~reckon.array(A), ~A);
dim = randi(ndims(A));
if ~isequal(size(A), [0 0])
  same(any(reckon.array(A), dim), any(A, dim));
  same(all(reckon.array(A), dim), all(A, dim));
end
end

function A = edgy(extents, kind)
pool = [0, -0, 1, -1, 0.5, -2.5, 0.49999999999999994, 0.1, 2^52 + 1, 1e-42, 5e-324, 1e308, 3e38, Inf, -Inf, NaN, randn(1, 9)];
A = reshape(pool(randi(numel(pool), prod(extents), 1)), extents);
if strcmp(kind, 'logical')
  A = A > 0;
end
A = cast(A, kind);
end

function same_bits(got, expected, f)
% A NaN's own bits are not compared, but the sign of a zero is.
assert(isa(got, 'reckon.array') || (isequal(f, @eq) && isscalar(got)));
try
  same(got, expected);
  is_zero = expected == 0;
  same(1 ./ gather(got)(is_zero), 1 ./ expected(is_zero));
catch failure
  error('%s: %s', func2str(f), failure.message);
end
end

function integers()
% Comparisons are exact, also where a double would round the integer.
samples = {int64(2)^53 + [-1 0 1], intmax('int64') - [0 1], intmin('int64') + [0 1], intmax('uint64') - [0 1], ...
           int32(2^24 + [0 1]), uint8([0 255]), [2^53, 2^62, -1e300, 0.5, NaN], single(2^24)};
for A = samples
  for B = samples
    [x, y] = ndgrid(A{1}, B{1});
    for f = {@eq, @ne, @lt, @ge}
      same(f{1}(reckon.array(x), y), arrayfun(f{1}, x, y));
    end
  end
end
% Octave 7 compares wrongly at the ends of the 64-bit classes.
same(reckon.array(intmax('int64')) < [2^63, 2^63 - 1024], [true false]);
same(reckon.array(intmax('uint64')) < 2^64, true);
same(reckon.array(intmin('int64') + [0 1]) > -2^63, [false true]);
same(floor(reckon.array(int8(3))), int8(3));
same(double(reckon.array(intmax('int64'))), 2^63);
end
