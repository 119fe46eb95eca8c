// The work items of a direct product: tiles of outputs, and slices of their terms.
//
// If there are too few tiles to fill the card, each item takes only a slice of its tile's terms,
// and stores bounds in scratch. The blocks are then a crew, which goes on to merge the slices, and
// shares the exact pass of any output that is undecided.
#pragma once

#include <reckon/gpu/kernels/line_results.cuh>
#include <reckon/product/gpu/outputs.cuh>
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
    keep<Product>((matrix * shape.rows + at.row) * shape.columns + at.column, bounds);
    return false;
  }

  template <class Product>
  [[nodiscard]] __device__ output_bounds<Product>* partials() const {
    return reinterpret_cast<output_bounds<Product>*>(&scratch->partials[0]);
  }

  /// It stores each member, since nvcc copies a whole tuple that ends in padding byte by byte.
  template <class Product>
  __device__ void keep(std::size_t index, const output_bounds<Product>& bounds) const {
    partials<Product>()[index].for_each(bounds, [](auto& to, const auto& from) { to = from; });
  }

  /// Every block must make its crew first, and call merge_slices() last if the terms are sliced.
  [[nodiscard]] __device__ crew join() const {
    await_earlier_kernels();
    return crew(are_sliced() ? &scratch->meeting : nullptr);
  }
};

/// How a kernel's bounds compare with those of `dot`. What loose ones leave undecided is enclosed
/// again before it is added exactly.
enum class bounds_are : std::uint8_t { tight, loose };

/// Merges the bounds of the lanes that are `sharing` a tile. A lane that `is_leader` takes them as
/// the item's, and the undecided outputs are redone. The whole warp must call this.
template <class Product, unsigned Rows, unsigned Columns>
__device__ void finish_tile(const Product& product, const product_items& items,
                            const work_item& item, const output_tile& tile,
                            output_bounds<Product> (&bounds)[Rows][Columns], team_shape sharing,
                            bool is_leader, bounds_are how) {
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
    on_gpu::redo_any(product, {tile.at(0, j), tile.row_step, 0}, missed & ((1U << Rows) - 1),
                     how == bounds_are::tight);
  }
}

/// Adds the listed outputs exactly, in pieces that all the crew's warps share. They take turns at
/// the scratch's zeros, which this leaves as it found them.
template <class Product>
__device__ void redo_together(crew& team, const Product& product, lines_scratch& scratch,
                              const unsigned* listed) {
  using limbs = long_accumulator<typename exact_output<Product>::format>;
  constexpr unsigned room = lines_scratch::zero_count / sizeof(limbs);
  auto* const totals = reinterpret_cast<limbs*>(&scratch.zeros[0]);
  const unsigned threads = team.place().blocks * blockDim.x;
  const unsigned thread = team.place().block * blockDim.x + threadIdx.x;
  const unsigned lane = thread % warp_size;
  const std::size_t inner = product.shape.inner;
  for (unsigned left = scratch.any_undecided; left > 0;) {
    const auto count = smaller<unsigned>(left, room);
    left -= count;
    const auto pieces = static_cast<unsigned>(
        clamped(threads / warp_size / count, 1, divide_up(inner, 8 * warp_size)));
    for (unsigned item = thread / warp_size; item < count * pieces; item += threads / warp_size) {
      const auto sum = on_gpu::exact_sum_in_warp(
          product, product.shape.output(listed[left + item % count]), item / count, pieces);
      if (lane == 0) {
        totals[item % count].atomic_merge(sum.limbs(), sum.seen);
      }
    }
    team.meet([&scratch] {
      scratch.any_undecided = 0; // every thread has read it by now
      return true;
    });
    constexpr unsigned spacing = exact_output<Product>::spacing;
    for (unsigned i = thread / spacing; thread % spacing == 0 && i < count;
         i += threads / spacing) {
      const exact_output<Product> sum{totals[i].seen};
      for (unsigned j = 0; j < sum.limbs().limb_count; ++j) {
        sum.limbs().limb(j) = totals[i].limbs[j];
      }
      totals[i] = {};
      on_gpu::store_exactly(sum, product, product.shape.output(listed[left + i]));
    }
    if (left > 0) {
      team.meet();
    }
  }
}

