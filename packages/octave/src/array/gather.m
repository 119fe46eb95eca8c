function varargout = gather(varargin)
%GATHER Returns ordinary arrays as they are, as MATLAB's GATHER does.
%   A program can then end with gather, whether or not its data is in a reckon.array.
varargout = varargin;
end
