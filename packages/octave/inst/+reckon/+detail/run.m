function out = run(what, x, out_size, varargin)
% Runs one operation of the compiled core, and returns its results as an operand of size OUT_SIZE.
% The other arguments are names and values:
%   'y'        a second operand, which is in the same place as x; if given, it comes first
%   'dims'     the dimensions to work along
%   'groups'   'windows' or 'windows_around'
%   'class'    the class of the results, if it is not the core's usual one
%   'complex'  true for complex results from a real x
% Any other name is one of the options of a job, in options.hpp.
y = {[], [], false};
if ~isempty(varargin) && strcmp(varargin{1}, 'y')
  y = {varargin{2}.data, varargin{2}.size, varargin{2}.is_complex};
  varargin(1:2) = [];
end
out = x;
out.size = out_size(1:max([2, find(out_size ~= 1, 1, 'last')]));
[out.data, out.class, out.is_complex] = reckon_core( ...
    'run', what, x.is_kept, out_size, x.data, x.size, x.is_complex, y{:}, varargin{:});
if x.is_kept
  out.owner = reckon.detail.owner_of(out.data);
end
end
