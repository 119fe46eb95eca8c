// Where a kernel's threads keep their limbs in pass two.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/gpu/kernels/warp.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Every card gives a block 48 KiB of shared memory with no opt-in. A kernel may fill this much,
/// and needs the rest for small things.
inline constexpr std::size_t plain_shared_bytes = std::size_t{46} * 1024;

/// How many warps can keep this many limbs for each thread in shared memory.
template <unsigned Limbs>
inline constexpr auto warps_with_room =
    static_cast<unsigned>(plain_shared_bytes / (8 * larger(Limbs, 1)) / warp_size);

/// A thread's limbs. They are in shared memory, interleaved with those of the block's other
/// threads, so that a thread stays in its own banks whichever limb it adds to. If not even one
/// warp's would fit there, they are in this object, which is in the thread's local memory.
template <unsigned Limbs, unsigned Threads>
struct limb_room {
  static constexpr bool is_shared = warps_with_room<Limbs> > 0;
  static constexpr int stride = is_shared ? int{Threads} : 1;

  std::int64_t own[is_shared ? 1 : Limbs];

  __device__ std::int64_t* first() {
    if constexpr (Limbs == 0) {
      return nullptr;
    } else if constexpr (is_shared) {
      __shared__ std::int64_t all[Limbs * Threads];
      return &all[threadIdx.x];
    } else {
      return &own[0];
    }
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
