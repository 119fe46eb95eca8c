// Groups a few rows by key with one block, so that the whole grouping is one launch.
#pragma once

#include <reckon/keys/gpu/partition_kernels.cuh>

#include <cuda_runtime.h>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Replaces each of `bins` counts with the sum of those before it, and copies those starts and the
/// total to `offsets`. Each warp takes one stretch. The whole block must call it.
template <unsigned Threads>
__device__ void find_starts_in_block(unsigned* counts, unsigned bins, std::size_t* offsets) {
  constexpr unsigned warps = Threads / warp_size;
  __shared__ unsigned of_warp[warps];
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned each = (bins / Threads + 1) * warp_size;
  const unsigned begin = threadIdx.x / warp_size * each + lane;
  unsigned start = 0;
  for (unsigned bin = begin; bin < begin + each && bin < bins; bin += warp_size) {
    start += counts[bin];
  }
  start = running_total(start);
  if (lane == warp_size - 1) {
    of_warp[threadIdx.x / warp_size] = start;
  }
  __syncthreads();
  start = __shfl_sync(~0U, running_total(lane < threadIdx.x / warp_size ? of_warp[lane] : 0),
                      warp_size - 1);
  for (unsigned bin = begin; bin < begin + each; bin += warp_size) {
    const unsigned size = bin < bins ? counts[bin] : 0;
    const unsigned after = start + running_total(size);
    if (bin <= bins) {
      offsets[bin] = counts[bin] = after - size;
    }
    start = __shfl_sync(~0U, after, warp_size - 1);
  }
}

/// `Rows` is some settled_rows. This zeroes the status before it notes a bad key there.
template <unsigned Threads, class Rows>
__global__ void __launch_bounds__(Threads, 1)
    block_grouping_kernel(Rows rows, typename Rows::payload* payloads, std::size_t* offsets,
                          keyed_status* status) {
  using tile_type = row_tile<tuning::band_rows_in_flight, Threads, typename Rows::payload>;
  __shared__ unsigned counts[tuning::most_bins_for_one_block + 1];
  const auto bins = static_cast<unsigned>(rows.rows.bins);
  for (unsigned bin = threadIdx.x; bin < bins; bin += Threads) {
    counts[bin] = 0;
  }
  if (threadIdx.x == 0) {
    std::memset(static_cast<void*>(status), 0, sizeof *status);
  }
  __syncthreads();
  std::size_t bad = npos;
#pragma unroll 1
  for (std::size_t first = 0; first < rows.size; first += tile_type::size) {
    const tile_type tile(rows.rows, first, rows.size);
    bad = tile.first_bad(first, bad);
#pragma unroll
    for (unsigned k = 0; k < tuning::band_rows_in_flight; ++k) {
      if (const std::size_t row = first + threadIdx.x + std::size_t{k} * Threads; row < rows.size) {
        rows.keep(row, tile.terms[k]);
      }
      if (tile.terms[k].key < most_bins) {
        atomic_add(counts[tile.terms[k].key], 1U);
      }
    }
  }
  status->first_bad.note(bad);
  __syncthreads(); // the counts are complete
  find_starts_in_block<Threads>(&counts[0], bins, offsets);
  __syncthreads(); // and are now the bins' cursors
#pragma unroll 1
  for (std::size_t first = 0; first < rows.size; first += tile_type::size) {
    const tile_type tile(rows, first, rows.size);
#pragma unroll
    for (unsigned k = 0; k < tuning::band_rows_in_flight; ++k) {
      if (tile.terms[k].key < most_bins) {
        payloads[atomic_add(counts[tile.terms[k].key], 1U)] = tile.terms[k].payload;
      }
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
