# A user's project, which builds the quick start against an installed reckon.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(reckon 0.1 REQUIRED)

set(source ${QUICK_START})
if("reckon::reckon" IN_LIST TARGETS)
  enable_language(CUDA)
else()
  set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
endif()
add_executable(quick_start ${source})
target_link_libraries(quick_start PRIVATE ${TARGETS})
