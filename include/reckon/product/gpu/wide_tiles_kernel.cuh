// The direct product for outputs of double, on the tensor cores.
//
// In each tile of terms, an element is its *lead*, which is a multiple of 2^-24 of its line's
// largest, plus a remainder. The leads' products add up exactly. The other products are 2^-24 as
// large, and are added twice, rounded down and up. docs/internals/products.md has the argument.
#pragma once

#include <reckon/product/gpu/mma.cuh>
#include <reckon/product/gpu/slices.cuh>
#include <reckon/product/gpu/staged_tile.cuh>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Each warp of a block computes 16 x 16 of its outputs.
struct wide_tiles {
  static constexpr unsigned lines = 32; ///< of each factor
  static constexpr unsigned depth = 32;
  static constexpr bool encloses = true;
  static constexpr unsigned blocks = 3; ///< on a multiprocessor
  static constexpr unsigned lead_bits = (53 - std::countr_zero(depth)) / 2;
};

/// A warp's sums. Lane 4 g + t loads positions t, t + 4 and so on of the two rows and the two
/// columns that start at line_of(g). It has the sums of those rows, and of four columns that start
/// at line_of(2 t). All are two lines apart, so that the loads meet no bank conflict.
class wide_sums {
public:
  __device__ static unsigned line_of(unsigned g) { return g % 4 * 4 + g / 4; }

  __device__ wide_sums() {
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      set(i, enclosure<1>::empty());
    }
  }

  /// element(i, l) is the lane's element l of its row i, or of its column i - 2.
  template <std::invocable<unsigned, unsigned> Element>
  __device__ void add_tile(const Element& element, unsigned positions) {
    std::uint32_t tops[4] = {};
#pragma unroll
    for (unsigned i = 0; i < wide_tiles::depth; ++i) {
      const auto top = static_cast<std::uint32_t>(top_word(element(i % 4, i / 4 * 4)));
      tops[i % 4] = larger<std::uint32_t>(tops[i % 4], top << 1);
    }
    double rounders[4];
    double exact[2][4];
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      rounders[i] = rounder_for(tops[i]);
      exact[0][i] = exact[1][i] = negative_zero();
    }
#pragma unroll 2
    for (unsigned l = 0; l < positions; l += 4) {
      double whole[4];
      double lead[4];
      double rest[4];
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        whole[i] = element(i, l);
        lead[i] = std::copysign(subtract_nearest(add_nearest(whole[i], rounders[i]), rounders[i]),
                                whole[i]); // so that a sum of terms that are all -0 stays -0
        rest[i] = subtract_nearest(whole[i], lead[i]);
      }
#pragma unroll
      for (unsigned j = 0; j < 2; ++j) {
        multiply_fragments<rounding::down>(downs_[j], lead[0], lead[1], rest[2 + j]);
        multiply_fragments<rounding::up>(ups_[j], lead[0], lead[1], rest[2 + j]);
      }
#pragma unroll
      for (unsigned j = 0; j < 2; ++j) {
        multiply_fragments<rounding::nearest>(exact[j], lead[0], lead[1], lead[2 + j]);
        multiply_fragments<rounding::down>(downs_[j], rest[0], rest[1], whole[2 + j]);
        multiply_fragments<rounding::up>(ups_[j], rest[0], rest[1], whole[2 + j]);
      }
    }
    // Most of each remainder moves to the head too, since the bounds widen by their own last
    // places.
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      enclosure<1> sum = get(i);
      const double leads = exact[i / 4][i % 4];
      const double most = is_zero(sum.rest.up) ? leads : add_nearest(leads, sum.rest.up);
      sum.rest.add(interval{add_down(leads, -most), add_up(leads, -most)});
      sum.add(most);
      set(i, sum);
    }
  }

  /// The whole warp must call this.
  template <class Bounds>
  __device__ void give(Bounds (&bounds)[2][4]) const {
    auto range = detail::tuple_of(range_);
    merge_team(range, {warp_size, 1});
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      Bounds& own = bounds[i / 2 % 2][i % 2 * 2 + i / 4];
      member<0>(own) = get(i);
      member<1>(own) = member<0>(range);
    }
  }

