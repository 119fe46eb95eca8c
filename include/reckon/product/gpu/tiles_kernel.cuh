// The product of floats, or of shorter types, on the tensor cores for doubles. A product of two
// floats is exact in a double, so only the additions round. The kernel widens as it loads, and
// rounds and redoes its own outputs, so it takes one launch and no scratch.
#pragma once

#include <reckon/product/gpu/slices.cuh>
#include <reckon/product/gpu/staged_tile.cuh>
#include <reckon/product/gpu/tile_sums.cuh>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Each warp computes 32 x 32 outputs. If a block has `Side` x `Side` of those, with a side of 1,
/// its warps share the terms, and take each sum twice, rounded down and up. With a side of 2 they
/// take it once, and bound its error: see rounding_errors.
template <unsigned Side, unsigned Depth, unsigned Blocks>
struct tiling {
  static constexpr unsigned side = Side;
  static constexpr unsigned along = product_threads / warp_size / Side / Side;
  static constexpr unsigned lines = Side * warp_size; ///< of each factor
  static constexpr unsigned depth = Depth;
  static constexpr bool encloses = Side == 1;
  static constexpr unsigned blocks = Blocks; ///< on a multiprocessor
};

using small_tiles = tiling<1, 64, 2>;
using large_tiles = tiling<2, 32, 3>;

/// Sums on their way from the lanes that added them, eight rows at a time, to a lane for each
/// column.
template <class Sum>
using passing_sums = Sum[product_threads / warp_size][8][warp_size + 1];

/// A tile's additions are off by at most 2 to this power, times their mass.
template <class Tiles>
inline constexpr int error_exponent = std::countr_zero(Tiles::depth) - 53;

/// Stores a warp's outputs, and returns a lane's undecided rows.
template <class Product, class Tiles>
__device__ unsigned store_sums(const Product& product, const output_tile& tile,
                               const warp_sums<false>& sums, const rounding_errors& errors,
                               passing_sums<double>& passing) {
  using result = Product::result;
  const unsigned lane = threadIdx.x % warp_size;
  auto& passed = passing[threadIdx.x / warp_size];
  const product_shape& shape = product.shape;
  const auto rows = static_cast<unsigned>(
      tile.first.column < shape.columns
          ? smaller(shape.rows - smaller(tile.first.row, shape.rows), warp_size)
          : 0);
  const float row_norm = errors.norm(0, lane);
  const float column_norm = errors.norm(1, lane);
  const float later_tiles = __ull2float_ru(shape.inner / Tiles::depth);
  const output_cursor<Product> first(product, tile.first);

  unsigned missed = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    __syncwarp();
#pragma unroll
    for (unsigned j = 0; j < 8; ++j) {
      passed[lane / 4][lane % 4 * 8 + j] = sums.at(i, j);
    }
    __syncwarp();
    double own[8];
#pragma unroll
    for (unsigned g = 0; g < 8; ++g) {
      own[g] = passed[g][lane];
    }
    auto at = first;
    at.move(product, i, 0);
    if (product.has_addend) {
      auto from = at;
#pragma unroll
      for (unsigned g = 0; g < 8; ++g, from.move(product, 4, 0)) {
        own[g] = add_nearest(own[g], 4 * g + i < rows ? from.addend(product) : 0);
      }
    }
#pragma unroll
    for (unsigned g = 0; g < 8; ++g, at.move(product, 4, 0)) {
      const unsigned row = 4 * g + i;
      const float norms =
          fused_floats_up(__shfl_sync(~0U, row_norm, static_cast<int>(row)), column_norm, 0);
      const float starts = __shfl_sync(~0U, errors.starts, static_cast<int>(4 * g + lane / 8));
      const float mass = rounding_errors::mass(norms, starts, later_tiles);
      const auto value = rounded_within<result, error_exponent<Tiles>>(own[g], mass);
      missed |= is_undecided(value) ? 1U << row : 0;
      if (!is_undecided(value) && row < rows) {
        at.store(value);
      }
    }
  }
  return rows < warp_size ? missed & ((1U << rows) - 1) : missed;
}

/// Stores those of a lane's undecided rows whose terms are all zeros, and returns the others. The
/// norms cannot decide them, and sparse or triangular factors have many. An undecided sum is
/// finite, and so are its factors. Each lane reads one row for the whole warp, which must call
/// this.
template <class Product>
__device__ __noinline__ unsigned store_zeros(const Product& product, const output_tile& tile,
                                             unsigned missed) {
  const std::size_t inner = product.shape.inner;
  unsigned zeros = missed;
  unsigned have_plus = 0;
  // Dense lines end this in the first stretch, so it is short.
  for (std::size_t begin = 0, stretch = 4;
       begin < inner && __any_sync(~0U, static_cast<int>(zeros != 0)) != 0;
       begin += stretch, stretch = 64) {
    on_gpu::for_each_term<1, 1, 32>(product, {tile.at(threadIdx.x % warp_size), 0, 0},
                                    {begin, smaller(begin + stretch, inner), 1},
                                    [&zeros, &have_plus](const float (&a)[1], const float (&b)[1]) {
                                      const unsigned rows_of_zero =
                                          __ballot_sync(~0U, static_cast<int>(is_zero(a[0])));
                                      const unsigned rows_of_minus =
                                          __ballot_sync(~0U, static_cast<int>(has_sign(a[0])));
                                      zeros &= is_zero(b[0]) ? ~0U : rows_of_zero;
                                      have_plus |= has_sign(b[0]) ? rows_of_minus : ~rows_of_minus;
                                    });
  }
  for (; zeros != 0; zeros &= zeros - 1) {
    const unsigned row = lowest_lane(zeros);
    auto bounds = empty_totals<output_bounds<Product>>();
    member<0>(bounds).add(has_lane(have_plus, row) ? 0 : negative_zero());
    missed &= on_gpu::settles(product, tile.at(row), bounds) ? ~(1U << row) : ~0U;
  }
  return missed;
}

