#include "allocations.hpp"

#include <cuda_runtime_api.h>

#include <utility>

namespace {

thread_local bench::allocations so_far;

void note(std::size_t device_bytes, std::size_t pinned_bytes) {
  ++so_far.calls;
  so_far.device_bytes += device_bytes;
  so_far.pinned_bytes += pinned_bytes;
}

} // namespace

bench::allocations bench::take_allocations() { return std::exchange(so_far, {}); }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {

cudaError_t __real_cudaMalloc(void**, std::size_t);
cudaError_t __real_cudaHostAlloc(void**, std::size_t, unsigned);
cudaError_t __real_cudaMallocFromPoolAsync(void**, std::size_t, cudaMemPool_t, cudaStream_t);
void* __real__Znwm(std::size_t);

cudaError_t __wrap_cudaMalloc(void** address, std::size_t bytes) {
  note(bytes, 0);
  return __real_cudaMalloc(address, bytes);
}

cudaError_t __wrap_cudaHostAlloc(void** address, std::size_t bytes, unsigned flags) {
  note(0, bytes);
  return __real_cudaHostAlloc(address, bytes, flags);
}

cudaError_t __wrap_cudaMallocFromPoolAsync(void** address, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  note(bytes, 0);
  return __real_cudaMallocFromPoolAsync(address, bytes, pool, stream);
}

void* __wrap__Znwm(std::size_t bytes) { // operator new
  note(0, 0);
  return __real__Znwm(bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
