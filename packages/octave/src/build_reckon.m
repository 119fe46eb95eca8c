function build_reckon(folder)
%BUILD_RECKON Builds reckon's MEX file and its array class, in MATLAB or Octave.
%   BUILD_RECKON puts them in ../inst, beside the functions. Add that folder
%   to the path. BUILD_RECKON(FOLDER) puts them in FOLDER instead.
%
%   It needs Linux, CMake 3.25 and a C++20 compiler. It builds for the GPU too if
%   it finds nvcc, unless the environment has RECKON_CPU_ONLY=1.
%
%   Example:
%     build_reckon; addpath ../inst; reckon.sum([1e300 1 -1e300])
source = fileparts(mfilename('fullpath'));
if nargin == 0
  folder = fullfile(source, '..', 'inst');
end
if exist('OCTAVE_VERSION', 'builtin')
  host = ['-DMEX_INCLUDE_DIR=' strtrim(mkoctfile('-p', 'OCTINCLUDEDIR'))];
else
  host = ['-DMatlab_ROOT_DIR=' matlabroot];
end
build = tempname();
mkdir(build);
tidy = onCleanup(@() cmake('-E', 'rm', '-rf', build));
cmake('-S', source, '-B', build, host);
[~, cores] = system('nproc');
cmake('--build', build, '--parallel', strtrim(cores));
cmake('-E', 'copy', fullfile(build, ['reckon_core.' mexext()]), folder);
if exist(fullfile(build, 'gather.m'), 'file')
  cmake('-E', 'copy', fullfile(build, 'gather.m'), folder);
end
cmake('-E', 'rm', '-rf', fullfile(folder, '@reckon_array'));
cmake('-E', 'copy_directory', fullfile(build, '@reckon_array'), fullfile(folder, '@reckon_array'));
end

function cmake(varargin)
% MATLAB puts its own C++ library on LD_LIBRARY_PATH, and that can be too old for CMake.
quoted = strrep(varargin, '''', '''\''''');
if system(['env -u LD_LIBRARY_PATH cmake' sprintf(' ''%s''', quoted{:})]) ~= 0
  error('reckon:build', 'build_reckon: CMake failed, or is not installed; its message is above');
end
end
