// The kernel for pass two of scans and windows. For a small input it takes the earlier steps as
// well, so that the call has one launch. Its blocks are a crew, and meet after each step.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/gpu/kernels/elementwise.cuh>
#include <reckon/series/gpu/walk_loop.cuh>
#include <reckon/series/pass.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// How a crew takes a pass. A block needs `warps` and `shared_bytes`, and blocks_for(pass) blocks
/// have work. take() returns false if the block has left the crew.
template <class Pass>
struct crew_pass;

template <>
struct crew_pass<no_pass> {
  static constexpr unsigned warps = 1;
  static constexpr std::size_t shared_bytes = 1;
};

/// The longest strips that leave a whole block of warps room for a Walker, or else the shortest.
template <class Walker, unsigned Most = warp_size>
consteval unsigned crew_strip() {
  if constexpr (Most == tuning::least_in_strip ||
                sizeof(warp_room<Walker, Most>) * (tuning::crew_threads / warp_size) <=
                    plain_shared_bytes) {
    return Most;
  } else {
    return crew_strip<Walker, Most / 2>();
  }
}

template <class Walker, class Totaller>
struct crew_pass<walk_pass<Walker, Totaller>> {
  using pass = walk_pass<Walker, Totaller>;
  template <class Each>
  using room =
      warp_room<Each, Walker::reads_oldest ? crew_strip<Walker>() : tuning::least_in_strip>;
  static constexpr std::size_t warp_bytes = larger(sizeof(room<Walker>), sizeof(room<Totaller>));
  static constexpr auto warps = static_cast<unsigned>(
      clamped(plain_shared_bytes / warp_bytes, 1, tuning::crew_threads / warp_size));
  static constexpr std::size_t shared_bytes = warps * warp_bytes;

  static std::size_t blocks_for(const pass& one) {
    return divide_up(one.args.stretches.count(), warps * warp_size);
  }

  template <class Series>
  __device__ static bool take(crew& team, const Series& input, const pass& one, std::byte* shared) {
    const bool stays =
        one.for_each_level([&]<class Each>(std::type_identity<Each>, const Each::args_type& level) {
          walk<Each>(team.place(), input, level, shared);
          return team.meet();
        });
    if (stays) {
      walk<Walker>(team.place(), input, one.args, shared);
    }
    return stays;
  }

private:
  template <class Each, class Series>
  __device__ static void walk(block_place at, const Series& input, const Each::args_type& args,
                              std::byte* shared) {
    static_assert(sizeof(room<Each>) <= warp_bytes);
    if (const unsigned warp = threadIdx.x / warp_size; warp < warps) {
      on_gpu::walk_stretches(input, args, reinterpret_cast<room<Each>*>(shared)[warp],
                             at.block * warps + warp, at.blocks * warps);
    }
  }
};

/// A call's memory that starts as zeros. If it is borrowed, the kernel must leave it so.
struct crew_memory {
  meeting_point* meeting;
  call_status* status;   ///< which the other zeros follow
  call_status* report;   ///< gets the status; null if the memory is not borrowed
  unsigned before_marks; ///< in bytes, as is `size`
  unsigned size;

  /// `found` is the status as this thread has read it.
  __device__ void restore(block_place at, const call_status& found, bool has_marks) const {
    if (report == nullptr) {
      return;
    }
    const unsigned first = at.block * blockDim.x + threadIdx.x;
    if (first == 0) {
      *report = found;
      *status = {};
    }
#pragma unroll 1
    for (auto i = static_cast<unsigned>(sizeof(call_status) / sizeof(uint4)) + first;
         i < (has_marks ? size : before_marks) / sizeof(uint4); i += at.blocks * blockDim.x) {
      reinterpret_cast<uint4*>(status)[i] = {};
    }
  }
};
static_assert(sizeof(call_status) % sizeof(uint4) == 0);

/// Takes the steps before pass two. Returns whether this block goes on to that.
template <class Series, class First>
__device__ bool take_pass_one(crew& team, const Series& input, const First& first,
                              const crew_memory& memory, std::byte* shared) {
  if (const series_shape& shape = first.args.shape; shape.offsets.count != 0) {
    for (std::size_t i = index_in_grid(); i < shape.offsets.count; i += threads_in_grid()) {
      check_offsets{shape, memory.status}(i);
    }
    if (!team.meet()) {
      return false;
    }
  }
  return crew_pass<First>::take(team, input, first, shared) && team.meet([&memory] {
    const call_status found = *memory.status;
    if (found.any_undecided == 0) {
      memory.restore({0, 1}, found, false);
    }
    return found.any_undecided != 0;
  });
}

template <class First, class Second>
inline constexpr std::size_t crew_shared_bytes =
    larger(crew_pass<First>::shared_bytes, crew_pass<Second>::shared_bytes);

template <class Series, class First, class Second, unsigned Blocks = tuning::least_crew_blocks>
__global__ void __launch_bounds__(tuning::crew_threads, Blocks)
    series_crew_kernel(Series input, First first, Second second, crew_memory memory,
                       bool takes_pass_one) {
  __shared__ __align__(32) std::byte shared[crew_shared_bytes<First, Second>];
  await_earlier_kernels();
  if (!takes_pass_one && memory.status->any_undecided == 0) {
    memory.restore(block_place::in_grid(), *memory.status, false);
    return;
  }
  crew team(memory.meeting);
  if (takes_pass_one && !on_gpu::take_pass_one(team, input, first, memory, &shared[0])) {
    return;
  }
  if constexpr (!std::same_as<Second, no_pass>) {
    if (crew_pass<Second>::take(team, input, second, &shared[0])) {
      team.meet([&memory] {
        memory.restore({0, 1}, *memory.status, true);
        return false;
      });
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
