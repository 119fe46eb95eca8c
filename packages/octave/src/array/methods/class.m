function name = class(~)
name = 'reckon.array';
end
