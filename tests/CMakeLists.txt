# The folders are the tests' areas. Most mirror a folder of include/reckon.
find_package(Catch2 QUIET)
find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY mpfr)
find_library(GMP_LIBRARY gmp)
if(NOT (Catch2_FOUND AND MPFR_INCLUDE_DIR AND MPFR_LIBRARY AND GMP_LIBRARY))
  message(STATUS "reckon: the tests are skipped, because they need Catch2 and MPFR")
  return()
endif()

# Most of the tests' time goes to compiling host code, so it is optimised little. That does not affect
# kernels. The fast-math tests and the examples keep -O3, so the arithmetic still meets the optimiser.
string(REPLACE -O3 -Og CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O3 -Xcompiler=-Og CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

include(support/programs.cmake)

set(area base)
reckon_add_unit_tests(base HOST base/cores_test.cpp base/float16_test.cpp base/thread_pool_test.cpp)

set(area exact)
reckon_add_unit_tests(exact HOST exact/arithmetic_test.cpp)

set(area reduction)
reckon_add_unit_tests(reduction
  HALVES reduction/accumulator_test.cu reduction/bool_test.cu reduction/forms_test.cu
         reduction/contract_test.cu reduction/element_types_test.cu reduction/statistics_test.cu
         reduction/sum_test.cu reduction/wider_test.cu)
reckon_add_unit_tests(reduction_types
  HALVES reduction/complex_test.cu reduction/covariance_lines_test.cu reduction/covariance_test.cu
         reduction/half_test.cu reduction/integer_statistics_test.cu)
# These are programs of their own, or the linker would pick either build of each template.
reckon_add_unit_tests(fast_math FAST_MATH
  HALVES dispatch/elementwise_test.cu dispatch/half_arrays_test.cu reduction/covariance_test.cu
         reduction/statistics_test.cu reduction/sum_test.cu keys/keyed_sums_test.cu)

set(area cpu)
set(lane_tests cpu/kernels/extraction_test.cpp cpu/kernels/lane_bounds_test.cpp
               cpu/kernels/panel_results_test.cpp cpu/kernels/panel_test.cpp)
reckon_add_unit_tests(cpu HOST ${lane_tests} cpu/kernels/lane_extremes_test.cpp
                               cpu/kernels/passes_test.cpp)
reckon_add_unit_tests(cpu_fast_math FAST_MATH HOST ${lane_tests})
# Under fast-math, a recent clang turns tests of a double's bits into tests that assume it is finite.
find_program(NEWEST_CLANG clang++-22)
if(NEWEST_CLANG AND RECKON_RELEASE_CHECKS)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/cpu/kernels/lane_bounds_test.cpp)
  add_custom_command(OUTPUT lane_bounds_test.o DEPFILE lane_bounds_test.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${NEWEST_CLANG} -std=c++20 -O3 -ffast-math -DRECKON_CPU_ONLY -MD -c ${source}
            "-I$<JOIN:$<TARGET_PROPERTY:test_support,INCLUDE_DIRECTORIES>,;-I>" -o lane_bounds_test.o)
  add_executable(cpu_clang_tests ${CMAKE_CURRENT_BINARY_DIR}/lane_bounds_test.o)
  target_link_libraries(cpu_clang_tests PRIVATE test_support test_fast_math)
  set_target_properties(cpu_clang_tests PROPERTIES LINKER_LANGUAGE CXX)
  reckon_add_test(cpu_clang.lane_bounds.host SLOW ${catch_properties} COMMAND $<TARGET_FILE:cpu_clang_tests>)
endif()

set(area gpu)
reckon_add_unit_tests(gpu
  HOST gpu/kernels/schedules_test.cpp gpu/kernels/tiles_test.cpp
  GPU gpu/kernels/barrier_test.cu gpu/kernels/crew_test.cu gpu/kernels/passes_test.cu
      gpu/runtime/graph_test.cu gpu/runtime/runtime_test.cu)
if(TARGET reckon::reckon)
  reckon_add_unit_tests(driver HOST gpu/runtime/driver_test.cpp)
  # Each of these changes its process for good.
  reckon_add_test(gpu.fault.gpu GPU COMMAND $<TARGET_FILE:gpu_runtime_test> [fault])
  reckon_add_test(gpu.reset.gpu GPU ALONE COMMAND $<TARGET_FILE:gpu_runtime_test> [reset])
  reckon_add_test(gpu.address_limit.gpu GPU ALONE
                  COMMAND sh -c [[ulimit -v 64000000 && exec "$@"]] sh
                  $<TARGET_FILE:gpu_runtime_test> [address_limit])
