// Steps that the threads of a block, or the blocks of a grid, take together.
#pragma once

#include <cuda_runtime.h>

#include <cstring>

namespace reckon::detail::on_gpu {

inline constexpr unsigned warp_size = 32;

/// Lane 0 gets the merge of the first `Lanes` lanes' states. The whole warp must call it.
template <unsigned Lanes, class State>
__device__ State merge_warp(State state) {
  static_assert(sizeof(State) % sizeof(unsigned) == 0);
#pragma unroll
  for (unsigned distance = Lanes / 2; distance > 0; distance /= 2) {
    unsigned words[sizeof(State) / sizeof(unsigned)];
    std::memcpy(words, &state, sizeof state);
#pragma unroll
    for (unsigned& word : words) {
      word = __shfl_down_sync(~0U, word, distance);
    }
    State other{};
    std::memcpy(&other, words, sizeof other);
    state.merge(other);
  }
  return state;
}

/// Thread 0 gets the merge of every thread's state. Two calls need a barrier between them.
///
/// cub::BlockReduce merges the warps' results one after another. A merge here is a long chain of
/// dependent additions, and a second tree takes about 0.5 us off a small sum of doubles.
template <unsigned Threads, class State>
__device__ State merge_block(State state) {
  constexpr unsigned warps = Threads / warp_size;
  __shared__ State of_warp[warps];

  state = merge_warp<warp_size>(state);
  if (threadIdx.x % warp_size == 0) {
    of_warp[threadIdx.x / warp_size] = state;
  }
  __syncthreads();
  return threadIdx.x < warp_size ? merge_warp<warps>(of_warp[threadIdx.x % warps]) : state;
}

/// True in the one block that arrives last, which then sees what thread 0 of each block wrote
/// before, and what the other threads wrote before a barrier. `*ticket` starts and ends as zero.
__device__ inline bool is_last_block(unsigned* ticket) {
  unsigned earlier = 0;
  if (threadIdx.x == 0) {
#if __CUDA_ARCH__ >= 700
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(ticket), "r"(gridDim.x - 1)
                 : "memory");
#else // CUDA 12 compiles for sm_52 unless it is told otherwise
    __threadfence();
    earlier = atomicInc(ticket, gridDim.x - 1);
    __threadfence();
#endif
  }
  return __syncthreads_or(static_cast<int>(threadIdx.x == 0 && earlier == gridDim.x - 1)) != 0;
}

} // namespace reckon::detail::on_gpu
