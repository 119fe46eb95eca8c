function M = moving(name, what, A, k, given)
% The body of movsum, movmean, movvar and movstd.
x = reckon.detail.operand(name, A);
is_spread = any(strcmp(what, {'variance', 'stddev'}));
ends = 'shrink';
at = find(cellfun(@(item) isequal(strcmpi(item, 'endpoints'), true), given), 1);
if ~isempty(at)
  if at == numel(given) || ~any(strcmpi(given{at + 1}, {'shrink', 'discard'}))
    reckon.detail.fail(name, 'unsupported', '"Endpoints" must be followed by "shrink" or "discard"');
  end
  ends = given{at + 1};
  given(at:at + 1) = [];
end
[values, flags] = reckon.detail.parse(name, given, 1 + is_spread, {'omitnan', 'includenan'});
if ~isnumeric(k) || ~isreal(k) || ~any(numel(k) == [1 2]) || ~all(k >= isscalar(k) & k == fix(k))
  reckon.detail.fail(name, 'invalidArgument', 'the window is a positive integer, or [before after]');
end
[x, dim] = reckon.detail.along_one(x, values{end});
n = x.size(dim);
k = min(full(double(k)), 2 * n + 2);
if isscalar(k)
  k = [floor(k / 2), floor((k - 1) / 2)];
end
out_size = x.size;
window = {'groups', 'windows_around', 'before', k(1), 'after', k(2)};
if strcmpi(ends, 'discard')
  out_size(dim) = max(n - sum(k), 0);
  window = {'groups', 'windows', 'after', sum(k)};
end
omit = any(strcmp(flags, 'omitnan'));
compute = @(population) reckon.detail.run(what, x, out_size, 'dims', dim, window{:}, ...
                                          'class', reckon.detail.floating_class(x.class), ...
                                          'omit_nan', omit, 'correction', ~population);
if is_spread
  M = reckon.detail.result(reckon.detail.spread(name, values{1}, omit || n == 1 || any(k == 0), compute));
else
  M = reckon.detail.result(compute(false));
end
end
