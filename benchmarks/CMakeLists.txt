find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
set(RECKON_CCCL_INCLUDE_DIR "" CACHE PATH
    "CCCL 3.1 or later, for CUB's gpu_to_gpu mode; by default the toolkit's CCCL")

include_directories(.)

# Only the peer gets -march=native. reckon is built as a user would, with no such flag.
add_library(eigen_peer OBJECT eigen_peer.cpp)
target_link_libraries(eigen_peer PRIVATE Eigen3::Eigen)
target_compile_options(eigen_peer PRIVATE -march=native -w)

add_executable(cpu_benchmark cpu.cpp cpu_axes.cpp cpu_cliffs.cpp series/cpu_series.cpp)
target_link_libraries(cpu_benchmark PRIVATE reckon::cpu eigen_peer benchmark::benchmark)
add_executable(cpu_products product/cpu_products.cpp)
target_link_libraries(cpu_products PRIVATE reckon::cpu reckon::matmul benchmark::benchmark)
add_executable(cpu_functions elementary/cpu_functions.cpp)
target_link_libraries(cpu_functions PRIVATE reckon::cpu benchmark::benchmark)

if(TARGET reckon::reckon)
  reckon_add_program(gpu_benchmark gpu_main.cu accumulators.cu allocations.cpp keys/by_key.cu
                     elementwise.cu lines.cu programs.cu ragged.cu reductions.cu series/scans.cu sparse.cu
                     statistics.cu sweep/keys.cu sweep/lines.cu sweep/series.cu sweep/whole.cu
                     tensors.cu transfers.cu types.cu series/windows.cu)
  # The toolkit's scan can be faster than a newer CCCL's, so both are peers.
  add_library(toolkit_scan OBJECT series/toolkit_scan.cu)
  target_link_libraries(toolkit_scan PRIVATE reckon::reckon)
  target_compile_options(toolkit_scan PRIVATE -w)
  target_link_libraries(gpu_benchmark PRIVATE toolkit_scan benchmark::benchmark CUDA::cublas
                                              CUDA::cusparse)
  target_include_directories(gpu_benchmark BEFORE PRIVATE ${RECKON_CCCL_INCLUDE_DIR})
  reckon_add_program(drift drift.cu)
  target_link_libraries(drift PRIVATE benchmark::benchmark)
  reckon_add_program(gpu_products product/gpu_products.cu)
  target_link_libraries(gpu_products PRIVATE reckon::matmul benchmark::benchmark CUDA::cublas CUDA::cusolver)
  reckon_add_program(gpu_functions elementary/gpu_functions.cu)
  target_link_libraries(gpu_functions PRIVATE benchmark::benchmark CUDA::curand)
  # The whole programs need reckon::strict's flags, but the other files' peers should not get them.
  set_source_files_properties(programs.cu drift.cu PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/examples
    COMPILE_OPTIONS $<TARGET_PROPERTY:reckon::strict,INTERFACE_COMPILE_OPTIONS>)
  # The peers' headers are not held to this project's warnings.
  set_property(TARGET gpu_benchmark gpu_products drift APPEND PROPERTY COMPILE_OPTIONS
               $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-shadow,-Wno-conversion>)
  foreach(call cudaMalloc cudaHostAlloc cudaMallocFromPoolAsync _Znwm)
    target_link_options(gpu_benchmark PRIVATE LINKER:--wrap=${call})
  endforeach()
endif()

add_custom_target(benchmarks DEPENDS cpu_benchmark cpu_functions cpu_products)
add_custom_target(gpu_benchmarks)
if(TARGET reckon::reckon)
  add_dependencies(gpu_benchmarks gpu_benchmark gpu_functions gpu_products drift)
endif()

if(MPI_FOUND)
  reckon_add_program(mpi_benchmark mpi.cu)
  target_link_libraries(mpi_benchmark PRIVATE MPI::MPI_CXX)
  add_dependencies(benchmarks mpi_benchmark)
endif()

# The loop's own MEX files are the examples'.
if(MEX_INCLUDE_DIR AND TARGET upload_gpu)
  reckon_add_mex(thrust_totals gpu mex/thrust_totals.cu)
  add_dependencies(gpu_benchmarks thrust_totals_gpu totals_gpu upload_gpu)
endif()
