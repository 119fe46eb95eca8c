#include "gpu_rows.cuh"

#include <cuda/version>

#include <exception>
#include <iostream>
#include <string>

int main(int count, char** arguments) try {
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) {
    return 1;
  }
  bench::record_card();
  benchmark::AddCustomContext("cuda", std::to_string(CUDART_VERSION));
  benchmark::AddCustomContext("cccl", std::to_string(CCCL_VERSION));

  // With no other small cudaMalloc block alive, the driver would map and unmap memory for every
  // thrust::reduce, and make it several times slower than it is in most programs.
  const reckon::device_vector<char> keeps_a_block_mapped(1, reckon::unpooled);

  bench::add_reductions();
  bench::add_statistics();
  bench::add_types();
  bench::add_lines();
  bench::add_ragged();
  bench::add_tensors();
  bench::add_sparse();
  bench::add_keys();
  bench::add_scans();
  bench::add_windows();
  bench::add_accumulators();
  bench::add_elementwise();
  bench::add_transfers();
  bench::add_programs();
  bench::sweep::add_whole();
  bench::sweep::add_lines();
  bench::sweep::add_series();
  bench::sweep::add_keys();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
