// Pass one of a sum or mean by key. Each block adds rows to the bins of one bucket at a time, in
// shared memory, and then adds those bins to the grid's.
#pragma once

#include <reckon/gpu/kernels/elementwise.cuh>
#include <reckon/keys/gpu/grid_bins.cuh>
#include <reckon/keys/gpu/row_tile.cuh>
#include <reckon/keys/tuning.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Returns the highest level of this thread's rows. The blocks stride over the tiles.
template <unsigned Threads, class Rows>
__device__ unsigned highest_level_of(const Rows& rows) {
  using tile = row_tile<tuning::keys_in_flight, Threads, typename Rows::payload>;
  unsigned level = 0;
#pragma unroll 1
  for (std::size_t first = blockIdx.x * tile::size; first < rows.size;
       first += gridDim.x * tile::size) {
    level = tile(rows, first, rows.size).highest_level(level);
  }
  return level;
}

/// Calls add(key, term) for those of rows [begin, end) that have good keys, and notes the first bad
/// key. The barriers at its ends follow clearing the block's bins, and precede reading them.
template <unsigned Threads, class Rows, class Add, class T = Rows::payload>
__device__ void add_rows(const Rows& rows, std::size_t begin, std::size_t end, keyed_status* status,
                         const Add& add) {
  using tile_type = row_tile<tuning::band_rows_in_flight, Threads, T>;
  __syncthreads();
  std::size_t bad = npos;
#pragma unroll 1
  for (std::size_t first = begin; first < end; first += tile_type::size) {
    const tile_type tile(rows, first, end);
    if constexpr (!are_stored<Rows>) {
      bad = tile.first_bad(first, bad);
    }
#pragma unroll
    for (unsigned k = 0; k < tuning::band_rows_in_flight; ++k) {
      if (tile.terms[k].key < most_bins) {
        add(tile.terms[k].key, tile.terms[k].payload);
      }
    }
  }
  status->first_bad.note(bad);
  __syncthreads();
}

/// The count that a finisher takes for a bin.
template <class Finisher>
__device__ std::size_t count_for(const band_total& total) {
  return Finisher::needs_count ? total.count() : total.state != 0 ? 1 : 0;
}

/// Finds the highest level, for rows that need no partition. It also zeroes the bins.
template <unsigned Threads, class Rows>
__global__ void __launch_bounds__(Threads) level_kernel(Rows rows, grid_bins bins) {
  for (std::size_t i = index_in_grid(); i < bins.count * grid_bins::words_per_bin;
       i += threads_in_grid()) {
    bins.words[i] = 0;
  }
  publish_level(highest_level_of<Threads>(rows), bins.status);
}

/// How the rows are divided into buckets of 2^shift bins.
struct bucket_list {
  const std::size_t* offsets; ///< null if there is one bucket, and the rows were not partitioned
  std::size_t count;
  unsigned shift;
};

/// Picture the buckets laid end to end, each followed by a gap that stands for the cost of clearing
/// and reading its bins. Each block takes an equal leg of that path, which must be at most
/// band_bin::most_terms long. It needs shared memory for `bucket_bins` bins.
template <unsigned Threads, bool Counts, class Rows, class T = Rows::payload>
__global__ void __launch_bounds__(Threads, 1)
    band_kernel(Rows rows, bucket_list buckets, grid_bins bins, unsigned bucket_bins) {
  extern __shared__ band_bin own_bins[];
  const sum_band<T> band = bins.band<T>();
  const std::size_t gap = bucket_bins;
  const auto position = [&](std::size_t bucket) {
    return (are_stored<Rows> ? buckets.offsets[bucket] : bucket * size_of(rows)) + bucket * gap;
  };
  const std::size_t share = divide_up(position(buckets.count) - gap, gridDim.x);
  const std::size_t low = blockIdx.x * share;
  std::size_t bucket = first_where(threadIdx.x % warp_size, buckets.count,
                                   [&](std::size_t each) { return position(each + 1) > low; });

  for (unsigned bin = threadIdx.x; bin < bucket_bins; bin += Threads) {
    own_bins[bin] = band_bin::empty();
  }
#pragma unroll 1
  for (; bucket < buckets.count && position(bucket) < low + share; ++bucket) {
    const std::size_t begin = larger(low, position(bucket)) - bucket * gap;
    const std::size_t end = smaller(low + share, position(bucket + 1) - gap) - bucket * gap;
    if (begin >= end) {
      continue;
    }
    const auto first_bin = static_cast<unsigned>(bucket << buckets.shift);
    add_rows<Threads>(rows, begin, end, bins.status, [&band, first_bin](unsigned key, T x) {
      band.template add<Counts>(own_bins[key - first_bin], x);
    });
    for (unsigned bin = threadIdx.x; bin < bucket_bins; bin += Threads) {
      const band_total total = own_bins[bin].total();
      if (total.state != 0) {
        bins.add(std::size_t{first_bin} + bin, total, band.digits());
        own_bins[bin] = band_bin::empty();
      }
    }
  }
}

template <real T, class Finisher>
__global__ void __launch_bounds__(tuning::loop_threads)
    finish_bins_kernel(grid_bins bins, Finisher finish) {
  const sum_band<T> band = bins.band<T>();
  for (std::size_t bin = index_in_grid(); bin < bins.count; bin += threads_in_grid()) {
    const band_total total = bins.total_of(bin, band.digits());
    finish(bin, count_for<Finisher>(total), band.enclose(total));
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
