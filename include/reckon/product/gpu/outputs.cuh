// How a thread or a warp computes outputs as `dot` does: first by enclosures, and then exactly.
// Every kernel redoes its own undecided outputs, so no output ever holds a mark, and the output may
// be the addend.
#pragma once

#include <reckon/exact/bounds.hpp>
#include <reckon/exact/exact_sums.hpp>
#include <reckon/gpu/kernels/collectives.cuh>
#include <reckon/product/biased_sums.hpp>
#include <reckon/product/operands.hpp>
#include <reckon/reduction/special_sums.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

template <class Product>
using watched_for = watched_parts<product_parts<typename Product::result>, typename Product::term>;

/// An enclosure of one output, or of some of its terms.
template <class Product>
using output_bounds = watched_for<Product>::estimate;

/// Each kernel that computes outputs has blocks of this many threads.
inline constexpr unsigned product_threads = 128;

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

/// The positions first, first + step and so on, below `end`.
struct term_range {
  std::size_t first;
  std::size_t end;
  unsigned step;
};

/// Outputs whose rows and columns are evenly spaced.
struct output_tile {
  output_index first;
  unsigned row_step;
  unsigned column_step;

  [[nodiscard]] __device__ output_index at(unsigned i, unsigned j = 0) const {
    return {first.matrix, first.row + i * row_step, first.column + j * column_step};
  }
};

/// A place in the output and in the addend. Moving it is quicker than finding each from its index.
template <class Product>
class output_cursor {
public:
  __device__ output_cursor(const Product& product, const output_index& at)
      : out_(product.out + product.out_steps.at(at.matrix, at.row, at.column).in[0]),
        addend_(product.addend.at(at.matrix, at.row, at.column)) {}

  __device__ void move(const Product& product, unsigned rows, unsigned columns) {
    const auto& addend = product.addend;
    out_ += (product.out_steps.line * rows + product.out_steps.inner * columns).in[0];
    addend_ = addend.moved(addend_, addend.steps.line * rows + addend.steps.inner * columns);
  }

  /// The product must have an addend.
  [[nodiscard]] __device__ double addend(const Product& product) const {
    return as_double(product.addend[addend_]);
  }

  __device__ void store(Product::result value) const { *out_ = value; }

private:
  Product::result* out_;
  decltype(Product::addend)::cursor addend_;
};

/// Calls add(a, b) with the elements of a tile's rows and columns at each position. It loads
/// `Ahead` positions before it adds any. An output beyond the matrix repeats the last row or
/// column.
template <unsigned Rows, unsigned Columns, unsigned Ahead, class Product, class Add>
__device__ void for_each_term(const Product& product, const output_tile& tile, term_range terms,
                              const Add& add) {
  using term = Product::term;
  const auto& left = product.left;
  const auto& right = product.right;
  decltype(left.sources) rows[Rows];
  decltype(right.sources) columns[Columns];
#pragma unroll
  for (unsigned i = 0; i < Rows; ++i) {
    rows[i] =
        left.at(tile.first.matrix, smaller(tile.at(i).row, product.shape.rows - 1), terms.first);
  }
#pragma unroll
  for (unsigned j = 0; j < Columns; ++j) {
    columns[j] = right.at(tile.first.matrix,
                          smaller(tile.at(0, j).column, product.shape.columns - 1), terms.first);
  }
  const auto left_step = left.steps.inner * terms.step;
  const auto right_step = right.steps.inner * terms.step;

  const auto take = [&]<unsigned Count>() {
    term a[Count][Rows];
    term b[Count][Columns];
#pragma unroll
    for (unsigned l = 0; l < Count; ++l) {
#pragma unroll
      for (unsigned i = 0; i < Rows; ++i) {
        a[l][i] = converted<term>(left[rows[i]]);
        rows[i] = left.moved(rows[i], left_step);
      }
#pragma unroll
      for (unsigned j = 0; j < Columns; ++j) {
        b[l][j] = converted<term>(right[columns[j]]);
        columns[j] = right.moved(columns[j], right_step);
      }
    }
#pragma unroll
    for (unsigned l = 0; l < Count; ++l) {
      add(a[l], b[l]);
    }
  };
  const auto take_all = [&]<unsigned Count>() {
#pragma unroll 1
    for (; terms.first + (Count - 1) * terms.step < terms.end; terms.first += Count * terms.step) {
      take.template operator()<Count>();
    }
  };
  take_all.template operator()<Ahead>();
  if constexpr (Ahead > 4) {
    take_all.template operator()<4>();
  }
  take_all.template operator()<1>();
}

