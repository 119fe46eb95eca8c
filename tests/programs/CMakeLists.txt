# Tests of whole programs: how they start, link, load and end.

reckon_add_program(checked_index checked_index.cu)
target_compile_definitions(checked_index PRIVATE RECKON_CHECKED NDEBUG)
add_test(NAME checked_index.host COMMAND checked_index cpu)
reckon_add_gpu_test(checked_index.gpu $<TARGET_FILE:checked_index> gpu)

if(NOT TARGET reckon::reckon)
  return()
endif()

reckon_add_program(static_arrays static_arrays.cu)
reckon_add_gpu_test(static_arrays.gpu $<TARGET_FILE:static_arrays>)

foreach(level O0 O2)
  foreach(file mixed_host.cpp mixed_device.cu)
    cmake_path(GET file STEM stem)
    add_library(${stem}_${level} OBJECT ${file})
    target_link_libraries(${stem}_${level} PRIVATE reckon::reckon)
    target_compile_options(${stem}_${level} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-${level}>
                           $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-${level}>)
  endforeach()
  set(host $<TARGET_OBJECTS:mixed_host_${level}>)
  set(device $<TARGET_OBJECTS:mixed_device_${level}>)
  reckon_add_program(mixed_host_first_${level} ${host} ${device})
  reckon_add_program(mixed_device_first_${level} ${device} ${host})
  foreach(program mixed_host_first_${level} mixed_device_first_${level})
    reckon_add_gpu_test(${program}.gpu $<TARGET_FILE:${program}>)
  endforeach()
endforeach()

# Machine code runs only on its own generation, so the last has none for the card at hand.
set(plugin_own_architectures ${CMAKE_CUDA_ARCHITECTURES})
set(plugin_portable_architectures 75-virtual)
set(plugin_no_code_architectures 75-real)
if("${CMAKE_CUDA_ARCHITECTURES_NATIVE}" MATCHES "75")
  set(plugin_no_code_architectures 90-real)
endif()
foreach(plugin plugin_own plugin_portable plugin_no_code)
  add_library(${plugin} MODULE plugin.cu)
  target_link_libraries(${plugin} PRIVATE reckon::reckon)
  target_compile_options(${plugin} PRIVATE -Xcompiler=-O0) # so that nothing hides by being inlined
  set_target_properties(${plugin} PROPERTIES CUDA_ARCHITECTURES "${${plugin}_architectures}")
endforeach()
reckon_add_program(plugin_host plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
reckon_add_gpu_test(plugins.gpu $<TARGET_FILE:plugin_host> $<TARGET_FILE:plugin_own>
                    $<TARGET_FILE:plugin_portable> $<TARGET_FILE:plugin_no_code>)
add_test(NAME plugins.exports COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:plugin_own>
                                      -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
