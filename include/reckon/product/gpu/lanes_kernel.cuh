// The direct product that needs no tensor cores: for thin factors, and for outputs of double.
//
// Each thread encloses a small tile of outputs in its registers, straight from global memory. An
// enclosure takes so many operations, or the factor is so thin, that shared memory would not help.
#pragma once

#include <reckon/product/gpu/slices.cuh>
#include <reckon/product/tuning.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

inline constexpr unsigned lanes_kernel_threads = 128;
inline constexpr unsigned rows_in_thread = 4;

/// How a warp spreads its lanes. Each count is a power of two, and their product is 32.
struct lane_spread {
  unsigned along; ///< the lanes that share the terms of the same outputs
  unsigned down;
  unsigned across;

  /// `warps` would fill the card.
  static lane_spread of(const product_shape& shape, unsigned columns_in_thread,
                        bool left_runs_along_lines, std::size_t warps) {
    const std::size_t rows = divide_up(shape.rows, rows_in_thread);
    const std::size_t columns = divide_up(shape.columns, columns_in_thread);
    // Lanes that read neighbouring rows must fill a sector of memory between them.
    const unsigned most_along = left_runs_along_lines || rows < 4 ? warp_size : columns > 1 ? 8 : 4;
    lane_spread spread{1, 1, 1};
    while (spread.along < most_along && spread.along * tuning::terms_in_lane < shape.inner &&
           (columns == 1 || shape.matrices * rows * columns * spread.along < warps * warp_size)) {
      spread.along *= 2;
    }
    while (spread.along * spread.down * spread.across < warp_size) {
      const bool widens =
          spread.across < columns && (2 * spread.across <= spread.down || spread.down >= rows);
      (widens ? spread.across : spread.down) *= 2;
    }
    return spread;
  }
};

template <class Product, unsigned Columns>
inline constexpr unsigned lanes_kernel_blocks = Columns == 1                                   ? 4
                                                : std::same_as<typename Product::term, double> ? 2
                                                                                               : 3;

/// Each warp takes one item at a time.
template <class Product, unsigned Columns>
__global__ void __launch_bounds__(lanes_kernel_threads, lanes_kernel_blocks<Product, Columns>)
    lanes_product_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                         const RECKON_DETAIL_GRID_CONSTANT product_items items,
                         lane_spread spread) {
  const crew team = items.join();
  const unsigned lane = threadIdx.x % warp_size;
  const team_shape sharing{spread.along, 1};
  const unsigned along = sharing.member_at(lane);
  const team_shape in_column{spread.down, 1};
  constexpr unsigned warps = lanes_kernel_threads / warp_size;

  for (std::size_t number = std::size_t{blockIdx.x} * warps + threadIdx.x / warp_size;
       number < items.count; number += std::size_t{gridDim.x} * warps) {
    const work_item item = items.at(product.shape, number);
    const output_tile tile{{item.first.matrix,
                            item.first.row + in_column.member_at(sharing.team_at(lane)),
                            item.first.column + in_column.team_at(sharing.team_at(lane))},
                           spread.down,
                           spread.across};
    output_bounds<Product> bounds[rows_in_thread][Columns];
    constexpr unsigned ahead = Columns == 1 && sizeof(typename Product::term) == 4 ? 8 : 4;
    on_gpu::enclose<ahead>(bounds, product, tile, {item.begin + along, item.end, spread.along});

    // The loop is rolled to keep the kernel small, so it shifts the columns through the first.
    unsigned missed = 0;
#pragma unroll 1
    for (unsigned j = 0; j < Columns; ++j) {
#pragma unroll
      for (unsigned i = 0; i < rows_in_thread; ++i) {
        merge_team(bounds[i][0], sharing);
        if (along == 0 && items.misses(product, item, tile.at(i, j), bounds[i][0])) {
          missed |= 1U << (j * rows_in_thread + i);
        }
#pragma unroll
        for (unsigned next = 1; next < Columns; ++next) {
          bounds[i][next - 1] = bounds[i][next];
        }
      }
    }
#pragma unroll 1
    for (unsigned j = 0; j < Columns; ++j, missed >>= rows_in_thread) {
      on_gpu::redo_any(product, {tile.at(0, j), spread.down, 0},
                       missed & ((1U << rows_in_thread) - 1), true);
    }
  }
  if (items.are_sliced()) {
    on_gpu::merge_slices(team, product, items);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
