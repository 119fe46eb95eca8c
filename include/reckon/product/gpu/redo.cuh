// How a warp redoes the outputs that a kernel's bounds left undecided: first by tighter enclosures,
// and then exactly. Every kernel redoes its own, so no output ever holds a mark, and the output may
// be the addend.
#pragma once

#include <reckon/exact/exact_sums.hpp>
#include <reckon/product/gpu/outputs.cuh>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// An exact sum of some of an output's terms. Its limbs are in shared memory, since local memory is
/// ten times slower for them. For doubles there is room for only one sum in every `spacing` lanes,
/// which must take turns.
template <class Product>
struct exact_output {
  using format = fixed_point<typename Product::term, 2>;
  static constexpr unsigned spacing = std::same_as<typename Product::term, double> ? 4 : 1;
  static constexpr unsigned in_warp = warp_size / spacing;
  static constexpr unsigned in_block = product_threads / spacing;

  unsigned seen;

  [[nodiscard]] __device__ limb_span<format, int{in_block}> limbs() const {
    __shared__ std::int64_t all[format::limb_count * in_block];
    return limb_span<format, int{in_block}>(&all[threadIdx.x / spacing], seen);
  }
};

/// Returns the exact sum of some terms of an output, with its carries propagated.
template <class Product>
__device__ __noinline__ exact_output<Product> exact_sum(const Product& product,
                                                        const output_index& at, term_range terms) {
  using term = Product::term;
  auto limbs = exact_output<Product>{}.limbs();
  for (unsigned i = 0; i < limbs.limb_count; ++i) {
    limbs.limb(i) = 0;
  }
  on_gpu::for_each_term<1, 1, 8>(product, {at, 0, 0}, terms,
                                 [&limbs](const term(&a)[1], const term(&b)[1]) {
                                   limbs.reserve(1);
                                   limbs.add_product(a[0], b[0]);
                                 });
  limbs.carry();
  return {limbs.seen()};
}

/// Gives every lane the exact sum of piece number `piece` of an output's terms. The whole warp must
/// call it.
template <class Product>
__device__ __noinline__ exact_output<Product>
exact_sum_in_warp(const Product& product, const output_index& at, unsigned piece, unsigned pieces) {
  using exact = exact_output<Product>;
  const unsigned lane = threadIdx.x % warp_size;
  const bool adds = lane % exact::spacing == 0;
  __syncwarp(); // other lanes have finished with the limbs
  exact sum = adds ? on_gpu::exact_sum(product, at,
                                       {piece * exact::in_warp + lane / exact::spacing,
                                        product.shape.inner, pieces * exact::in_warp})
                   : exact{};
  const auto limbs = sum.limbs();
#pragma unroll 1
  for (unsigned i = 0; i < limbs.limb_count; ++i) {
    if (std::int64_t limb = adds ? limbs.limb(i) : 0;
        __any_sync(~0U, static_cast<int>(limb != 0)) != 0) {
      for (unsigned distance = exact::spacing; distance < warp_size; distance *= 2) {
        limb += from_lane_at(distance, limb);
      }
      if (adds) {
        limbs.limb(i) = limb;
      }
    }
  }
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    sum.seen |= from_lane_at(distance, sum.seen);
  }
  __syncwarp();
  return sum;
}

/// Adds the addend to the exact sum of an output's terms, and stores the output.
template <class Product>
__device__ __noinline__ void store_exactly(exact_output<Product> sum, const Product& product,
                                           const output_index& at) {
  auto limbs = sum.limbs();
  limbs.add_product(product.addend_at(at), 1);
  static_cast<void>(product.store(at, rounded<typename Product::result>(limbs)));
}

/// Computes the outputs tile.at(i) for which bit i of a lane's `wanted` is set. The whole warp must
/// call it. A few outputs get the whole warp in turn, and many get a lane each.
template <class Product>
__device__ __noinline__ void redo(const Product& product, const output_tile& tile,
                                  unsigned wanted) {
  const std::size_t inner = product.shape.inner;
  const unsigned lane = threadIdx.x % warp_size;
  // A warp that shares an output may read a cache line for each term, and must merge its sums.
  const auto are_many = [inner](unsigned lanes) {
    return lanes_in(lanes) * (inner / 8 + 32) > inner;
  };
  const auto lanes_with = [](unsigned bits) {
    return __ballot_sync(~0U, static_cast<int>(bits != 0));
  };

  constexpr unsigned group = 4;
#pragma unroll 1
  for (unsigned first = 0; first < warp_size; first += group) {
    const unsigned own = wanted >> first & ((1U << group) - 1);
    if (are_many(lanes_with(own)) && own != 0) {
      tight_bounds<Product> bounds[group][1];
      on_gpu::enclose<16 / sizeof(typename Product::term)>(
          bounds, product, {tile.at(first), tile.row_step, 0}, {0, inner, 1});
#pragma unroll
      for (unsigned i = 0; i < group; ++i) {
        if (has_lane(own, i) && on_gpu::settles(product, tile.at(first + i), bounds[i][0])) {
          wanted &= ~(1U << (first + i));
        }
      }
    }
  }

  while (const unsigned lanes = lanes_with(wanted)) {
    constexpr unsigned spacing = exact_output<Product>::spacing;
    const unsigned leader = lowest_lane(lanes);
    const bool is_shared = !are_many(lanes);
    const bool is_own =
        is_shared ? lane == leader : wanted != 0 && lane % spacing == leader % spacing;
    output_index at = tile.at(is_own ? lowest_lane(wanted) : 0);
    wanted &= is_own ? wanted - 1 : wanted;
    exact_output<Product> sum{};
    if (is_shared) {
      at = on_gpu::shuffled(
          at, [leader](unsigned word) { return __shfl_sync(~0U, word, static_cast<int>(leader)); });
      tight_bounds<Product> bounds[1][1];
      on_gpu::enclose<64 / sizeof(typename Product::term)>(bounds, product, {at, 0, 0},
                                                           {lane, inner, warp_size});
      merge_team(bounds[0][0], {warp_size, 1});
      if (lanes_with(is_own && on_gpu::settles(product, at, bounds[0][0]) ? 1 : 0) != 0) {
        continue;
      }
      sum = on_gpu::exact_sum_in_warp(product, at, 0, 1);
    }
    if (is_own) {
      on_gpu::store_exactly(is_shared ? sum : on_gpu::exact_sum(product, at, {0, inner, 1}),
                            product, at);
    }
    __syncwarp(); // another lane may take the limbs next
  }
}

/// Calls redo() if any lane wants it.
template <class Product>
__device__ void redo_any(const Product& product, const output_tile& tile, unsigned wanted) {
  if (__any_sync(~0U, static_cast<int>(wanted != 0)) != 0) {
    on_gpu::redo(product, tile, wanted);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
