function S = sumsq(varargin)
%SUMSQ Exact sum of squared magnitudes, rounded once.
%   S = reckon.sumsq(A) and reckon.sumsq(A, DIM) are like Octave's SUMSQ.
%   DIM is a dimension, a vector of them, or 'all'.
%
%   Example:
%     reckon.sumsq([3 4i])   % 25
S = reckon_core('sumsq', varargin{:});
end
