// Lets one launch take all the steps of a small call. Enqueuing a kernel takes the host longer than
// the GPU needs for 100,000 elements, so such a call is as slow as it has launches.
//
// A crew is the blocks of one launch, which meet between the steps. A cooperative launch could do
// that too, but it cannot start until the card has room for every block. A crew needs room for only
// one: a block that has waited a while for others that have not even started leaves, to make room
// for them, and those that stay share the later steps.
#pragma once

#include <reckon/base/tuning/gpu.hpp>
#include <reckon/gpu/kernels/collectives.cuh>
#include <reckon/gpu/kernels/launch.cuh>

#include <cuda_runtime.h>

#include <atomic>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// A block's number among those that share a step.
struct block_place {
  unsigned block;
  unsigned blocks;

  __device__ static block_place in_grid() { return {blockIdx.x, gridDim.x}; }
};

/// A crew's words in scratch memory. They start as zeros, and a kernel leaves them fit for the
/// next. The top bit of the first two is the turn, which each meeting flips.
struct meeting_point {
  alignas(32) unsigned attendance; ///< counts the blocks that have arrived, started and left
  alignas(32) unsigned notice;     ///< how many blocks go on; apart, because blocks poll it
  unsigned next_number;            ///< numbers the blocks again if any have left
};

class crew {
public:
  /// Each count in `attendance` has ten bits.
  static constexpr unsigned most_blocks = 1023;

  /// Every block must make its crew before its first step. The point may be null if it never meets.
  __device__ explicit crew(meeting_point* point) : point_(point), at_(block_place::in_grid()) {
    if (point != nullptr && at_.blocks > 1 && threadIdx.x == 0) {
      atomicAdd(&point->attendance, one_started);
    }
  }

  /// The first meeting may change this.
  [[nodiscard]] __device__ block_place place() const { return at_; }

  /// Ends a step. The whole block must call this, and must take no further step if it returns
  /// false. The last block to arrive calls lead() in all its threads, and thread 0's result says
  /// whether the crew goes on. lead() and the next step see all that the crew has written.
  template <class Lead>
  __device__ bool meet(const Lead& lead) {
    __shared__ block_place next;
    __syncthreads(); // thread 0's arrival must follow its block's writes
    const bool is_alone = at_.blocks == 1;
    const unsigned found = !is_alone && threadIdx.x == 0 ? arrive() : 0;
    const bool is_last =
        is_alone || __syncthreads_or(static_cast<int>(
                        threadIdx.x == 0 && count_in(found, one_arrived) == at_.blocks - 1)) != 0;
    bool goes_on = false;
    if (is_last) {
      goes_on = lead();
      __syncthreads(); // the notice must follow what lead() wrote
    }
    if (threadIdx.x == 0) {
      const unsigned staying = goes_on ? at_.blocks - count_in(found, one_left) : 0;
      const unsigned blocks = is_alone  ? staying
                              : is_last ? announce(found, staying)
                                        : await_notice(found);
      next = {blocks == at_.blocks || blocks == 0 ? at_.block
                                                  : atomicInc(&point_->next_number, blocks - 1),
              blocks};
    }
    __syncthreads(); // passes on what thread 0 has learnt
    at_ = next;
    has_met_ = true;
    return at_.blocks != 0;
  }

  __device__ bool meet() {
    return meet([] { return true; });
  }

private:
  static constexpr unsigned one_arrived = 1;
  static constexpr unsigned one_started = 1U << 10;
  static constexpr unsigned one_left = 1U << 20;
  static constexpr unsigned turn = 1U << 31;

  __device__ static unsigned count_in(unsigned attendance, unsigned one) {
    return attendance / one & most_blocks;
  }

  /// Returns the attendance before this block's arrival.
  [[nodiscard]] __device__ unsigned arrive() const {
    return increment_in_order(&point_->attendance, ~0U);
  }

  [[nodiscard]] __device__ unsigned announce(unsigned found, unsigned staying) const {
    const unsigned next_turn = ~found & turn;
    store_relaxed(&point_->attendance, next_turn);
    if (staying == 0) { // no block reads anything more
      store_relaxed(&point_->notice, next_turn);
    } else {
      store_release(&point_->notice, next_turn | staying);
    }
    return staying;
  }

  /// Returns how many blocks go on, or zero if this one does not.
  [[nodiscard]] __device__ unsigned await_notice(unsigned found) const {
    // Once a block has left, the card is known to be crowded.
    const long long patience = count_in(found, one_left) == 0 ? tuning::crew_patience_cycles : 0;
    bool may_leave = !has_met_ && count_in(found, one_started) != at_.blocks;
    for (const long long start = clock64();;) {
      if (const unsigned notice = load_acquire(&point_->notice); ((notice ^ found) & turn) != 0) {
        return notice & most_blocks;
      }
      if (may_leave && clock64() - start >= patience) {
        if (leaves(found)) {
          return 0;
        }
        may_leave = false;
      }
    }
  }

  /// A block leaves only while another has yet to start. So the last to arrive counts all that have
  /// left, and is never one of them.
  [[nodiscard]] __device__ bool leaves(unsigned found) const {
    for (unsigned now = found + one_arrived;
         ((now ^ found) & turn) == 0 && count_in(now, one_started) != at_.blocks;) {
      const unsigned before = atomicCAS(&point_->attendance, now, now + one_left);
      if (before == now) {
        return true;
      }
      now = before;
    }
    return false;
  }

  meeting_point* point_;
  block_place at_;
  bool has_met_ = false;
};

/// The blocks for a crew that has work for `wanted`. An idle card must have room for `in_wave`.
inline unsigned crew_blocks(std::size_t wanted, std::size_t in_wave) {
  return static_cast<unsigned>(clamped(wanted, 1, smaller(in_wave, crew::most_blocks)));
}

/// A crew's kernel must call this before it touches global memory. It returns once the kernels
/// ahead of it in the stream have ended, and their writes can be seen.
__device__ inline void await_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Returns the architecture of the PTX that the device's code for a kernel came from, such as 90.
template <auto Kernel>
unsigned ptx_version_of(call_name call, const gpu_place& where) {
  // The id of the context that was last asked about, above the version.
  static std::atomic<std::uint64_t> known{0};
  std::uint64_t found = known.load(std::memory_order_relaxed);
  if (found == 0 || found >> 32 != where.context_id) {
    const int version =
        attributes_of_kernel(call, reinterpret_cast<const void*>(Kernel), where).ptxVersion;
    found = std::uint64_t{where.context_id} << 32 | static_cast<unsigned>(version);
    known.store(found, std::memory_order_relaxed);
  }
  return static_cast<unsigned>(found);
}

/// Launches a kernel that calls await_earlier_kernels(). Its start can then overlap the end of the
/// kernel ahead of it, which saves 1 us. That needs code from PTX for compute_90 or later, since
/// older code does not wait. A graph gets an ordinary launch, and so ordinary edges.
template <auto Kernel, class... Arguments>
void launch_crew_kernel(call_name call, const gpu_place& where, unsigned blocks, unsigned threads,
                        const Arguments&... arguments) {
  const bool starts_early = ptx_version_of<Kernel>(call, where) >= 90 && !is_capturing(call, where);
  launch_kernel(call, where, Kernel, {blocks, threads, 0, starts_early}, arguments...);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
