function ends = range_of(~, ~)
% MATLAB has made a range's elements before a method sees it, so there is nothing to gain.
ends = [];
end
