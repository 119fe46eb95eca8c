# How the Catch2 programs are built, with as little compiling as will run every test.

add_library(test_support STATIC
  support/comparisons.cpp support/data.cpp support/every_reduction.cpp support/main.cpp
  support/function_oracle.cpp support/oracle.cpp support/pair_oracle.cpp support/testing.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(test_support SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC ${reckon_default} Catch2::Catch2
                                   PRIVATE ${MPFR_LIBRARY} ${GMP_LIBRARY})
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0) # all of Catch2 2
set_source_files_properties(support/comparisons.cpp support/data.cpp support/oracle.cpp support/pair_oracle.cpp
                            PROPERTIES COMPILE_OPTIONS -O2) # where the tests spend their time
if(TARGET reckon::reckon)
  target_sources(test_support PRIVATE support/busy.cu)
endif()

# With the sanitizers g++ warns falsely of uninitialised values, as its manual says. AddressSanitizer
# sees most of what UBSan's null, object-size and vptr would.
add_library(test_sanitizers INTERFACE)
if(RECKON_SANITIZE)
  set(checks -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all -Wno-maybe-uninitialized
             -fno-sanitize=null -fno-sanitize=object-size -fno-sanitize=vptr)
  if(NOT RECKON_RELEASE_CHECKS) # these three more than double the time to build and run
    list(APPEND checks -fno-sanitize-address-use-after-scope -fno-sanitize=alignment -fno-sanitize=pointer-overflow)
  endif()
  target_compile_options(test_sanitizers INTERFACE ${checks})
  target_link_options(test_sanitizers INTERFACE ${checks})
endif()

add_library(test_fast_math INTERFACE)
target_compile_options(test_fast_math INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-O3;-ffast-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-Xcompiler=-O3,-ffast-math>")
target_link_options(test_fast_math INTERFACE -ffast-math) # sets flush-to-zero

# The host's programs share this target's precompiled header.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp)
target_link_libraries(test_headers PRIVATE test_support test_sanitizers)
target_precompile_headers(test_headers PRIVATE support/precompiled.hpp)

# Catch2 2 passes when a filter matches nothing. A few tests ask for too much memory on purpose.
set(catch_properties PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran|No test cases matched"
                                ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)

# Registers the GPU tests that `program` has from one source. Those tagged [memory] run alone.
# Reductions are tested again with the launches that large inputs get.
function(reckon_add_gpu_tests_of program name source)
  cmake_path(GET source STEM stem)
  set(command ${ARGN} ${catch_properties} COMMAND $<TARGET_FILE:${program}> --filenames-as-tags)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  if(text MATCHES "\\[memory\\]")
    reckon_add_test(${name}.memory.gpu GPU ALONE ${command} "[#${stem}][memory]* - gpu")
  endif()
  reckon_add_test(${name}.gpu GPU ${command} "[#${stem}]~[memory]* - gpu")
  if(area MATCHES "^(reduction|view|keys|series)$" AND NOT name MATCHES fast_math)
    reckon_add_test(${name}.no_crews.gpu GPU ${command} "[#${stem}]~[memory]* - gpu")
    set_property(TEST ${name}.no_crews.gpu APPEND PROPERTY ENVIRONMENT RECKON_TEST_NO_CREWS=1)
  endif()
endfunction()

# reckon_add_unit_tests(GROUP [SLOW] [FAST_MATH] [NO_SANITIZER] [MATMUL] KIND sources... KIND sources...)
# A SLOW group has the GPU to itself. The kinds are:
#   HOST    tests that need no GPU
#   BOTH    tests of both back ends that start no kernel, so the host compiler builds all of them
#   HALVES  tests of both back ends, whose GPU half nvcc builds
#   GPU     tests that only nvcc builds
#
# The host's program is GROUP_tests. Its HOST tests and CPU halves are one translation unit, so that
# they share the CPU's engine. Each file for nvcc is a program of its own, so that many cores can build
# them at once.
function(reckon_add_unit_tests group)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW;FAST_MATH;NO_SANITIZER;MATMUL" "" "HOST;BOTH;HALVES;GPU")
  set(speed)
  if(arg_SLOW)
    set(speed SLOW ALONE)
  endif()
  set(libraries test_support $<$<BOOL:${arg_MATMUL}>:reckon::matmul>)

  if(arg_HOST OR arg_BOTH OR arg_HALVES)
    set(program ${group}_tests)
    reckon_join_as_cpp(${group}_on_cpu joined ${arg_HOST} ${arg_HALVES})
    set_source_files_properties(${joined} PROPERTIES COMPILE_DEFINITIONS RECKON_TEST_CPU_HALF)
    add_executable(${program} ${joined} ${arg_BOTH})
    target_link_libraries(${program} PRIVATE ${libraries})
    if(arg_FAST_MATH)
      target_link_libraries(${program} PRIVATE test_fast_math)
    elseif(NOT arg_NO_SANITIZER)
      target_link_libraries(${program} PRIVATE test_sanitizers)
      target_precompile_headers(${program} REUSE_FROM test_headers)
    endif()
  endif()

  foreach(source ${arg_HOST} ${arg_BOTH} ${arg_HALVES} ${arg_GPU})
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "^(${group}_?)?(.*)_?test$" "${group}.\\2" name ${stem})
    string(REGEX REPLACE "[._]$" "" name ${name})
    if(NOT source IN_LIST arg_GPU)
      reckon_add_test(${name}.host ${speed} ${catch_properties}
                      COMMAND $<TARGET_FILE:${program}> --filenames-as-tags "[#${stem}]~[.]~* - gpu")
    endif()
    if(source IN_LIST arg_HOST OR NOT TARGET reckon::reckon)
      continue()
    elseif(source IN_LIST arg_BOTH)
      reckon_add_gpu_tests_of(${program} ${name} ${source} ${speed})
      continue()
    endif()
    string(REPLACE . _ gpu_program ${name}_test)
    add_executable(${gpu_program} ${source})
    target_link_libraries(${gpu_program} PRIVATE ${libraries})
    target_compile_definitions(${gpu_program} PRIVATE RECKON_TEST_GPU_HALF)
    if(arg_FAST_MATH)
      target_link_libraries(${gpu_program} PRIVATE test_fast_math)
    endif()
    reckon_build_only_with_gpu(${gpu_program})
    reckon_add_gpu_tests_of(${gpu_program} ${name} ${source} ${speed})
  endforeach()
endfunction()
