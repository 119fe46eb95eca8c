function test_memory()
% Checks that a user's MEX file can borrow a reckon.array, and that no kept array outlives its use.
before = numel(borrower());
A = reshape(1:24, 2, 3, 4);
d = reckon.array(A);
assert(borrower(d), A(:));
assert(borrower(d.handle), A(:));
assert(borrower(sum(reckon.array([1 2i; 3 4]))), [4; 0; 4; 2]);
same(std(2 * d - 1, 0, 'all', 'omitnan'), 2 * sqrt(50));
fails('overflow', @() cumsum(reckon.array(int8([100 100]))));
assert(numel(borrower()), before + 1);

holder.copies = {d};
clear d;
assert(numel(borrower()), before + 1);
same(holder.copies{1}, A);
clear holder;
assert(numel(borrower()), before);

d = reckon.array([0 0]);
resident = [0 0];
for half = 1:2 % the first also warms every pool
  for step = 1:5e4
    d = d + 1;
  end
  resident(half) = sscanf(fileread('/proc/self/statm'), '%*d %d', 1);
end
same(d, [1e5 1e5]);
assert(numel(borrower()), before + 1);
assert(diff(resident) < 100, '50,000 steps took %d more pages', diff(resident));

d = reckon.array(A);
borrower(d, 'release');
fails('handle', @() sum(d));
lastwarn('');
clear d;
assert(lastwarn(), '');
end
