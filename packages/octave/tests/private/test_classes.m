function test_classes(put)
% Checks that no choice of classes saturates a result, or rounds an input, unless the user asks.
integer_sums(put);
fill_values(put);
mixed_inputs(put);
end

function integer_sums(put)
same(reckon.sum(put(int8(1:20))), 210);
same(reckon.sum(put(uint8(255 * ones(30, 40))), 'all'), 306000);
same(reckon.sum(put([intmax('uint64'), intmax('uint64')])), 2^65);
same(reckon.sum(put([int64(2)^62 + 1, -int64(2)^62]), 'double'), 1);
same(reckon.movsum(put(uint8([200 200 1])), 2), [200 400 201]);
same(reckon.accumarray([1; 1], put(uint8([200; 200]))), 400);
same(reckon.dot(put(int8(127)), int8(127)), 16129);
same(reckon.sum(put(single([1 2^-30] * 1i)), 'double'), (1 + 2^-30) * 1i);

same(reckon.sum(put(int8([127 127 -127])), 'native'), int8(127));
same(reckon.sum(put(uint8([200 100])), 'native'), uint8(255));
same(reckon.sum(put([intmin('int64'), -1]), 'native'), intmin('int64'));
same(reckon.sum(put([intmax('uint64'), 1]), 'native'), intmax('uint64'));
same(reckon.sum(put([true true]), 'native'), true);

same(reckon.cumsum(put(int8([100 27 -50]))), int8([100 127 77]));
same(reckon.cumsum(put([true true])), [1 2]);
fails('overflow', @() reckon.cumsum(put(uint8([200 100]))));
fails('overflow', @() reckon.cumsum(put([intmin('int64'), -1])));
same(reckon.cumsum(put(uint8([200 100])), 'double'), [200 300]);
same(reckon.cumsum(put([intmax('int64'), 1, -2]), 'native'), intmax('int64') - int64([0 0 1]));
same(reckon.cumsum(put(uint8([200 100])), 'reverse', 'double'), [300 100]);
same(reckon.norm(put(int64(2)^62 + [1 0]), 1), 2^63);
same(reckon.sum(put(eye(3))), [1 1 1]);
same(reckon.sum(put('ab')), 195);
end

function fill_values(put)
with_gap = @(data, fun, fill) reckon.accumarray([1; 1; 3], put(data), [], fun, fill);
same(with_gap(uint8([200 200 1]), @sum, NaN), [400; NaN; 1]);
same(with_gap(uint8([200 100 1]), @max, 7), uint8([200; 7; 1]));
for fill = [NaN -1 0.5 256 Inf]
  same(with_gap(uint8([200 100 1]), @max, fill), [200; fill; 1]);
end
same(with_gap(int8([2 3 1]), @max, 1i), [3; 1i; 1]);
same(with_gap([true false true], @min, 0), [false; false; true]);
same(with_gap([true false true], @min, NaN), [0; NaN; 1]);
same(with_gap([true false true], @min, 2), [0; 2; 1]);
same(with_gap(single([1 2^-30 1]), @sum, NaN), single([1; NaN; 1]));
same(with_gap(single([1 2^-30 1]), @sum, 0.1), [1 + 2^-30; 0.1; 1]);
same(with_gap(single([1 2 1]), @sum, intmax('int32')), [3; 2^31 - 1; 1]);
same(with_gap(int64([2 3 1]), @max, intmax('int64')), [3; intmax('int64'); 1]);
fails('type', @() with_gap(int64([2 3 1]), @max, NaN));
fails('type', @() with_gap(int64([2 3 1]), @max, 2^63));
fails('type', @() with_gap([2 3 1], @sum, intmax('int64')));
end

function mixed_inputs(put)
steps = single((0:9)');
times = 1.7e9 + 30 * (0:9)';
same(reckon.corr(put(steps), times), single(1));
same(reckon.corr(int32(times), put(steps)), single(1));
same(reckon.cov(put(steps), put(times)), single([55 / 6, 275; 275, 8250]));
same(reckon.dot(put(single([1 -1])), [1 + 2^-40, 1]), single(2^-40));
same(reckon.dot(put(single([1i -1i])), [1 + 2^-40, 1]), single(-2^-40 * 1i));
same(reckon.dot(put([1 2 3]), single([1; 1; 1])), single(6));
same(reckon.dot(put([1i 2]), [1 1]), 2 - 1i);
same(reckon.dot(put([1 1]), put([1i 2])), 2 + 1i);
% Rounded to double first, this would be a tie, and would go down to 1.
same(reckon.dot(put(single([1 1 1])), [1, 2^-24, 2^-80]), single(1 + 2^-23));
same(reckon.dot(put(int64([3 4])), [1 2]), 11);
fails('invalidArgument', @() reckon.dot(put(int64(2)^53 + 1), 1));
end