/// Whether enclose() takes biased sums for a tile this wide. They are quicker but less tight, and
/// only memory limits a single column.
template <class Product, unsigned Columns>
inline constexpr bool takes_biased_sums =
    std::same_as<typename Product::result, double> && Columns > 1;

/// Sets `bounds` to enclosures of some terms of a tile's outputs.
template <unsigned Ahead, unsigned Rows, unsigned Columns, class Product>
__device__ void enclose(output_bounds<Product> (&bounds)[Rows][Columns], const Product& product,
                        const output_tile& tile, term_range terms) {
  using term = Product::term;
#pragma unroll
  for (unsigned i = 0; i < Rows * Columns; ++i) {
    bounds[i / Columns][i % Columns] = empty_totals<output_bounds<Product>>();
  }
  [[maybe_unused]] biased_sums<Rows, Columns> biased;
  [[maybe_unused]] auto range = finite_range::empty(); // one for the tile, to save registers
  on_gpu::for_each_term<Rows, Columns, Ahead>(
      product, tile, terms, [&](const term(&a)[Rows], const term(&b)[Columns]) {
        if constexpr (takes_biased_sums<Product, Columns>) {
          biased.add_products(a, b);
        } else {
#pragma unroll
          for (unsigned i = 0; i < Rows * Columns; ++i) {
            member<0>(bounds[i / Columns][i % Columns])
                .add_product(as_double(a[i / Columns]), as_double(b[i % Columns]));
          }
        }
        if constexpr (std::same_as<term, double>) {
#pragma unroll
          for (unsigned i = 0; i < Rows + Columns; ++i) {
            range.add(i < Rows ? a[i % Rows] : b[(i - Rows) % Columns], 0);
          }
        }
      });
#pragma unroll
  for (unsigned i = 0; i < Rows * Columns; ++i) {
    auto& own = bounds[i / Columns][i % Columns];
    if constexpr (takes_biased_sums<Product, Columns>) {
      member<0>(own) = biased.at(i / Columns, i % Columns);
    }
    if constexpr (std::same_as<term, double>) {
      member<1>(own) = range;
    }
  }
}

/// Adds the addend to the bounds on all of an output's terms. Stores the output, and returns true,
/// if that decides it.
template <class Product>
__device__ bool settles(const Product& product, const output_index& at,
                        output_bounds<Product> bounds) {
  using result = Product::result;
  if (product.has_addend || product.shape.inner == 0) {
    watched_for<Product>::add(bounds, record<typename Product::term, 2>{{product.addend_at(at), 1}},
                              0);
  }
  return product.store(
      at, rounded<result>(member<0>(with_special_sums<product_parts<result>>(bounds))));
}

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
/// call it. A few outputs get the whole warp in turn, and many get a lane each. If `were_enclosed`,
/// a lane's own enclosures are known not to decide them.
template <class Product>
__device__ __noinline__ void redo(const Product& product, const output_tile& tile, unsigned wanted,
                                  bool were_enclosed) {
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
  for (unsigned first = 0; !were_enclosed && first < warp_size; first += group) {
    const unsigned own = wanted >> first & ((1U << group) - 1);
    if (are_many(lanes_with(own)) && own != 0) {
      output_bounds<Product> bounds[group][1];
      on_gpu::enclose<4>(bounds, product, {tile.at(first), tile.row_step, 0}, {0, inner, 1});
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
      output_bounds<Product> bounds[1][1];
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
__device__ void redo_any(const Product& product, const output_tile& tile, unsigned wanted,
                         bool were_enclosed) {
  if (__any_sync(~0U, static_cast<int>(wanted != 0)) != 0) {
    on_gpu::redo(product, tile, wanted, were_enclosed);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
