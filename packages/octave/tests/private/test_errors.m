function test_errors(put)
% Checks that each form that the package lacks is refused, with the right identifier.
x = put(magic(4));
fails('type', @() reckon.sum({1}));
fails('type', @() reckon.sum(sparse(1)));
fails('invalidArgument', @() reckon.sum(x, 0));
fails('invalidArgument', @() reckon.sum(x, 1.5));
fails('invalidArgument', @() reckon.sum(x, [1 1]));
fails('invalidArgument', @() reckon.sum(x, 1, 2));
fails('invalidArgument', @() reckon.sum(x, 'omitnan', 'includenan'));
fails('invalidArgument', @() reckon.cumsum(x, 'all'));
fails('invalidArgument', @() reckon.max(put(1i)));
fails('invalidArgument', @() reckon.movsum(x, 0));
fails('invalidArgument', @() reckon.accumarray([1; 0], put([1 2])));
fails('unsupported', @() reckon.sum(x, '%s\n'));
fails('unsupported', @() reckon.var(x, [1 2 3 4]));
fails('unsupported', @() reckon.max(x, 2, 1));
fails('unsupported', @() reckon.norm(x));
fails('unsupported', @() reckon.norm(x, 1, 'rows'));
fails('unsupported', @() reckon.cov(put([1i; 2])));
fails('unsupported', @() reckon.accumarray(1, put(1), [], @sum, {0}));
fails('unsupported', @() reckon.norm(put([1i 2]), 1));
fails('invalidArgument', @() reckon.sum());
fails('unsupported', @() reckon.movsum(x, 3, 'Endpoints', 'fill'));
fails('unsupported', @() reckon.accumarray(1, put(1), [], @numel));
fails('unsupported', @() reckon.movsum(x, 3, 'Endpoints'));
fails('unsupported', @() reckon.movsum(x, 3, 'Endpoints', 0));
fails('unsupported', @() reckon.movsum(x, 3, 'discard'));
fails('invalidArgument', @() reckon.cov(x, 2));
fails('size', @() reckon.corr(put(1:5), 2:6));
fails('size', @() reckon.accumarray([1; 3], put([1 2]), @mean));
fails('size', @() reckon.accumarray([1; 3], put([1 2]), 3));
fails('size', @() reckon.dot(x, [1 2]));
fails('size', @() reckon.corr(x, [1; 2]));
fails('size', @() reckon.cov(x, [1 2]));
fails('size', @() reckon.accumarray([1; 3], put([1 2]), [2 1]));
fails('size', @() reckon.accumarray([1; 3], put([1 2 3])));
same(reckon.sum(x, 'all'), 136);
end
