function varargout = disp(d)
% Says what the array is, and shows the elements of a small one. Octave's disp can return the text.
kinds = {'', 'complex '};
places = {'CPU', 'GPU'};
extents = sprintf('x%d', size(d));
text = sprintf('  %s %s%s reckon.array on the %s\n', extents(2:end), kinds{2 - isreal(d)}, ...
               underlyingType(d), places{1 + reckon.has_gpu()});
if numel(d) <= 100
  text = [text, evalc('disp(gather(d))')];
end
if nargout > 0
  varargout = {text};
else
  fprintf('%s', text);
end
end
