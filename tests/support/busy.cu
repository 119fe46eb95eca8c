#include "busy.hpp"

#include <cuda_runtime.h>

#include <cstdint>
#include <stdexcept>

namespace testing {

namespace {

enum flag : std::uint8_t { open, gave_up };

__global__ void hold(volatile int* flags, int milliseconds) {
  for (int i = 0; i < 10 * milliseconds; ++i) {
    if (flags != nullptr && flags[open] != 0) {
      return;
    }
    const long long start = clock64();
    while (clock64() - start < 200'000) {
    }
  }
  if (flags != nullptr) {
    flags[gave_up] = 1;
  }
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

} // namespace

void keep_busy(const reckon::basic_stream<reckon::gpu>& stream) {
  hold<<<1, 1, 0, stream.native()>>>(nullptr, 30);
  check(cudaGetLastError());
}

gate::gate(const reckon::basic_stream<reckon::gpu>& stream) : stream_(stream) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, 2 * sizeof(int), cudaHostAllocMapped));
  flags_ = static_cast<volatile int*>(memory);
  flags_[open] = 0;
  flags_[gave_up] = 0;
  hold<<<1, 1, 0, stream.native()>>>(flags_, 5000);
  check(cudaGetLastError());
}

gate::~gate() {
  flags_[open] = 1;
  cudaStreamSynchronize(stream_.native());
  cudaFreeHost(const_cast<int*>(flags_));
}

bool gate::still_closed() const { return flags_[gave_up] == 0; }

} // namespace testing
