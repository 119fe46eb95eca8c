# The MEX file and the class of a reckon.array. They are for Octave if MEX_INCLUDE_DIR is set, and
# otherwise for the MATLAB in Matlab_ROOT_DIR.
cmake_minimum_required(VERSION 3.25)
project(reckon_octave LANGUAGES CXX)

include(core/flags.cmake)
add_subdirectory(core)

if(MEX_INCLUDE_DIR)
  set(host octave)
  add_library(gateway MODULE gateway/gateway.cpp)
  target_include_directories(gateway SYSTEM PRIVATE ${MEX_INCLUDE_DIR})
  target_link_libraries(gateway reckon_core)
  set_target_properties(gateway PROPERTIES OUTPUT_NAME reckon_core PREFIX "" SUFFIX .mex)
  configure_file(array/gather.m . COPYONLY) # MATLAB has its own
else()
  set(host matlab)
  find_package(Matlab REQUIRED)
  # R2017b names the interface that has complex parts in two arrays, as Octave's has.
  matlab_add_mex(NAME gateway MODULE SRC gateway/gateway.cpp OUTPUT_NAME reckon_core R2017b LINK_TO reckon_core)
  target_link_libraries(gateway ${Matlab_BINARIES_DIR}/libmwblas.so) # Octave has its BLAS loaded
  target_link_options(gateway PRIVATE -static-libstdc++) # MATLAB's own may be too old
endif()
set_target_properties(gateway PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_options(gateway PRIVATE LINKER:--exclude-libs,ALL LINKER:--strip-all)

include(array/class.cmake)
