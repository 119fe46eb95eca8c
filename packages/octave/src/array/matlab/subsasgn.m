function d = subsasgn(d, how, right)
% Does d(...) = right, in a copy, since other variables may share the array's memory.
if ~strcmp([how.type], '()')
  error('reckon:unsupported', 'reckon.array: the only index is one in parentheses');
elseif isa(right, 'double') && isequal(size(right), [0 0]) % a method cannot tell this from a literal []
  d = reckon_core('delete', d, how.subs{:});
else
  d = reckon_core('subsasgn', d, right, how.subs{:});
end
end
