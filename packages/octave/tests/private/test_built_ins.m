function test_built_ins()
% A built-in function or statement must treat a reckon.array as the array that it holds, or fail.
conditions();
questions();
refusals();
saving();
assert(~isempty(strfind(evalc('d = reckon.array(ones(2, 3, 4))'), '2x3x4 double')));
assert(~isempty(strfind(disp(reckon.array(int8(42))), '42')));
end

function conditions()
for A = {1, 0, [1 2], [1 0], [], int8(3), true, 1i}
  d = reckon.array(A{1});
  assert([is_taken(d), d && true, false || d], [is_taken(A{1}), A{1} && true, false || A{1}]);
end
d = reckon.array([3 0]);
turns = 0;
while norm(d)
  d = d - [1 0];
  turns = turns + 1;
end
assert(turns, 3);
assert([is_taken(d | [1 1]), is_taken(d + 1 & [1 0]), is_taken(any(d > -1))], [true false true]);
switch sum(d) + 2
  case 1
    turns = 0;
  case 2
    turns = 4;
end
assert(turns, 4);
end

function yes = is_taken(condition)
yes = false;
if condition
  yes = true;
end
end

function questions()
names = {'all', 'any', 'columns', 'isbool', 'iscolumn', 'iscomplex', 'isempty', 'isfloat', 'isindex', ...
         'isinteger', 'islogical', 'ismatrix', 'isnumeric', 'isreal', 'isrow', 'isscalar', 'issquare', ...
         'isvector', 'length', 'logical', 'ndims', 'numel', 'rows', 'size'};
samples = {1, [], zeros(0, 3), single([1 0 2]), int8([1; 2]), [true false; true true], [1i 2], ones(2, 1, 3)};
for k = 1:numel(samples)
  A = samples{k};
  d = reckon.array(A);
  for name = names(isreal(A) | ~strcmp(names, 'logical'))
    assert(isequal(feval(name{1}, d), feval(name{1}, A)), '%s differs for sample %d', name{1}, k);
  end
  for category = {'numeric', 'float', 'integer'}
    assert(isa(d, category{1}), isa(A, category{1}));
  end
  assert({class(d), underlyingType(d), isa(d, 'reckon.array'), isa(d, class(A))}, ...
         {'reckon.array', class(A), true, false});
  same(any(d, 2), any(A, 2));
  assert(isequal(d, A) && isequal(A, d) && isequal(d, reckon.array(A), d) && ~isequal(d, 7));
  assert(size_equal(d, A) && size_equal(A, d, d) && ~size_equal(d, reckon.array(ones(5))));
end
assert(~isequal(reckon.array(1), reckon.array(2)));
assert(~isequal(reckon.array(NaN), NaN) && isequaln(reckon.array(NaN), NaN));

d = reckon.array(ones(2, 3, 4));
[first, rest] = size(d);
assert({size(d, 3), size(d, 5), size(d, [1 3]), first, rest}, {4, 1, [2 4], 2, 12});
assert(size(ones(2, 3), reckon.array(2)), 3);
fails('invalidArgument', @() size(d, 0));
end

function refusals()
A = 1:3;
q = reckon.array(A);
for statement = {'q{1} = 9', 'q{1}', 'q.operand', 'q(1).x', '1:q', 'q \ q', 'q ^ 2', ...
                 'repmat(q, 2, 2)', 'permute(q, [2 1])', 'resize(q, 1)', 'num2cell(q)', ...
                 'mat2cell(q, 1)', 'sizeof(q)', 'nzmax(q)', 'arrayfun(@(x) 1, q)', 'common_size(A, q)'}
  assert(strcmp(error_of(statement{1}, q, A), 'reckon:unsupported'), '%s was not refused', statement{1});
end
% For these, Octave raises an error of its own.
for statement = {'[q; 1]', 'q.handle = 1', 'A(2) = q', 'for x = q, end'}
  assert(~strcmp(error_of(statement{1}, q, A), 'none'), '%s was not refused', statement{1});
end
end

function identifier = error_of(statement, q, A)
% Runs a statement, which must leave the reckon.array q equal to A.
identifier = 'none';
try
  eval([statement ';']);
catch failure
  identifier = failure.identifier;
end
same(q, A);
end

function saving()
file = tempname();
tidy = onCleanup(@() delete(file));
q = reckon.array(1:3);
for kind = {'-text', '-binary', '-v7'}
  statement = sprintf('save(''%s'', ''%s'', ''q'')', kind{1}, file);
  assert(~strcmp(error_of(statement, q, 1:3), 'none'), '%s was not refused', statement);
end
end
