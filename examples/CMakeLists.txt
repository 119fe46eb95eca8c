# Each example checks its own result, and ctest runs it.

# The quick start is one source for either default back end. A copy lets it have two languages.
configure_file(quick_start.cu quick_start_cpu.cpp COPYONLY)
add_executable(quick_start_cpu ${CMAKE_CURRENT_BINARY_DIR}/quick_start_cpu.cpp)
target_link_libraries(quick_start_cpu PRIVATE reckon::cpu)
add_test(NAME example.quick_start.cpu COMMAND quick_start_cpu)

foreach(example quick_start flock vector_add synapses piece_by_piece graph_loop)
  if(TARGET reckon::reckon)
    reckon_add_program(${example} ${example}.cu)
  endif()
  reckon_add_gpu_test(example.${example}.gpu $<TARGET_FILE:${example}>)
endforeach()
