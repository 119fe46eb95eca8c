function fails(kind, call)
% Asserts that call() raises the error reckon:KIND, or KIND if that has a colon.
if ~any(kind == ':')
  kind = ['reckon:' kind];
end
try
  call();
catch failure
  assert(strcmp(failure.identifier, kind), '%s: %s', failure.identifier, failure.message);
  return
end
error('%s did not fail', func2str(call));
end
