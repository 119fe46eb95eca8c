function varargout = subsref(d, how)
% Gives d(...), or d.handle, which is the number by which MEX files know the array.
if strcmp([how.type], '()')
  varargout = {reckon_core('subsref', d, how.subs{:})};
elseif strcmp([how.type], '.') && strcmp(how.subs, 'handle')
  varargout = {d(1).description(1)};
else
  error('reckon:unsupported', 'reckon.array: the only index is one in parentheses');
end
end
