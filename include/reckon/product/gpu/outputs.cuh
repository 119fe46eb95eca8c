// How a thread encloses outputs as `dot` does, and stores those that the bounds decide.
#pragma once

#include <reckon/exact/bounds.hpp>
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

/// An enclosure with one more head, for an output that is undecided. It decides most sums that
/// cancel down to the rounding errors of their own factors, as in Q'Q or a residual.
template <class Product>
using tight_bounds = std::conditional_t<std::same_as<typename Product::term, double>,
                                        tuple<enclosure<2>, finite_range>, tuple<enclosure<1>>>;

/// Folds away the extra head. A head that is -0, an infinity or a NaN keeps its meaning.
__device__ inline tuple<enclosure<0>> folded(const tuple<enclosure<1>>& bounds) {
  return detail::tuple_of(without_head(marked_if_special(member<0>(bounds), true)));
}

__device__ inline tuple<enclosure<1>, finite_range>
folded(const tuple<enclosure<2>, finite_range>& bounds) {
  const auto& [head, rest] = member<0>(bounds);
  enclosure<1> sum{head, rest.rest};
  if (is_finite(head) && !is_zero(rest.head)) {
    sum.add(rest.head);
  }
  return detail::tuple_of(sum, member<1>(bounds));
}

/// Each kernel that computes outputs has blocks of this many threads.
inline constexpr unsigned product_threads = 128;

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

/// Sets `bounds` to enclosures of some terms of a tile's outputs. They are output_bounds, or for
/// one column perhaps tight_bounds.
template <unsigned Ahead, class Bounds, unsigned Rows, unsigned Columns, class Product>
__device__ void enclose(Bounds (&bounds)[Rows][Columns], const Product& product,
                        const output_tile& tile, term_range terms) {
  using term = Product::term;
  // Biased sums are quicker but less tight, and only memory limits a single column.
  constexpr bool is_biased = std::same_as<term, double> && Columns > 1;
  // With no head, a fused multiply-add is quickest. A head takes the exact product of floats.
  using factor = std::conditional_t<std::same_as<Bounds, output_bounds<Product>>, double, term>;
#pragma unroll
  for (unsigned i = 0; i < Rows * Columns; ++i) {
    bounds[i / Columns][i % Columns] = empty_totals<Bounds>();
  }
  [[maybe_unused]] biased_sums<Rows, Columns> biased;
  [[maybe_unused]] auto range = finite_range::empty(); // one for the tile, to save registers
  on_gpu::for_each_term<Rows, Columns, Ahead>(
      product, tile, terms, [&](const term(&a)[Rows], const term(&b)[Columns]) {
        if constexpr (is_biased) {
          biased.add_products(a, b);
        } else {
#pragma unroll
          for (unsigned i = 0; i < Rows * Columns; ++i) {
            member<0>(bounds[i / Columns][i % Columns])
                .add_product(converted<factor>(a[i / Columns]), converted<factor>(b[i % Columns]));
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
    if constexpr (is_biased) {
      member<0>(own) = biased.at(i / Columns, i % Columns);
    }
    if constexpr (std::same_as<term, double>) {
      member<1>(own) = range;
    }
  }
}

/// Adds the addend to the bounds on all of an output's terms. Stores the output, and returns true,
/// if that decides it.
template <class Product, class Bounds>
__device__ bool settles(const Product& product, const output_index& at, Bounds bounds) {
  using result = Product::result;
  if (product.has_addend || product.shape.inner == 0) {
    watched_for<Product>::add(bounds, record<typename Product::term, 2>{{product.addend_at(at), 1}},
                              0);
  }
  output_bounds<Product> usual;
  if constexpr (std::same_as<Bounds, tight_bounds<Product>>) {
    usual = on_gpu::folded(bounds);
  } else {
    usual = bounds;
  }
  return product.store(at,
                       rounded<result>(member<0>(with_special_sums<product_parts<result>>(usual))));
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
