// Pass one of a sum or mean by key. Each block adds rows to the bins of one bucket at a time, in
// shared memory, and then adds those bins to the grid's.
#pragma once

#include <reckon/base/atomics.hpp>
#include <reckon/base/integers.hpp>
#include <reckon/base/tuning.hpp>
#include <reckon/exact/sum_window.hpp>
#include <reckon/gpu/kernels/elementwise.cuh>
#include <reckon/gpu/kernels/partition_kernels.cuh>
#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/input/keyed.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The window_totals of all the bins, as three arrays: the low halves of the sums, the high halves,
/// and the states. They start as zeros.
struct grid_bins {
  static constexpr std::size_t words_per_bin = 3;

  std::uint64_t* words;
  std::size_t count;
  std::size_t most_terms;
  keyed_status* status;

  template <real T>
  [[nodiscard]] __device__ sum_window<T> window() const {
    return {status->highest_level, most_terms};
  }

  __device__ void add(std::size_t bin, const window_total& total) const {
    constexpr std::uint64_t flags = (1U << bin_flag_bits) - 1;
    atomic_or(words[2 * count + bin], total.state & flags);
    if (total.count() != 0) {
      atomic_add(words[2 * count + bin], total.state & ~flags);
    }
    const auto low = static_cast<std::uint64_t>(total.sum);
    const bool carries = atomic_add(words[bin], low) + low < low;
    atomic_add(words[count + bin], static_cast<std::uint64_t>(total.sum >> 64) + (carries ? 1 : 0));
  }

  __device__ window_total operator[](std::size_t bin) const {
    return {static_cast<int128>(uint128{words[count + bin]} << 64 | words[bin]),
            words[2 * count + bin]};
  }
};

/// Finds the highest level, for rows that need no partition. It also zeroes the bins.
template <unsigned Threads, class Rows>
__global__ void __launch_bounds__(Threads) level_kernel(Rows rows, grid_bins bins) {
  constexpr std::size_t tile_rows = std::size_t{tuning::keys_in_flight} * Threads;
  for (std::size_t i = index_in_grid(); i < bins.count * grid_bins::words_per_bin;
       i += threads_in_grid()) {
    bins.words[i] = 0;
  }
  unsigned level = 0;
#pragma unroll 1
  for (std::size_t first = blockIdx.x * tile_rows; first < rows.size;
       first += gridDim.x * tile_rows) {
    level =
        row_tile<tuning::keys_in_flight, Threads, typename Rows::payload>(rows, first, rows.size)
            .highest_level(level);
  }
  publish_level(level, bins.status);
}

/// How the rows are divided into buckets of 2^shift bins.
struct bucket_list {
  const std::size_t* offsets; ///< null if there is one bucket, and the rows were not partitioned
  std::size_t count;
  unsigned shift;
};

/// Picture the buckets laid end to end, each followed by a gap that stands for the cost of clearing
/// and reading its bins. Each block takes an equal stretch of that path, which must be at most
/// sum_window::most_terms long. It needs shared memory for `stride` bins.
template <unsigned Threads, bool Counts, class Rows, class T = Rows::payload>
__global__ void __launch_bounds__(Threads, tuning::least_window_blocks)
    window_kernel(Rows rows, bucket_list buckets, grid_bins bins, unsigned stride) {
  extern __shared__ unsigned bin_words[];
  constexpr unsigned count = tuning::window_rows_in_flight;
  const sum_window<T> window = bins.window<T>();
  const std::size_t gap = stride;
  const auto position = [&](std::size_t bucket) {
    return (are_stored<Rows> ? buckets.offsets[bucket] : bucket * size_of(rows)) + bucket * gap;
  };
  const std::size_t share = divide_up(position(buckets.count) - gap, gridDim.x);
  const std::size_t low = blockIdx.x * share;
  std::size_t bucket = first_where(threadIdx.x % warp_size, buckets.count,
                                   [&](std::size_t each) { return position(each + 1) > low; });

  for (unsigned bin = threadIdx.x; bin < stride; bin += Threads) {
    sum_window<T>::clear(bin_words + bin, stride);
  }
  std::size_t bad = npos;
#pragma unroll 1
  for (; bucket < buckets.count && position(bucket) < low + share; ++bucket) {
    const std::size_t begin = larger(low, position(bucket)) - bucket * gap;
    const std::size_t end = smaller(low + share, position(bucket + 1) - gap) - bucket * gap;
    if (begin >= end) {
      continue;
    }
    const auto first_bin = static_cast<unsigned>(bucket << buckets.shift);
    __syncthreads(); // the bins must be clear
#pragma unroll 1
    for (std::size_t first = begin; first < end; first += std::size_t{count} * Threads) {
      const row_tile<count, Threads, T> tile(rows, first, end);
      if constexpr (!are_stored<Rows>) {
        bad = tile.first_bad(first, bad);
      }
#pragma unroll
      for (unsigned k = 0; k < count; ++k) {
        if (tile.terms[k].key < most_bins) {
          window.template add<Counts>(bin_words + (tile.terms[k].key - first_bin), stride,
                                      tile.terms[k].payload);
        }
      }
    }
    __syncthreads(); // and complete
    for (unsigned bin = threadIdx.x; bin < stride; bin += Threads) {
      const window_total total = sum_window<T>::total_of(bin_words + bin, stride);
      if (total.state != 0) {
        bins.add(std::size_t{first_bin} + bin, total);
        sum_window<T>::clear(bin_words + bin, stride);
      }
    }
  }
  bins.status->note_bad_row(bad);
}

template <real T, class Finisher>
__global__ void __launch_bounds__(tuning::loop_threads)
    finish_bins_kernel(grid_bins bins, Finisher finish) {
  const sum_window<T> window = bins.window<T>();
  for (std::size_t bin = index_in_grid(); bin < bins.count; bin += threads_in_grid()) {
    const window_total total = bins[bin];
    finish(bin,
           Finisher::needs_count ? total.count()
           : total.state != 0    ? 1
                                 : 0,
           window.enclose(total));
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
