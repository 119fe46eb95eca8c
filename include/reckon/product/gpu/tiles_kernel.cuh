// The product of floats, or of shorter types, on the tensor cores for doubles. A product of two
// floats is exact in a double, so only the additions round. The kernel widens as it loads, and
// rounds and redoes its own outputs, so it takes one launch and no scratch.
#pragma once

#include <reckon/product/gpu/mma.cuh>
#include <reckon/product/gpu/slices.cuh>
#include <reckon/product/gpu/staged_tile.cuh>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Each warp computes 32 x 32 outputs. `Along` warps share the terms of the same ones.
///
/// If `Encloses`, each sum is taken twice, rounded down and up. Otherwise it is taken once, and its
/// error is bounded by the norms of its lines. That is too loose for long lines, which are the ones
/// that are sliced.
template <unsigned Down, unsigned Across, unsigned Along, unsigned Depth, bool Encloses,
          unsigned Blocks>
struct tiling {
  static constexpr unsigned down = Down;
  static constexpr unsigned across = Across;
  static constexpr unsigned along = Along;
  static constexpr unsigned warps = Down * Across * Along;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned rows = Down * warp_size;
  static constexpr unsigned columns = Across * warp_size;
  static constexpr unsigned depth = Depth;
  static constexpr bool encloses = Encloses;
  static constexpr unsigned blocks = Blocks; ///< on a multiprocessor
  static_assert(Encloses || (Along == 1 && rows + columns <= threads));
};

using small_tiles = tiling<1, 1, 4, 64, true, 2>;
using medium_tiles = tiling<2, 2, 1, 32, false, 3>;
using large_tiles = tiling<4, 2, 1, 32, false, 2>;

/// A warp's sums. Lane 4 g + t has rows 4 g to 4 g + 3, and columns 8 t to 8 t + 7. With that order
/// of lines, its loads from a staged_tile meet no bank conflict.
template <bool Encloses>
struct warp_sums {
  double all[Encloses ? 2 : 1][2][4][4];

  /// Sums start at -0, and so stay -0 only if every term is.
  __device__ warp_sums() {
#pragma unroll
    for (unsigned i = 0; i < sizeof all / sizeof(double); ++i) {
      all[i / 32][i / 16 % 2][i / 4 % 4][i % 4] = negative_zero();
    }
  }

  /// Adds four terms. The pointers are to the lane's element of its first line.
  template <unsigned Pitch>
  __device__ void add(const float* left, const float* right) {
    double a[4];
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      a[i] = widen(left[i * Pitch]);
    }
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) {
      const double b = widen(right[j * Pitch]);
#pragma unroll
      for (unsigned i = 0; i < 2; ++i) {
        if constexpr (Encloses) {
          multiply_fragments<rounding::down>(all[0][i][j], a[2 * i], a[2 * i + 1], b);
          multiply_fragments<rounding::up>(all[1][i][j], a[2 * i], a[2 * i + 1], b);
        } else {
          multiply_fragments<rounding::nearest>(all[0][i][j], a[2 * i], a[2 * i + 1], b);
        }
      }
    }
  }

  /// Returns the lane's sum for its row i and its column j.
  [[nodiscard]] __device__ auto at(unsigned i, unsigned j) const {
    const auto in = [i, j](const double (&sums)[2][4][4]) {
      return sums[i / 2][j % 4][i % 2 * 2 + j / 4];
    };
    if constexpr (Encloses) {
      return enclosure<0>{in(all[0]), in(all[1])};
    } else {
      return in(all[0]);
    }
  }
};

