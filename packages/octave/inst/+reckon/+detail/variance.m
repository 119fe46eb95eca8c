function [V, M] = variance(name, what, A, given)
% The body of var and std.
x = reckon.detail.operand(name, A);
[values, flags] = reckon.detail.parse(name, given, 2, {'omitnan', 'includenan'});
dims = reckon.detail.dims_of(x, values{2}, false);
omit = any(strcmp(flags, 'omitnan'));
compute = @(population) reckon.detail.reduce(what, x, dims, 'omit_nan', omit, 'correction', ~population);
V = reckon.detail.result(reckon.detail.spread(name, values{1}, omit || prod(x.size(dims)) == 1, compute));
if nargout > 1
  M = reckon.detail.result(reckon.detail.reduce('mean', x, dims, 'omit_nan', omit));
end
end