/// Merges and rounds the slices of `count` outputs, which are all of them if `numbers` is null.
/// Lists the undecided ones, and returns whether there are any.
template <class Product>
__device__ bool rounding_misses(crew& team, const Product& product, const product_items& items,
                                const unsigned* numbers, unsigned count, unsigned* listed) {
  const auto outputs = static_cast<unsigned>(product.shape.outputs());
  const auto slices = static_cast<unsigned>(items.slices.extent);
  const output_bounds<Product>* const partials = items.partials<Product>();
  lines_scratch& scratch = *items.scratch;

  const unsigned threads = team.place().blocks * blockDim.x;
  team_shape lanes{1, warp_size};
  while (lanes.stride > 1 && 2 * lanes.size * count <= threads && 2 * lanes.size <= slices) {
    lanes = {2 * lanes.size, lanes.stride / 2};
  }
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = (team.place().block * blockDim.x + threadIdx.x) / warp_size;
  for (unsigned first = warp * lanes.stride; first < count; first += threads / lanes.size) {
    const unsigned own = smaller<unsigned>(first + lane % lanes.stride, count - 1);
    const unsigned number = numbers != nullptr ? numbers[own] : own;
    auto bounds = empty_totals<output_bounds<Product>>();
#pragma unroll 8
    for (unsigned slice = lanes.member_at(lane); slice < slices; slice += lanes.size) {
      merge_totals(bounds, partials[slice * outputs + number]);
    }
    merge_team(bounds, lanes);
    if (lane < lanes.stride && first + lane < count &&
        !on_gpu::settles(product, product.shape.output(number), bounds)) {
      listed[atomic_add(scratch.any_undecided, 1U)] = number;
    }
  }
  return team.meet([&scratch] { return scratch.any_undecided != 0; });
}

/// Replaces the bounds on each slice of some outputs with tight ones.
template <class Product>
__device__ void enclose_again(block_place place, const Product& product, const product_items& items,
                              const unsigned* numbers, unsigned count) {
  const unsigned threads = place.blocks * blockDim.x;
  const unsigned thread = place.block * blockDim.x + threadIdx.x;
  const unsigned all = count * static_cast<unsigned>(items.slices.extent);
  // Otherwise neighbouring lanes take neighbouring outputs, which share their sectors of memory.
  team_shape sharing{product.left.steps.runs_along_lines() ? warp_size : 1, 1};
  while (sharing.size < warp_size && 2 * sharing.size * all <= threads) {
    sharing.size *= 2;
  }
  const unsigned along = sharing.member_at(thread);
  for (unsigned own = thread / sharing.size; __any_sync(~0U, static_cast<int>(own < all)) != 0;
       own += threads / sharing.size) {
    const unsigned number = numbers[own % count];
    const std::size_t begin = own / count * items.slice_length; // beyond the end, unless own < all
    output_bounds<Product> bounds[1][1];
    on_gpu::enclose<8>(
        bounds, product, {product.shape.output(number), 0, 0},
        {begin + along, smaller(begin + items.slice_length, product.shape.inner), sharing.size});
    merge_team(bounds[0][0], sharing);
    if (own < all && along == 0) {
      items.keep<Product>(own / count * product.shape.outputs() + number, bounds[0][0]);
    }
  }
}

/// Merges and rounds what the items have stored. Two lists of outputs follow their bounds.
template <bounds_are How, class Product>
__device__ __noinline__ void merge_slices(crew team, const Product& product,
                                          const product_items& items) {
  const auto outputs = static_cast<unsigned>(product.shape.outputs());
  auto* listed =
      reinterpret_cast<unsigned*>(items.partials<Product>() + outputs * items.slices.extent);
  lines_scratch& scratch = *items.scratch;
  if (!team.meet() || !on_gpu::rounding_misses(team, product, items, nullptr, outputs, listed)) {
    return;
  }
  if constexpr (How == bounds_are::loose) {
    const unsigned count = scratch.any_undecided;
    const unsigned* const numbers = listed;
    listed += outputs;
    on_gpu::enclose_again(team.place(), product, items, numbers, count);
    team.meet([&scratch] {
      scratch.any_undecided = 0; // every thread has read it by now
      return true;
    });
    if (!on_gpu::rounding_misses(team, product, items, numbers, count, listed)) {
      return;
    }
  }
  on_gpu::redo_together(team, product, scratch, listed);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
