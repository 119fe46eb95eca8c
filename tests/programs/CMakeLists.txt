# Tests of whole programs: how they start, link, load and end.

foreach(backend ${reckon_backends})
  reckon_add_portable(checked_index ${backend} checked_index.cu)
  target_compile_definitions(checked_index_${backend} PRIVATE RECKON_CHECKED NDEBUG)
  reckon_add_test_on(${backend} checked_index COMMAND $<TARGET_FILE:checked_index_${backend}> ${backend})

  # Left to themselves, the compilers would fuse this program's a * b + c.
  reckon_add_portable(strict ${backend} strict.cu)
  target_link_libraries(strict_${backend} PRIVATE reckon::strict)
  target_compile_options(strict_${backend} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O2;-march=native>"
                         $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-march=native>)
  reckon_add_test_on(${backend} strict COMMAND $<TARGET_FILE:strict_${backend}>)
endforeach()


reckon_add_portable(thread_count cpu thread_count.cpp)
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_FOUND)
  target_link_libraries(thread_count_cpu PRIVATE OpenMP::OpenMP_CXX)
endif()
reckon_add_test(thread_count.cpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-thread-counts
                                         $<TARGET_FILE:thread_count_cpu>)

if(NOT TARGET reckon::reckon)
  return()
endif()

reckon_add_portable(static_arrays gpu static_arrays.cu)
reckon_add_test(static_arrays.gpu GPU COMMAND $<TARGET_FILE:static_arrays_gpu>)

reckon_add_program(relocatable relocatable.cu relocatable_callee.cu)
set_target_properties(relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
reckon_build_only_with_gpu(relocatable)
reckon_add_test(relocatable.gpu GPU COMMAND $<TARGET_FILE:relocatable>)

add_library(stays_loaded MODULE stays_loaded.cpp)
target_link_libraries(stays_loaded PRIVATE reckon::reckon)
# g++'s unique symbols would keep any library loaded.
target_compile_options(stays_loaded PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
reckon_add_program(stays_loaded_host stays_loaded.cpp)
target_compile_definitions(stays_loaded_host PRIVATE HOST)
reckon_add_test(stays_loaded.host COMMAND $<TARGET_FILE:stays_loaded_host> $<TARGET_FILE:stays_loaded>)

add_subdirectory(levels)
