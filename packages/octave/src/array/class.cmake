# Makes the folder @reckon_array, which is the class of a reckon.array, beside the MEX file. Octave
# needs a file for each method. Most methods only pass their arguments on, so they are written here.
set(class_folder "${CMAKE_CURRENT_BINARY_DIR}/@reckon_array")
file(REMOVE_RECURSE "${class_folder}")
file(MAKE_DIRECTORY "${class_folder}")

foreach(folder methods ${host})
  file(GLOB files CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/${folder}/*.m")
  foreach(file IN LISTS files)
    configure_file("${file}" "${class_folder}/" COPYONLY)
  endforeach()
endforeach()

# Adds a method for each name after `text`. In the text, NAME stands for the method's name.
function(add_methods text)
  foreach(name ${ARGN})
    string(REPLACE NAME ${name} own "${text}")
    file(WRITE "${class_folder}/${name}.m" "function ${own};\nend\n")
  endforeach()
endfunction()

# Octave passes named arguments more quickly than varargin.
add_methods("r = NAME(a, b)\nr = reckon_core('NAME', a, b)"
  and atan2 eq ge gt ldivide le lt minus mpower mrdivide mtimes ne or plus power rdivide times xor)

add_methods("r = NAME(varargin)\nr = reckon_core('NAME', varargin{:})"
  accumarray all any corr cov cumsum dot mean movmax movmean movmin movstd movsum movvar norm sum sumsq vecnorm
  cos erf erfc exp expm1 log log1p log_softmax logsumexp rsqrt sin softmax tanh
  abs ceil double floor isnan not round single sqrt uminus uplus
  cat ctranspose end horzcat ones reshape subsindex transpose vertcat zeros
  columns isbool iscolumn iscomplex isempty isfloat isinteger islogical ismatrix isnumeric isreal isrow
  isscalar issquare isvector length ndims numel rows size_equal underlyingType)

add_methods("varargout = NAME(varargin)\n[varargout{1:max(nargout, 1)}] = reckon_core('NAME', varargin{:})"
  gather max min size std var)

# These give ordinary logicals, as a condition needs.
add_methods("r = NAME(varargin)\n[varargin{:}] = reckon_core('gather', varargin{:});\nr = NAME(varargin{:})"
  isequal isequaln ishghandle isindex logical)

# The gateway refuses these. Without them, a built-in function would take the array for one object
# that holds no number, or would fail with an error that does not say what to do.
add_methods("varargout = NAME(varargin)\nreckon_core('NAME')"
  arrayfun colon common_size fieldnames gmres mat2cell mldivide num2cell nzmax permute repmat resize
  saveobj sizeof squeeze struct2cell vec)
