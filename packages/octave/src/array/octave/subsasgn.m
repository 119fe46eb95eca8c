function d = subsasgn(d, how, varargin)
% Does d(...) = x, in a copy, since other variables may share the array's memory.
if ~strcmp([how.type], '()')
  error('reckon:unsupported', 'reckon.array: the only index is one in parentheses');
elseif isnull(varargin{1}) % a literal [], which a named argument would make a plain empty array
  d = reckon_core('delete', d, how.subs{:});
else
  d = reckon_core('subsasgn', d, varargin{1}, how.subs{:});
end
end
