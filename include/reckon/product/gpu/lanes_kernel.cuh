// The direct product that needs no tensor cores: for thin factors and for small matrices.
//
// Each thread encloses a small tile of outputs in its registers, straight from global memory. An
// enclosure takes so many operations, or the factor is so thin, that shared memory would not help.
#pragma once

#include <reckon/product/gpu/slices.cuh>
#include <reckon/product/tuning.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// A thread's outputs, how many terms of each it loads at once, and the blocks on a multiprocessor.
template <unsigned Rows, unsigned Columns, unsigned Ahead, unsigned Blocks>
struct thread_tiling {
  static constexpr unsigned rows = Rows;
  static constexpr unsigned columns = Columns;
  static constexpr unsigned ahead = Ahead;
  static constexpr unsigned blocks = Blocks;
};

template <class Term>
using one_output = thread_tiling<1, 1, 64 / sizeof(Term), 6>;
template <class Term>
using one_column = thread_tiling<4, 1, 32 / sizeof(Term), 4>;
template <class Term>
using several_outputs = thread_tiling<2, tuning::thin_lines, 4, std::same_as<Term, double> ? 3 : 4>;

/// How the lanes that take one item are spread. Each count is a power of two. A warp takes several
/// items if the matrices are too small for all its lanes.
struct lane_spread {
  unsigned along; ///< the lanes that share the terms of the same outputs
  unsigned down;
  unsigned across;

  [[nodiscard]] RECKON_HOST_DEVICE unsigned lanes() const { return along * down * across; }

  /// `threads` would fill the card.
  template <class Tiles>
  static lane_spread of(const product_shape& shape, bool left_runs_along_lines,
                        std::size_t threads) {
    const std::size_t rows = divide_up(shape.rows, Tiles::rows);
    const std::size_t columns = divide_up(shape.columns, Tiles::columns);
    // Lanes that read neighbouring rows must fill a sector of memory between them, unless the
    // matrix is small enough for the cache.
    const unsigned most_along = left_runs_along_lines || rows < 4 ? warp_size
                                : columns > 1                     ? 8
                                : Tiles::rows == 1                ? 16
                                                                  : 4;
    const bool reads_once = columns == 1 && left_runs_along_lines;
    lane_spread spread{1, 1, 1};
    while (spread.along < most_along && spread.along * tuning::terms_in_lane < shape.inner &&
           (reads_once || shape.matrices * rows * columns * spread.along < threads)) {
      spread.along *= 2;
    }
    while (spread.lanes() < warp_size && (spread.down < rows || spread.across < columns)) {
      const bool widens =
          spread.across < columns && (2 * spread.across <= spread.down || spread.down >= rows);
      (widens ? spread.across : spread.down) *= 2;
    }
    return spread;
  }
};

template <class Product, class Tiles>
__global__ void __launch_bounds__(product_threads, Tiles::blocks)
    lanes_product_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                         const RECKON_DETAIL_GRID_CONSTANT product_items items,
                         lane_spread spread) {
  const crew team = items.join();
  const team_shape sharing{spread.along, 1};
  const team_shape in_column{spread.down, 1};
  const team_shape in_item{spread.lanes(), 1};
  const unsigned lane = in_item.member_at(threadIdx.x);
  const unsigned along = sharing.member_at(lane);
  const unsigned in_block = in_item.team_at(product_threads);

  for (std::size_t first = std::size_t{blockIdx.x} * in_block; first < items.count;
       first += std::size_t{gridDim.x} * in_block) {
    const std::size_t number = first + in_item.team_at(threadIdx.x);
    const bool has_item = number < items.count;
    const work_item item = items.at(product.shape, has_item ? number : first);
    const output_tile tile{{item.first.matrix,
                            item.first.row + in_column.member_at(sharing.team_at(lane)),
                            item.first.column + in_column.team_at(sharing.team_at(lane))},
                           spread.down,
                           spread.across};
    output_bounds<Product> bounds[Tiles::rows][Tiles::columns];
    on_gpu::enclose<Tiles::ahead>(bounds, product, tile,
                                  {item.begin + along, has_item ? item.end : 0, spread.along});
    on_gpu::finish_tile(product, items, item, tile, bounds, sharing, has_item && along == 0);
  }
  if (items.are_sliced()) {
    on_gpu::merge_slices(team, product, items);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
