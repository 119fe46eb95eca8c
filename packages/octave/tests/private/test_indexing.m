function test_indexing()
% Indexing and assignment must give what they give for an ordinary array, or fail where that fails.
for turn = 1:1500
  random_case();
end

A = magic(4);
d = reckon.array(A);
same(d(end), A(end));
same(d(2:end, end - 1), A(2:end, end - 1));
same(d(), A);
same(A(d(1, 2:3)), A([2 3]));
same(A(d > 12), A(A > 12));
e = d;
e(1) = 0;
e(e > 12) = reckon.array(-1);
same(d, A);
same(e, [0 2 3 -1; 5 11 10 8; 9 7 6 12; 4 -1 -1 1]);
e = reckon.array();
e(:, 2) = [1; 2];
same(e, [0 1; 0 2]);

long = (1:1e5)';
d = reckon.array(long);
for range = {2:1e5, 1e5:-3:1, [1:5000, 7], randperm(1e5)}
  same(d(range{1}), long(range{1}));
end
fails('MATLAB:badsubscript', @() d(0:5000));
fails('MATLAB:badsubscript', @() d(1:0.5:5000));
fails('MATLAB:badsubscript', @() d(2:1e5 + 1));
repeated = randi(100, 1, 1e5);
d(repeated) = d;
long(repeated) = long;
same(d, long);

% As in MATLAB, the array keeps its class.
same(assigned(reckon.array([1 2]), {1}, single(0.5)), [0.5 2]);
same(assigned(reckon.array(int8([1 2 3])), {1:3}, [2.5 -300 NaN]), int8([3 -128 0]));
same(assigned(reckon.array([false false]), {2}, 5), [false true]);
same(assigned(reckon.array(single([1 2])), {2}, 1i), single([1 1i]));

fresh(1:2) = reckon.array(intmax('int64') - [0 2]);
same(fresh, intmax('int64') - [0 2]);

% Only a literal [] deletes.
nothing = find(0);
try
  fresh(1) = nothing;
end
fresh([], 1) = [];
assert(numel(fresh), 2);

fails('MATLAB:badsubscript', @() feval('end', d, 9, 1));
for bad = {0, -1, 1.5, NaN, Inf, 1i}
  fails('MATLAB:badsubscript', @() d(bad{1}));
  fails('MATLAB:badsubscript', @() assigned(d, bad, 1));
end
fails('MATLAB:badsubscript', @() d(1, 2));
fails('MATLAB:subsassigndimmismatch', @() assigned(d, {1:2}, 1:3));
same(d, long);
end

function A = assigned(A, subscripts, right)
if isequal(size(right), [0 0]) && ~isobject(right)
  A(subscripts{:}) = [];
else
  A(subscripts{:}) = right;
end
end

function random_case()
extents = randi(4, 1, randi([2 4]));
makers = {@double, @single, @int8, @uint16, @(x) x > 20, @(x) x + 1i};
make = makers{randi(numel(makers))};
A = make(randi(50, extents));
subscripts = cell(1, randi(numel(extents) + 1));
seen = subscripts;
[seen{:}] = size(A);
if isscalar(seen)
  seen = {numel(A)};
end
given = subscripts;
for k = 1:numel(subscripts)
  subscripts{k} = random_subscript(seen{k});
  given{k} = subscripts{k};
  if ~ischar(given{k}) && rand() < 0.3
    given{k} = reckon.array(given{k});
  end
end
d = reckon.array(A);
agree(@() d(given{:}), @() A(subscripts{:}));

right = make(7);
if rand() < 0.6
  try
    % Unlike MATLAB, Octave takes a right side of any size for an empty selection.
    left = A(subscripts{:});
    right = make(randi(50, size(left) + (rand() < 0.1 && ~isempty(left))));
  end
end
if ~isempty(right)
  kept = {right, reckon.array(right)}{randi(2)};
  agree(@() assigned(d, given, kept), @() assigned(A, subscripts, right));
end
% Octave differs from MATLAB where several subscripts are not colons, or the array is reshaped.
is_part = ~cellfun(@ischar, subscripts);
if sum(is_part) == 1 && (numel(subscripts) == ndims(A) || (isscalar(subscripts) && isvector(A) && ~isscalar(A)))
  agree(@() assigned(d, given, []), @() assigned(A, subscripts, []));
end
same(d, A);
end

function subscript = random_subscript(extent)
reach = extent + (rand() < 0.1);
switch randi(6)
  case 1, subscript = ':';
  case 2, subscript = randi(reach);
  case 3, subscript = randi(reach):{-1, 1, 2}{randi(3)}:randi(reach);
  case 4, subscript = randi(reach, randi(3, 1, 2));
  case 5, subscript = int32(randperm(reach));
  case 6, subscript = rand({[reach 1], [1 reach]}{randi(2)}) < 0.6;
end
end

function agree(ours, theirs)
try
  expected = theirs();
catch
  try
    ours();
  catch failure
    assert(strncmp(failure.identifier, 'MATLAB:', 7), failure.message);
    return
  end
  error('%s did not fail', func2str(ours));
end
got = ours();
assert(isa(got, 'reckon.array'));
same(got, expected);
end