/// Each block takes one item. `norm_error` is the error for each unit of the norms' product.
template <class Product, class Tiles>
__global__ void __launch_bounds__(Tiles::threads, Tiles::blocks)
    tiles_product_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                         const RECKON_DETAIL_GRID_CONSTANT product_items items, double norm_error) {
  using left_tile = staged_tile<decltype(Product::left), Tiles::rows, Tiles::depth, Tiles::threads>;
  using right_tile =
      staged_tile<decltype(Product::right), Tiles::columns, Tiles::depth, Tiles::threads>;
  using sums = warp_sums<Tiles::encloses>;
  constexpr unsigned pitch = left_tile::pitch;
  constexpr unsigned lines = Tiles::rows + Tiles::columns;
  __shared__ float elements[lines * pitch];
  __shared__ double norms[lines];
  __shared__ decltype(sums().at(0, 0)) passed[Tiles::warps][8][warp_size + 1];

  const crew team = items.join();
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const unsigned along = warp % Tiles::along;
  const unsigned first_row = warp / Tiles::along % Tiles::down * warp_size;
  const unsigned first_column = warp / Tiles::along / Tiles::down * warp_size;
  const product_shape& shape = product.shape;

  for (std::size_t number = blockIdx.x; number < items.count; number += gridDim.x) {
    sums own;
    {
      const work_item item = items.at(shape, number);
      const auto& [matrix, row, column] = item.first;
      left_tile left(product.left, matrix, row, shape.rows - row, item.begin);
      right_tile right(product.right, matrix, column, shape.columns - column, item.begin);
      std::size_t length = item.end - item.begin;
      const auto load = [&] { // a term of padding is -0, which changes no sum
        left.load(product.left, length, from_bits<float>(ieee<float>::sign_bit));
        right.load(product.right, length, 0);
      };
      double squares = 0;
      for (load(); length > 0;) {
        __syncthreads(); // every warp has finished with the last tile
        left.store(&elements[0]);
        right.store(&elements[Tiles::rows * pitch]);
        __syncthreads();
        length -= smaller(length, Tiles::depth);
        if (length > 0) {
          load();
        }
        const float* const first = &elements[lane / 4 * 4 * pitch + lane % 4 + 4 * along];
#pragma unroll
        for (unsigned l = 0; l < Tiles::depth; l += 4 * Tiles::along) {
          own.template add<pitch>(first + first_row * pitch + l,
                                  first + (Tiles::rows + first_column) * pitch + l);
          if constexpr (!Tiles::encloses) { // a branch for the spare threads would cost more
#pragma unroll
            for (unsigned i = l; i < l + 4; ++i) {
              const double x = widen(elements[threadIdx.x % lines * pitch + i]);
              squares = __fma_ru(x, x, squares);
            }
          }
        }
      }
      if (!Tiles::encloses && threadIdx.x < lines) {
        norms[threadIdx.x] = __dsqrt_ru(squares);
      }
    }

    // The sums pass through shared memory, eight rows at a time, so that each lane gets a column.
    const work_item item = items.at(shape, number);
    const output_tile tile{
        {item.first.matrix, item.first.row + first_row, item.first.column + first_column + lane},
        1,
        0};
    unsigned missed = 0;
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      const auto barrier = [] { Tiles::along > 1 ? __syncthreads() : __syncwarp(); };
      i == 0 ? __syncthreads() : barrier();
#pragma unroll
      for (unsigned j = 0; j < 8; ++j) {
        passed[warp][lane / 4][lane % 4 * 8 + j] = own.at(i, j);
      }
      barrier();
      constexpr unsigned share = 8 / Tiles::along;
#pragma unroll 2
      for (unsigned g = along * share; g < (along + 1) * share; ++g) {
        const unsigned row = 4 * g + i;
        output_bounds<Product> bounds;
        if constexpr (Tiles::encloses) {
          member<0>(bounds) = passed[warp - along][g][lane];
#pragma unroll
          for (unsigned other = 1; other < Tiles::along; ++other) {
            member<0>(bounds).merge(passed[warp - along + other][g][lane]);
          }
        } else {
          const double error =
              multiply_nearest(norm_error, norms[Tiles::rows + first_column + lane]);
          const auto [down, up] =
              around(passed[warp][g][lane], multiply_nearest(error, norms[first_row + row]));
          member<0>(bounds) = {down, up};
        }
        missed |= items.misses(product, item, tile.at(row), bounds) ? 1U << row : 0;
      }
    }
    on_gpu::redo_any(product, tile, missed, Tiles::encloses);
  }
  if (Tiles::encloses && items.are_sliced()) {
    on_gpu::merge_slices(team, product, items);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
