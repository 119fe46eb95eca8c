function ends = range_of(~, index)
% Returns the first two elements of a range and its last, or [] for an array that has its elements.
ends = [];
if any(strcmp(typeinfo(index), {'range', 'double_range'}))
  ends = [index(1), index(2), index(end)];
end
end