/// Merges the warps' enclosures and takes them as an item's. Returns a lane's undecided rows.
template <class Product, class Tiles>
__device__ unsigned merge_sums(const Product& product, const product_items& items,
                               const work_item& item, const output_tile& tile,
                               const warp_sums<true>& sums, passing_sums<enclosure<0>>& passed) {
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  unsigned missed = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
#pragma unroll
    for (unsigned j = 0; j < 8; ++j) {
      passed[warp][lane / 4][lane % 4 * 8 + j] = sums.at(i, j);
    }
    __syncthreads();
#pragma unroll
    for (unsigned half = 0; half < 8 / Tiles::along; ++half) {
      const unsigned g = 8 / Tiles::along * warp + half;
      output_bounds<Product> bounds;
      member<0>(bounds) = passed[0][g][lane];
#pragma unroll
      for (unsigned other = 1; other < Tiles::along; ++other) {
        member<0>(bounds).merge(passed[other][g][lane]);
      }
      missed |= items.misses(product, item, tile.at(4 * g + i), bounds) ? 1U << (4 * g + i) : 0;
    }
    __syncthreads();
  }
  return missed;
}

/// Each block takes one item, which must have at least one term.
template <class Product, class Tiles>
__global__ void __launch_bounds__(product_threads, Tiles::blocks)
    tiles_product_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                         const RECKON_DETAIL_GRID_CONSTANT product_items items, Tiles /*tag*/) {
  using factors = staged_factors<Product, Tiles::lines, Tiles::depth, product_threads>;
  using sums = warp_sums<Tiles::encloses>;
  constexpr unsigned pitch = factors::pitch;
  __shared__ union {
    typename factors::room elements;
    passing_sums<decltype(sums().at(0, 0))> passing;
  } shared;
  __shared__ work_item kept; // so that it takes no registers meanwhile

  const crew team = items.join();
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const unsigned first_row = warp / Tiles::along % Tiles::side * warp_size;
  const unsigned first_column = warp / Tiles::along / Tiles::side * warp_size;
  const product_shape& shape = product.shape;

  sums own;
  [[maybe_unused]] rounding_errors errors{};
  {
    const work_item item = items.at(shape, blockIdx.x);
    factors tiles(product, item.first, item.begin, item.end);
    if (threadIdx.x == 0) {
      kept = item;
    }
    while (tiles.has_more()) {
      auto& elements = shared.elements;
      tiles.store_next(product, elements);
      if constexpr (!Tiles::encloses) {
        errors.start_tile(own);
      }
      __syncthreads();
      const unsigned first = lane / 4 * 4 * pitch + lane % 4 + warp % Tiles::along * 4;
      const float* const rows = &elements[0][first + first_row * pitch];
      const float* const columns = &elements[1][first + first_column * pitch];
      const auto fragments_at = [rows, columns](unsigned l) {
        fragments x{};
#pragma unroll
        for (unsigned i = 0; i < 4; ++i) {
          x.left[i] = rows[i * pitch + l];
          x.right[i] = columns[i * pitch + l];
        }
        return x;
      };
      fragments next = fragments_at(0);
      // Unrolled further, this loop spills registers.
#pragma unroll 2
      for (unsigned l = 0; l < Tiles::depth; l += 4 * Tiles::along) {
        const fragments x = next;
        next = fragments_at((l + 4 * Tiles::along) % Tiles::depth);
        own.add(x);
        if constexpr (!Tiles::encloses) {
          errors.add(x);
        }
      }
      __syncthreads(); // every warp has finished with the tile
    }
  }

  const output_tile tile{
      {kept.first.matrix, kept.first.row + first_row, kept.first.column + first_column + lane},
      1,
      0};
  if constexpr (Tiles::encloses) {
    on_gpu::redo_any(
        product, tile,
        on_gpu::merge_sums<Product, Tiles>(product, items, kept, tile, own, shared.passing));
  } else {
    unsigned missed =
        on_gpu::store_sums<Product, Tiles>(product, tile, own, errors, shared.passing);
    if (lanes_in(__ballot_sync(~0U, static_cast<int>(missed != 0))) >=
        tuning::least_lanes_to_seek_zeros) {
      missed = on_gpu::store_zeros(product, tile, missed);
    }
    on_gpu::redo_any(product, tile, missed);
  }
  if (Tiles::encloses && items.are_sliced()) {
    on_gpu::merge_slices(team, product, items);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
