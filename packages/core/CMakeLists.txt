# The static library reckon_core, which each package adds as a subdirectory. It has the GPU back end
# if nvcc is found, unless the environment has RECKON_CPU_ONLY=1. If the environment has
# RECKON_CORE_LIBRARY, that names a libreckon_core.a from the same sources and settings to use instead.
include(reckon-targets.cmake)
find_package(Threads REQUIRED)

if(NOT "$ENV{RECKON_CPU_ONLY}")
  find_package(CUDAToolkit 12.2 QUIET)
endif()
set(backends cpu)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  list(APPEND backends gpu)
  if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # This machine's card; with none, code that the driver compiles for any card from Turing on.
    execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
    set(CMAKE_CUDA_ARCHITECTURES native)
    if(no_gpu)
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
    endif()
  endif()
  enable_language(CUDA)
  message(STATUS "reckon: building for the CPU and the GPU (${CMAKE_CUDA_ARCHITECTURES})")
else()
  message(STATUS "reckon: building for the CPU only")
endif()

add_library(reckon_headers INTERFACE)
list(GET backends -1 default_backend)
reckon_describe_target(reckon_headers ${default_backend} "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_include_directories(reckon_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
# Each package gives the core its host's BLAS. A large product on the GPU opens cuBLASLt.
if(gpu IN_LIST backends)
  target_link_options(reckon_headers INTERFACE LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR})
endif()

if(NOT "$ENV{RECKON_CORE_LIBRARY}" STREQUAL "")
  add_library(reckon_core INTERFACE)
  target_link_libraries(reckon_core INTERFACE "$ENV{RECKON_CORE_LIBRARY}" reckon_headers)
  return()
endif()

add_library(reckon_core STATIC)
target_link_libraries(reckon_core PUBLIC reckon_headers)
set_target_properties(reckon_core PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)

# Adds a file for each back end, which includes `headers` and has these explicit instantiations.
function(add_instances name headers instances)
  list(TRANSFORM headers REPLACE ".+" "#include \"\\0.hpp\"")
  list(JOIN headers "\n" includes)
  list(TRANSFORM instances REPLACE ".+" "template \\0")
  list(JOIN instances ";\n" lines)
  foreach(backend ${backends})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    if(backend STREQUAL "gpu")
      set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    endif()
    file(CONFIGURE OUTPUT ${file} @ONLY CONTENT
         "@includes@\nnamespace reckon_core {\nusing B = reckon::@backend@;\n@lines@;\n}\n")
    target_sources(reckon_core PRIVATE ${file})
  endforeach()
endfunction()

# Functions in one file share the code that they both need, so each file has several.
function(add_typed name functions)
  set(instances)
  foreach(function ${functions})
    set(returned bool)
    if(function MATCHES "^(scan|multiply|apply|weigh)$")
      set(returned void)
    endif()
    foreach(element ${ARGN})
      list(APPEND instances "${returned} ${function}<B, type::${element}>(const job&, const stream<B>&)")
    endforeach()
  endforeach()
  add_instances(${name} "${functions}" "${instances}")
endfunction()

function(add_general name groups)
  list(TRANSFORM ARGN REPLACE ".+"
       "void reduce_any<B, grouping::${groups}, general_form::\\0>(const job&, void*, const stream<B>&)")
  add_instances(${name} reduce_any "${ARGN}")
endfunction()

# The slowest files come first, so that they start first.
foreach(element float64 float32)
  add_typed(series_${element} "reduce_windows;scan" ${element})
endforeach()
foreach(element float64 float32 float16 bfloat16)
  add_typed(axes_${element} reduce_axes ${element})
endforeach()
add_typed(products_64 multiply float64 complex128)
add_typed(products_32 multiply float32 complex64)
add_typed(products_16 multiply float16 bfloat16)
foreach(element float64 float32 float16 bfloat16)
  add_typed(weights_${element} weigh ${element})
endforeach()
add_typed(functions_real apply float64 float32)
add_typed(functions_half apply float16 bfloat16)
add_general(any_real axes real)
add_general(any_windows windows real whole ordered)
add_general(any_whole axes whole ordered)
add_general(any_keys keys real whole ordered)
foreach(element float16 bfloat16)
  add_typed(series_${element} "reduce_windows;scan" ${element})
endforeach()
add_typed(keys_real reduce_keys float64 float32)
add_typed(keys_half reduce_keys float16 bfloat16)
add_typed(axes_complex reduce_axes complex128 complex64)
add_typed(lines_wide "reduce_axes;reduce_keys" int64 uint64)
add_typed(series_wide "reduce_windows;scan" int64 uint64)
add_typed(signed "reduce_axes;scan" boolean int8 int16 int32)
add_typed(unsigned "reduce_axes;scan" uint8 uint16 uint32)
add_instances(append_totals append_totals
              "void append_totals(const job&, bool, std::string&, const stream<B>&)")
set(steps
  "void map_elements(const map_job&, const stream<B>&)"
  "void copy_elements(const copy_job&, const stream<B>&)"
  "void spread_nans(const array&, const array&, const stream<B>&)"
  "void pack(const array&, void*, const stream<B>&)"
  "void convert_numbers(const conversion&, const stream<B>&)"
  "bool has_misfit(const conversion&, const stream<B>&)"
  "std::size_t find_between(const array&, std::uint64_t, std::uint64_t, const stream<B>&)"
  "void refuse_key(const job&, std::size_t, const stream<B>&)")
add_instances(elements "formulas;copies;convert;find" "${steps}")
add_instances(chain_kernel chain_kernel "void run_chain(const chain_plan&, const stream<B>&)")
target_sources(reckon_core PRIVATE chain.cpp core.cpp settle.cpp tables.cpp totals.cpp)
