function test_edge_cases(put)
% Checks MATLAB's answers for empty arrays, single elements, NaNs and zeros.
same(reckon.sum(put([])), 0);
same(reckon.sum(put(zeros(0, 3))), [0 0 0]);
same(reckon.sum(put([]), 2), zeros(0, 1));
same(reckon.mean(put(single([]))), single(NaN));
same(reckon.var(put([])), NaN);
same(reckon.max(put([])), []);
same(reckon.max(put(zeros(0, 3))), zeros(0, 3));
same(reckon.max(put(zeros(3, 0))), zeros(1, 0));
same(reckon.cumsum(put(zeros(0, 3))), zeros(0, 3));
same(reckon.movmean(put([]), 3), []);
same(reckon.norm(put([]), Inf), 0);
same(reckon.dot(put([]), []), 0);
same(reckon.cov(put([])), NaN);
same(reckon.accumarray(zeros(0, 1), put([]), [2 1]), [0; 0]);

same(reckon.std(put(5)), 0);
same(reckon.cov(put(5)), 0);
same(reckon.var(put([NaN 1 NaN; NaN NaN 2; NaN NaN 4]), 'omitnan'), [NaN 0 2]);
same(reckon.movvar(put([1 NaN 3 5]), [0 1], 'omitnan'), [0 0 2 0]);
same(reckon.movsum(put([1 2 3]), 99), [6 6 6]);
same(reckon.movmax(put([4 NaN NaN 6]), 2), [4 4 NaN 6]);
same(reckon.movmin(put([4 NaN 1 6]), 2, 'includenan'), [4 NaN NaN 1]);
same(reckon.movmin(put(int8([4 -3 1 6])), [0 1]), int8([-3 -3 1 6]));
same(reckon.movsum(put([1 2 3]), 99, 'Endpoints', 'discard'), zeros(1, 0));
same(reckon.cumsum(put([1 NaN 2]), 'omitmissing'), [1 1 3]);
[value, index] = reckon.max(put([NaN NaN; NaN 2]));
same(value, [NaN 2]);
same(index, [1 2]);
same(reckon.min(put([1 NaN]), [], 'all', 'includenan'), NaN);
[value, centre] = reckon.var(put([1 3]));
same(value, 2);
same(centre, 2);

same(reckon.accumarray([1; 1], put([5; NaN]), [], @max), 5);
same(reckon.accumarray([1; 1; 3], put(single([NaN; 5; NaN])), [], @min, 7), single([5; 7; NaN]));
same(reckon.accumarray([1; 1], put([5; NaN]), [], @mean), NaN);
[value, index] = reckon.max(put([-1 -0 0]));
same(1 / on_host(value), Inf);
same(index, 2);
[value, index] = reckon.min(put([1 0 -0]));
same(1 / on_host(value), -Inf);
same(index, 2);

same(reckon.accumarray([1; 1], put([1 2]), [], @reckon.mean), 1.5);
same(reckon.accumarray([1; 3; 3], put(2)), [2; 0; 4]);
same(reckon.cov(put([1 2 3]), [2 4 9]), [1 3.5; 3.5 13]);
end