private:
  /// Returns the number whose addition rounds a line's elements to their leads, given twice the top
  /// word of the lane's largest. It is a NaN if the line is huge or not finite. The head is then a
  /// NaN, which the range must not let pass as the result unless the line has one.
  __device__ double rounder_for(std::uint32_t top) {
    constexpr std::uint32_t of_infinity = 0x7ffU << 21;
    top = larger<std::uint32_t>(top, from_lane_at(1, top));
    top = larger<std::uint32_t>(top, from_lane_at(2, top));
    const auto with_field = [](std::uint32_t field) {
      return from_bits<double>(std::uint64_t{2 * field + 1} << 51);
    };
    range_.add(with_field(top > of_infinity ? 0 : smaller<std::uint32_t>(top >> 21, 0x7fe)), 0);
    // With this least exponent, no product of leads underflows.
    const std::uint32_t field = larger<std::uint32_t>(top >> 21, 1023 - 480);
    return with_field(smaller<std::uint32_t>(field + 53 - wide_tiles::lead_bits, 0x7ff));
  }

  [[nodiscard]] __device__ enclosure<1> get(unsigned i) const {
    return {heads_[i], {downs_[i / 4][i % 4], ups_[i / 4][i % 4]}};
  }

  __device__ void set(unsigned i, const enclosure<1>& sum) {
    heads_[i] = sum.head;
    downs_[i / 4][i % 4] = sum.rest.down;
    ups_[i / 4][i % 4] = sum.rest.up;
  }

  double heads_[8];
  double downs_[2][4];
  double ups_[2][4];
  finite_range range_ = finite_range::empty();
};

/// Each block takes one item, which must have at least one term.
template <class Product>
__global__ void __launch_bounds__(product_threads, wide_tiles::blocks)
    wide_tiles_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                      const RECKON_DETAIL_GRID_CONSTANT product_items items, wide_tiles /*tag*/) {
  using factors = staged_factors<Product, wide_tiles::lines, wide_tiles::depth, product_threads>;
  constexpr unsigned pitch = factors::pitch;
  __shared__ typename factors::room elements;
  __shared__ work_item kept; // so that it takes no registers meanwhile

  const crew team = items.join();
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const unsigned first_row = warp % 2 * 16;
  const unsigned first_column = warp / 2 * 16;
  const unsigned line = wide_sums::line_of(lane / 4);
  const auto* const rows = &elements[0][(first_row + line) * pitch + lane % 4];
  const auto* const columns = &elements[1][(first_column + line) * pitch + lane % 4];

  wide_sums sums;
  {
    const work_item item = items.at(product.shape, blockIdx.x);
    const bool has_outputs = item.first.row + first_row < product.shape.rows &&
                             item.first.column + first_column < product.shape.columns;
    factors tiles(product, item.first, item.begin, item.end);
    if (threadIdx.x == 0) {
      kept = item;
    }
    while (tiles.has_more()) {
      const unsigned positions = tiles.store_next(product, elements);
      __syncthreads();
      if (has_outputs) {
        sums.add_tile(
            [rows, columns](unsigned i, unsigned l) {
              return as_double((i < 2 ? rows : columns)[i % 2 * 2 * pitch + l]);
            },
            positions);
      }
      __syncthreads(); // every warp has finished with the tile
    }
  }

  output_bounds<Product> bounds[2][4];
  sums.give(bounds);
  const output_tile tile{{kept.first.matrix, kept.first.row + first_row + line,
                          kept.first.column + first_column + wide_sums::line_of(lane % 4 * 2)},
                         2,
                         2};
  on_gpu::finish_tile(product, items, kept, tile, bounds, {1, 1}, true);
  if (items.are_sliced()) {
    on_gpu::merge_slices(team, product, items);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
