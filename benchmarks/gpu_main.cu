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
  cudaDeviceProp card{};
  bench::check(cudaGetDeviceProperties(&card, reckon::stream().device()));
  benchmark::AddCustomContext("gpu", card.name);
  benchmark::AddCustomContext("cuda", std::to_string(CUDART_VERSION));
  benchmark::AddCustomContext("cccl", std::to_string(CCCL_VERSION));

  bench::add_reductions();
  bench::add_elementwise();
  bench::add_transfers();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
