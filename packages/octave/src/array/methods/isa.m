function yes = isa(d, name)
% A reckon.array is in its elements' categories, such as 'numeric', but is not of their class.
yes = strcmp(name, 'reckon.array');
if ~all(yes(:))
  own = underlyingType(d);
  yes = yes | (isa(cast(0, own), name) & ~strcmp(name, own));
end
end