endif()
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  foreach(architecture 75 80 90 120)
    if(architecture LESS 100 OR CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      set(tier RELEASE)
      if(architecture EQUAL 90)
        set(tier SLOW)
      endif()
      reckon_add_test(gpu.inspect.sm_${architecture} ${tier}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/kernels/inspect ${CMAKE_CUDA_COMPILER}
                ${architecture} ${CMAKE_CURRENT_BINARY_DIR})
    endif()
  endforeach()
endif()

set(area array)
reckon_add_unit_tests(array HALVES array/stream_test.cu HOST array/host_range_test.cpp
                      BOTH array/copy_test.cpp array/device_vector_test.cpp array/interface_test.cpp)
if(TARGET reckon::reckon)
  reckon_add_test(array.no_device.host COMMAND $<TARGET_FILE:array_tests> [no_device]
                  PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endif()

set(area view)
reckon_add_unit_tests(view HALVES view/batch_test.cu view/columns_test.cu view/filter_test.cu
                                  view/map_test.cu view/rows_test.cu view/segments_test.cu)
reckon_add_unit_tests(view_shapes HALVES view/axes_test.cu view/concat_test.cu view/gather_test.cu
                                         view/tensor_inputs_test.cu view/tensor_test.cu
                                  HOST view/tensor_shape_test.cpp)

set(area keys)
reckon_add_unit_tests(keys HOST keys/sum_band_test.cpp
  HALVES keys/accumulator_vector_test.cu keys/by_key_test.cu keys/keyed_matrix_test.cu
         keys/keyed_sums_test.cu keys/keys_test.cu keys/scatter_add_test.cu)

set(area series)
reckon_add_unit_tests(series HOST series/windows/quick_bounds_test.cpp GPU series/scan/look_back_test.cu
  HALVES series/scan/scan_inputs_test.cu series/scan/scan_test.cu series/tensor_series_test.cu
         series/windows/sliding_test.cu series/windows/window_inputs_test.cu series/windows/windows_test.cu)
reckon_add_unit_tests(series_fast_math FAST_MATH
                      HALVES series/scan/scan_test.cu series/windows/sliding_test.cu)

set(area product)
reckon_add_unit_tests(product MATMUL HOST product/arithmetic_test.cpp GPU product/card_test.cu
                      HALVES product/matmul_test.cu product/routes_test.cu)
reckon_add_unit_tests(product_fast_math MATMUL FAST_MATH HALVES product/routes_test.cu)
set(libraries $<TARGET_FILE:test_support> ${MPFR_LIBRARY} ${GMP_LIBRARY})
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  list(APPEND libraries $<TARGET_FILE:Catch2::Catch2>)
endif()
if(TARGET reckon::reckon)
  set_property(TEST product.card.gpu APPEND PROPERTY ENVIRONMENT
               CUBLAS_EMULATE_DOUBLE_PRECISION=1 NVIDIA_TF32_OVERRIDE=1)
  reckon_add_test(product.tighten.gpu GPU RELEASE
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/product/tighten ${CMAKE_CUDA_COMPILER} ${libraries})
  list(APPEND libraries $<TARGET_FILE:CUDA::cudart>)
endif()
reckon_add_test(product.tighten.host RELEASE
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/product/tighten ${CMAKE_CXX_COMPILER} ${libraries} ${RECKON_BLAS})

set(area elementary)
reckon_add_unit_tests(elementary HALVES elementary/estimates_test.cu elementary/functions_test.cu
                                        elementary/random_test.cu elementary/softmax_test.cu)
reckon_add_unit_tests(elementary_fast_math FAST_MATH
                      HALVES elementary/functions_test.cu elementary/random_test.cu elementary/softmax_test.cu)

set(area dispatch)
reckon_add_unit_tests(dispatch
  HALVES dispatch/elementwise_test.cu dispatch/half_arrays_test.cu
  GPU dispatch/lambda_test.cu dispatch/launch_test.cu)

set(area interop)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl) # as from CUDA 13
reckon_add_unit_tests(thrust GPU interop/thrust_test.cu)
if(TARGET reckon::reckon)
  reckon_add_unit_tests(cuda_types HALVES interop/cuda_types_test.cu)
  target_include_directories(cuda_types_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${cccl})
  # Its CPU half needs Thrust too, so nvcc builds both.
  set_property(TARGET thrust_test PROPERTY COMPILE_DEFINITIONS)
  target_compile_options(thrust_test PRIVATE # for CUB's code
                         $<$<CUDA_COMPILER_ID:NVIDIA>:-Xcompiler=-Wno-maybe-uninitialized>)
  if(RECKON_BUILD_EVERY_KERNEL)
    reckon_add_test(thrust.host COMMAND $<TARGET_FILE:thrust_test> "~* - gpu")
  endif()
endif()
if(DLPACK_INCLUDE_DIR)
  reckon_add_unit_tests(dlpack BOTH interop/dlpack_test.cpp)
  target_include_directories(dlpack_tests SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
else()
  reckon_add_skipped_test(dlpack dlpack/dlpack.h)
endif()
add_subdirectory(interop/mpi)
add_subdirectory(interop/mex)

set(area large)
reckon_add_unit_tests(huge SLOW NO_SANITIZER
                      HALVES large/huge_test.cu
                      GPU large/every_float_test.cu large/huge_keys_test.cu large/huge_reductions_test.cu large/huge_series_test.cu)
reckon_add_unit_tests(soak SLOW HALVES large/soak_test.cu)

if(RECKON_SANITIZE)
  set(area base)
  reckon_join_as_cpp(race_tests source base/thread_pool_test.cpp large/soak_test.cu
                     reduction/accumulator_test.cu)
  add_executable(race_tests ${source})
  target_link_libraries(race_tests PRIVATE test_support)
  target_compile_definitions(race_tests PRIVATE RECKON_TEST_CPU_HALF)
  target_compile_options(race_tests PRIVATE -fsanitize=thread)
  target_link_options(race_tests PRIVATE -fsanitize=thread)
  # ThreadSanitizer cannot start under the widest randomisation of addresses.
  reckon_add_test(races.host COMMAND setarch --addr-no-randomize $<TARGET_FILE:race_tests>)
endif()

foreach(area docs faults programs compile_fail toolchain)
  add_subdirectory(${area})
endforeach()
if(RECKON_INSTALL AND PROJECT_IS_TOP_LEVEL)
  set(area package)
  add_subdirectory(package)
endif()

if(NOT TARGET reckon::reckon)
  set(area gpu)
  reckon_add_test(every_test.gpu COMMAND sh -c
    [[echo 'this build has no CUDA' && test "${RECKON_REQUIRE_GPU:-0}" = 0 && exit 77]])
endif()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL reckon_add_test_targets) # after the examples
