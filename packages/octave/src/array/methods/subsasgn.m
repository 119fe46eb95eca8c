function d = subsasgn(d, how, right)
% Does d(...) = right, in a copy, since other variables may share the array's memory.
if ~strcmp([how.type], '()')
  error('reckon:unsupported', 'reckon.array: the only index is one in parentheses');
end
d = reckon_core('subsasgn', d, right, how.subs{:});
end
