# Each example checks its own result, and ctest runs it.
set(area examples)
include_directories(.)

# These are one source for either default back end. The others are for the GPU alone.
set(portable quick_start chunks column_statistics conjugate_gradients monte_carlo refinement)

foreach(example ${portable} deposit flock graph_loop n_body piece_by_piece synapses vector_add)
  foreach(backend ${reckon_backends})
    if(backend STREQUAL "gpu" OR example IN_LIST portable)
      reckon_add_portable(${example} ${backend} ${example}.cu)
      reckon_add_test_on(${backend} example.${example} COMMAND $<TARGET_FILE:${example}_${backend}>)
    endif()
  endforeach()
endforeach()
foreach(backend ${reckon_backends})
  target_link_libraries(refinement_${backend} PRIVATE reckon::matmul)
endforeach()
if(TARGET quick_start_gpu)
  # Even a quick run with no GPU tries nvcc on this one.
  set_target_properties(quick_start_gpu PROPERTIES EXCLUDE_FROM_ALL OFF)
  reckon_note_programs(quick quick_start_gpu)
endif()

# Every way of running a whole program must print the one hash that the manual gives for it.
function(add_hash_test backend name)
  reckon_add_test_on(${backend} example.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-hash ${ARGN})
endfunction()

foreach(backend ${reckon_backends})
  reckon_add_portable(plasma ${backend} plasma.cu)
  reckon_add_portable(k_means ${backend} k_means.cu)
  reckon_add_portable(particle_filter ${backend} particle_filter.cu)
  foreach(example plasma k_means particle_filter)
    target_link_libraries(${example}_${backend} PRIVATE reckon::strict)
    set(program $<TARGET_FILE:${example}_${backend}>)
    add_hash_test(${backend} ${example} ${program})
    if(NOT example STREQUAL "particle_filter") # whose resampling depends on the particles' order
      add_hash_test(${backend} ${example}.shuffled ${program} --shuffle)
    endif()
    if(backend STREQUAL "cpu")
      foreach(threads 1 5)
        add_hash_test(cpu ${example}.threads_${threads} env RECKON_NUM_THREADS=${threads} ${program})
      endforeach()
    endif()
  endforeach()

  if(MPI_FOUND)
    reckon_add_portable(plasma_mpi ${backend} plasma.cu)
    target_compile_definitions(plasma_mpi_${backend} PRIVATE WITH_MPI)
    target_link_libraries(plasma_mpi_${backend} PRIVATE reckon::strict MPI::MPI_CXX)
    foreach(ranks 2 3)
      add_hash_test(${backend} plasma.ranks_${ranks} ${reckon_mpirun} ${ranks} $<TARGET_FILE:plasma_mpi_${backend}>)
    endforeach()

    reckon_add_portable(ranks ${backend} ranks.cu)
    target_link_libraries(ranks_${backend} PRIVATE MPI::MPI_CXX)
    reckon_add_test_on(${backend} example.ranks
                       COMMAND ${reckon_mpirun} 7 $<TARGET_FILE:ranks_${backend}>)
  else()
    reckon_add_skipped_test(example.ranks.${backend} MPI)
  endif()

  if(MEX_INCLUDE_DIR)
    reckon_add_mex(totals ${backend} mex/totals.cu)
    reckon_add_mex(twice ${backend} mex/twice.cu)
    reckon_add_mex(upload ${backend} mex/upload.cu)
    reckon_add_test_on(${backend} example.mex NEEDS totals_${backend} twice_${backend} upload_${backend}
                       COMMAND ${reckon_octave} --path ${CMAKE_CURRENT_BINARY_DIR}/${backend}
                               ${CMAKE_CURRENT_SOURCE_DIR}/mex/demo.m)
  else()
    reckon_add_skipped_test(example.mex.${backend} "Octave and its mex.h")
  endif()
endforeach()

if(reckon_dlpack_is_versioned AND TARGET reckon::reckon)
  add_library(unit_vector MODULE python/unit_vector.cu)
  target_link_libraries(unit_vector PRIVATE reckon::reckon)
  reckon_build_only_with_gpu(unit_vector)
  target_include_directories(unit_vector SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
  reckon_add_test(example.python.gpu GPU PROPERTIES SKIP_REGULAR_EXPRESSION "No module named"
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/python/unit_vector.py $<TARGET_FILE:unit_vector>)
else()
  set(lack "CUDA, or a dlpack.h of 1.0 or later (see docs/interoperation.md)")
  message(STATUS "reckon: examples/python is skipped for lack of ${lack}")
  reckon_add_skipped_test(example.python "${lack}")
endif()
