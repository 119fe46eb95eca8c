// Accesses to a word of global memory, with the orderings of C++ atomics among a device's threads.
// CUDA 12 compiles for sm_52 unless it is told otherwise, and that has only fences.
#pragma once

#include <cuda_runtime.h>

namespace reckon::detail::on_gpu {

/// Returns the old value, as atomicInc does: the word becomes 0 if that was at least `highest`. It
/// acquires and releases.
__device__ inline unsigned increment_in_order(unsigned* word, unsigned highest) {
  unsigned old = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
               : "=r"(old)
               : "l"(word), "r"(highest)
               : "memory");
#else
  __threadfence();
  old = atomicInc(word, highest);
  __threadfence();
#endif
  return old;
}

__device__ inline unsigned load_acquire(const unsigned* word) {
  unsigned value = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
#else
  value = *static_cast<const volatile unsigned*>(word);
  __threadfence();
#endif
  return value;
}

__device__ inline void store_relaxed(unsigned* word, unsigned value) {
  *static_cast<volatile unsigned*>(word) = value;
}

__device__ inline void store_release(unsigned* word, unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
#else
  __threadfence();
  store_relaxed(word, value);
#endif
}

/// Asks for the sector at `address` in global memory, which a load will soon want.
__device__ inline void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

} // namespace reckon::detail::on_gpu
