set(flags -std=c++20 -I${PROJECT_SOURCE_DIR}/include)
set(host ${CMAKE_CXX_COMPILER} ${flags} -fsyntax-only)

# expect_error(SOURCE NAME cxx|nvcc COMMAND...)
function(expect_error source name compiler)
  string(TOLOWER "mistake.${name}.${compiler}" test)
  set(options PROPERTIES FIXTURES_REQUIRED precompiled)
  if(compiler STREQUAL "nvcc")
    set(options NVCC)
  endif()
  reckon_add_test(${test} ${options}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source} -DNAME=${name}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake -- ${ARGN})
  set_property(TEST ${test} APPEND PROPERTY LABELS mistake)
endfunction()

function(names_in source result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "if defined\\([A-Z_]+\\) //" names "${text}")
  list(TRANSFORM names REPLACE "if defined\\((.*)\\) //" "\\1")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

names_in(mistakes.cpp names)
reckon_add_test(mistake.twins.cxx
                COMMAND ${host} -DRECKON_CPU_ONLY ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)

# Reading the library once saves most of the time of each of these.
set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/reckon.hpp)
file(WRITE ${precompiled} "#include <reckon/by_key.hpp>\n#include <reckon/cub.hpp>\n#include <reckon/matmul.hpp>\n#include <reckon/reckon.hpp>\n#include <complex>\n#include <functional>\n")
reckon_add_test(mistake.precompile PROPERTIES FIXTURES_SETUP precompiled
  COMMAND ${CMAKE_CXX_COMPILER} ${flags} -DRECKON_CPU_ONLY -x c++-header ${precompiled} -o ${precompiled}.gch)

foreach(name ${names})
  if(NOT name MATCHES "^(CUDA|GXX)_")
    expect_error(mistakes.cpp ${name} cxx ${host} -DRECKON_CPU_ONLY -include ${precompiled})
  elseif(TARGET reckon::reckon)
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
    expect_error(mistakes.cpp ${name} cxx ${host} ${toolkit})
  endif()
endforeach()

if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  return()
endif()
set(nvcc ${CMAKE_CUDA_COMPILER} ${flags} --extended-lambda -x cu --cuda -o /dev/null)

# nvcc is slower, and gets one mistake of each kind.
set(names COPY_DOUBLE_TO_FLOAT MAP_NARROWS SPAN_OF_TEMPORARY CUDA_MIX_BACK_ENDS INDEX_OWNER LOOP_OVER_OWNER)
if(RECKON_BUILD_EVERY_KERNEL)
  list(APPEND names SCALE_BY_DOUBLE MAKE_FROM_DOUBLE_VALUE MAKE_FROM_DOUBLE_LIST HOST_RANGE_AS_SPAN
                    COPY_VOID_POINTER SCALE_CONST COPY_OWNER)
endif()
foreach(name ${names})
  expect_error(mistakes.cpp ${name} nvcc ${nvcc})
endforeach()
names_in(kernel_mistakes.cu names)
foreach(name ${names})
  expect_error(kernel_mistakes.cu ${name} nvcc ${nvcc})
endforeach()
foreach(source mistakes.cpp kernel_mistakes.cu)
  cmake_path(GET source STEM stem)
  reckon_add_test(mistake.twins.${stem}.nvcc NVCC COMMAND ${nvcc} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
endforeach()

# The compiler's own error, with no flag that asks for it.
reckon_add_test(mistake.host_helper.nvcc NVCC
  COMMAND ${CMAKE_CUDA_COMPILER} ${flags} -ptx -o /dev/null ${CMAKE_CURRENT_SOURCE_DIR}/host_helper.cu
  PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*calling a __host__ function[^\n]*helper")
