// The work items of a direct product: tiles of outputs, and slices of their terms.
//
// If there are too few tiles to fill the card, each item takes only a slice of its tile's terms,
// and stores bounds in scratch for slices.cuh to merge.
#pragma once

#include <reckon/gpu/kernels/line_results.cuh>
#include <reckon/product/gpu/redo.cuh>
#include <reckon/product/tuning.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

struct work_item {
  output_index first;
  std::size_t slice;
  std::size_t begin;
  std::size_t end;
  std::size_t matrix_number;
};

/// The items that fill the card, and a count of them that gives each multiprocessor as much work.
struct wanted_items {
  std::size_t most;
  std::size_t even;
};

/// Stores each member, since nvcc copies a whole tuple that ends in padding byte by byte.
template <class Bounds>
__device__ void keep(Bounds& place, const Bounds& bounds) {
  place.for_each(bounds, [](auto& to, const auto& from) { to = from; });
}

struct product_items {
  unsigned tile_rows;
  unsigned tile_columns;
  divisor across;
  divisor down;
  divisor slices;
  std::size_t slice_length;
  std::size_t count;
  lines_scratch* scratch = nullptr; ///< only if there are several slices

  /// Slices the terms until there are up to `wanted` items, while each slice is a multiple of
  /// `least_terms`, and the scratch holds their bounds of `bytes` each.
  product_items(const product_shape& shape, unsigned rows, unsigned columns, wanted_items wanted,
                std::size_t least_terms, std::size_t bytes)
      : tile_rows(rows), tile_columns(columns),
        across(divisor::of(divide_up(shape.columns, columns))),
        down(divisor::of(divide_up(shape.rows, rows))), slices{}, slice_length(shape.inner),
        count(shape.matrices * across.extent * down.extent) {
    const std::size_t room = lines_scratch::partial_bytes / shape.outputs();
    constexpr std::size_t in_lists = 2 * sizeof(unsigned); // see merge_slices()
    const std::size_t fitting = count * ((larger(room, in_lists) - in_lists) / bytes);
    const std::size_t items = fitting > wanted.even ? fitting - fitting % wanted.even : fitting;
    const std::size_t most =
        smaller(smaller(wanted.most, items) / count, tuning::most_product_slices);
    if (most > 1 && shape.inner >= 2 * least_terms) {
      slice_length = divide_up(divide_up(shape.inner, most), least_terms) * least_terms;
    }
    slices = divisor::of(shape.inner != 0 ? divide_up(shape.inner, slice_length) : 1);
    count *= slices.extent;
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool are_sliced() const { return slices.extent > 1; }

  /// Neighbouring items have the same slice, so that they share its elements in the cache.
  [[nodiscard]] __device__ work_item at(const product_shape& shape, std::size_t number) const {
    const auto [column, in_rows] = across.split(number);
    const auto [row, in_slices] = down.split(in_rows);
    const auto [slice, matrix] = slices.split(in_slices);
    return {{shape.matrix(matrix), row * tile_rows, column * tile_columns},
            slice,
            slice * slice_length,
            smaller((slice + 1) * slice_length, shape.inner),
            matrix};
  }

  /// Takes an item's bounds on one of its outputs. Returns true if the output must be redone.
  template <class Product>
  [[nodiscard]] __device__ bool misses(const Product& product, const work_item& item,
                                       const output_index& at,
                                       const output_bounds<Product>& bounds) const {
    const product_shape& shape = product.shape;
    if (at.row >= shape.rows || at.column >= shape.columns) {
      return false;
    }
    if (!are_sliced()) {
      return !on_gpu::settles(product, at, bounds);
    }
    const std::size_t matrix = item.slice * shape.matrices + item.matrix_number;
    on_gpu::keep(partials<Product>()[(matrix * shape.rows + at.row) * shape.columns + at.column],
                 bounds);
    return false;
  }

  template <class Product>
  [[nodiscard]] __device__ output_bounds<Product>* partials() const {
    return reinterpret_cast<output_bounds<Product>*>(&scratch->partials[0]);
  }

  /// Every block must make its crew first, and call merge_slices() last if the terms are sliced.
  [[nodiscard]] __device__ crew join() const {
    await_earlier_kernels();
    return crew(are_sliced() ? &scratch->meeting : nullptr);
  }
};

/// Merges the bounds of the lanes that are `sharing` a tile. A lane that `is_leader` takes them as
/// the item's, and the undecided outputs are redone. The whole warp must call this.
template <class Product, unsigned Rows, unsigned Columns>
__device__ void finish_tile(const Product& product, const product_items& items,
                            const work_item& item, const output_tile& tile,
                            output_bounds<Product> (&bounds)[Rows][Columns], team_shape sharing,
                            bool is_leader) {
  // The loop is rolled to keep the kernel small, so it shifts the columns through the first.
  unsigned missed = 0;
#pragma unroll 1
  for (unsigned j = 0; j < Columns; ++j) {
#pragma unroll
    for (unsigned i = 0; i < Rows; ++i) {
      merge_team(bounds[i][0], sharing);
      if (is_leader && items.misses(product, item, tile.at(i, j), bounds[i][0])) {
        missed |= 1U << (j * Rows + i);
      }
#pragma unroll
      for (unsigned next = 1; next < Columns; ++next) {
        bounds[i][next - 1] = bounds[i][next];
      }
    }
  }
#pragma unroll 1
  for (unsigned j = 0; j < Columns; ++j, missed >>= Rows) {
    on_gpu::redo_any(product, {tile.at(0, j), tile.row_step, 0}, missed & ((1U << Rows) - 1));
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
