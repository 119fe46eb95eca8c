classdef reckon_array
% The class of a reckon.array in MATLAB. The other files in its folder are its methods.
  properties (Access = private, Transient)
    description
    owner % frees the memory when the last copy goes
  end

  methods
    function d = reckon_array(description)
      if nargin > 0
        d.description = description;
        d.owner = onCleanup(@() reckon_core(description));
      end
    end

    % MATLAB would otherwise expect numel(d) outputs from d.handle.
    function n = numArgumentsFromSubscript(varargin)
      n = 1;
    end
  end
end
