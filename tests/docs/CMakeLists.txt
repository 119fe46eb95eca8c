# Every C++ block of the manual is compiled inside the programs beside this file,
# which give it its variables and check what it did. A block that none includes fails the last test.
include(cut_blocks.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR})

file(CONFIGURE OUTPUT readme.cu CONTENT "#include <README_1.inc>\n")
foreach(source ${CMAKE_CURRENT_BINARY_DIR}/readme.cu functions.cu guide.cu products.cu)
  cmake_path(GET source STEM name)
  foreach(backend ${reckon_backends})
    reckon_add_portable(${name} ${backend} ${source})
    reckon_add_test_on(${backend} docs.${name} COMMAND $<TARGET_FILE:${name}_${backend}>)
  endforeach()
endforeach()

foreach(backend ${reckon_backends})
  target_link_libraries(products_${backend} PRIVATE reckon::matmul)
endforeach()

if(TARGET reckon::reckon AND MPI_FOUND AND MEX_INCLUDE_DIR)
  add_library(docs_neighbours OBJECT neighbours.cu)
  target_link_libraries(docs_neighbours PRIVATE reckon::reckon MPI::MPI_CXX)
  target_include_directories(docs_neighbours SYSTEM PRIVATE ${MEX_INCLUDE_DIR})
  reckon_note_programs(slow docs_neighbours)
else()
  reckon_add_skipped_test(docs.neighbours "CUDA, MPI or Octave")
endif()

list(REMOVE_ITEM blocks README_1.inc)
reckon_add_test(docs.every_block_is_compiled PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND sh -c [[for block do
    grep -qF "<$block>" ./*.cu || ! echo "nothing includes $block" || exit 1
  done]] sh ${blocks})
