function test_help()
% Runs the example in each function's help text.
folder = regexp(which('reckon.has_gpu'), '.*[+]reckon', 'match', 'once');
names = regexp(strjoin({dir(folder).name}), '(?<=@)\w+|\w+(?=\.m)', 'match');
assert(numel(names), 39);
for name = names
  example = regexp(get_help_text(['reckon.' name{1}]), 'Example:\n([^\n]*)', 'tokens', 'once');
  assert(~isempty(evalc(example{1})));
end
assert(~isempty(strfind(evalc('help reckon.sum'), 'Example')));
end
