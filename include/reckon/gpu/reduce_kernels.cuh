// The two kernels that every reduction runs on. Each takes any number of blocks up to its limit.
#pragma once

#include <reckon/detail/source.hpp>
#include <reckon/exact/enclosure.hpp>
#include <reckon/exact/limb_column.hpp>
#include <reckon/exact/long_accumulator.hpp>
#include <reckon/gpu/collectives.cuh>
#include <reckon/gpu/device_state.hpp>
#include <reckon/gpu/mailbox.cuh>
#include <reckon/gpu/tiles.hpp>
#include <reckon/reduction/reduction.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The same layout for every reduction, since they take turns with one buffer.
struct scratch {
  static constexpr std::size_t most_limbs = 254;

  // Zero between kernels.
  unsigned ticket;
  unsigned seen;
  unsigned long long limbs[most_limbs];

  std::uint64_t decided; ///< what pass one tells a pass two that was enqueued behind it
  std::byte partials[scratch_bytes - 2048];
};
static_assert(sizeof(scratch) == scratch_bytes);

/// The result goes to the host if there is a mailbox, else to `value` on the device.
template <class T>
struct destination {
  mailbox<T>* host;
  T* value;

  __device__ void deliver(const verdict<T>& answer) const {
    if (host != nullptr) {
      host->post(answer);
    } else if (answer.decided) {
      *value = answer.value;
    }
  }
};

template <reduction R>
struct estimate_pass : tiling<typename R::element, 512, 4> {
  static constexpr std::size_t most_blocks =
      sizeof(scratch::partials) / (sizeof(typename R::estimate));
};

/// A block takes at most the 48 KiB of shared memory that every card gives without being asked.
template <class Format>
inline constexpr unsigned threads_with_columns =
    std::min(256U, 46U * 1024 / (8 * Format::limb_count) / warp_size * warp_size);

/// Shared memory leaves room for few threads, so each keeps more loads in flight.
template <reduction R>
struct exact_pass : tiling<typename R::element, threads_with_columns<typename R::format>, 8> {
  /// Each adds less than 2^52 + 2^9 to a limb, which must stay below 2^63 with a carry added.
  static constexpr std::size_t most_blocks = 2000;
  static_assert(R::format::limb_count <= scratch::most_limbs);
};

template <class Total>
concept needs_room = requires(Total total) { total.reserve(1); };

template <reduction R, class Total>
struct adder {
  Total total;

  __device__ void reserve(int terms) {
    if constexpr (needs_room<Total>) {
      total.reserve(terms);
    }
  }

  __device__ void add(R::element x) { R::add(total, x); }
};

__device__ inline thread_position this_thread() { return {threadIdx.x, blockIdx.x, gridDim.x}; }

template <reduction R>
__global__ void __launch_bounds__(estimate_pass<R>::threads)
    estimate_kernel(array_source<typename R::element> source,
                    typename estimate_pass<R>::layout shape, scratch* common,
                    destination<typename R::result> out) {
  using pass = estimate_pass<R>;
  using estimate = R::estimate;

  // Each thread encloses its elements; then thread 0 holds the block's.
  adder<R, estimate> mine{estimate::empty()};
  pass::visit(source, shape, this_thread(), mine);
  estimate total = merge_block<pass::threads>(mine.total);

  // The last block to finish merges them all, so its thread 0 holds the whole array's.
  if (gridDim.x > 1) {
    auto* partials = reinterpret_cast<estimate*>(common->partials);
    if (threadIdx.x == 0) {
      partials[blockIdx.x] = total;
    }
    if (!is_last_block(&common->ticket)) {
      return;
    }
    total = estimate::empty();
    for (unsigned block = threadIdx.x; block < gridDim.x; block += pass::threads) {
      total.merge(partials[block]);
    }
    total = merge_block<pass::threads>(total);
  }

  if (threadIdx.x == 0) {
    const auto answer = R::decide(total);
    if (out.host == nullptr) {
      common->decided = answer.decided ? 1 : 0;
    }
    out.deliver(answer);
  }
}

/// Adds the block's columns, which are freshly carried, to the grid's limbs.
template <class Format, unsigned Threads>
__device__ void add_columns(const std::int64_t (&columns)[Format::limb_count][Threads],
                            unsigned long long* limbs) {
  const auto add_to = [&](unsigned i, std::int64_t amount) {
    if (amount != 0) {
      atomicAdd(&limbs[i], static_cast<unsigned long long>(amount));
    }
  };
  for (unsigned i = threadIdx.x; i < Format::limb_count; i += Threads) {
    std::int64_t sum = 0;
    for (unsigned column = 0; column < Threads; ++column) {
      sum += columns[i][(column + i) % Threads]; // rotated, so that a warp spreads over the banks
    }
    // Passing on this one carry keeps what a block adds to about one digit.
    if (i + 1 < Format::limb_count) {
      add_to(i + 1, carry_of<Format>(sum));
      sum = digit_of<Format>(sum);
    }
    add_to(i, sum);
  }
}

template <reduction R>
__global__ void __launch_bounds__(exact_pass<R>::threads)
    exact_kernel(array_source<typename R::element> source, typename exact_pass<R>::layout shape,
                 scratch* common, destination<typename R::result> out, bool unless_decided) {
  using pass = exact_pass<R>;
  using format = R::format;
  if (unless_decided && common->decided != 0) {
    return;
  }

  // Each thread adds its elements to a column of its own, which keeps to its own banks.
  __shared__ std::int64_t columns[format::limb_count][pass::threads];
  for (auto& row : columns) {
    row[threadIdx.x] = 0;
  }
  using column = limb_column<format, pass::threads>;
  adder<R, column> mine{column(&columns[0][threadIdx.x])};
  pass::visit(source, shape, this_thread(), mine);
  mine.total.carry();

  // The block adds them to the grid's total. Integer additions commute, so order does not matter.
  unsigned seen = mine.total.seen();
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    seen |= __shfl_down_sync(~0U, seen, distance);
  }
  if (threadIdx.x % warp_size == 0) {
    atomicOr(&common->seen, seen);
  }
  __syncthreads();
  add_columns<format>(columns, common->limbs);
  __syncthreads();
  if (!is_last_block(&common->ticket)) {
    return;
  }

  // The last block takes the total, leaving zeros, and its thread 0 rounds it.
  __shared__ long_accumulator<format> total;
  for (unsigned i = threadIdx.x; i < format::limb_count; i += pass::threads) {
    total.limbs[i] = static_cast<std::int64_t>(atomicExch(&common->limbs[i], 0));
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    total.seen = atomicExch(&common->seen, 0);
    __threadfence(); // the host may lend the scratch to another stream once it has the result
    out.deliver({R::finish(total), true});
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
