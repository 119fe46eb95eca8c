// Merges the slices of a direct product's terms. The blocks that computed them are a crew, which
// rounds the merged bounds, and shares the later passes of any output that is undecided.
#pragma once

#include <reckon/product/gpu/items.cuh>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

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

/// Bounds in scratch on each slice of `count` outputs, which are all of them if `numbers` is null.
template <class Bounds>
struct sliced_bounds {
  Bounds* all;
  const unsigned* numbers;
  unsigned count;
  unsigned slices;

  [[nodiscard]] __device__ unsigned number_of(unsigned i) const {
    return numbers != nullptr ? numbers[i] : i;
  }
};

/// Merges and rounds the slices. Lists the undecided outputs, and returns whether there are any.
template <class Product, class Bounds>
__device__ bool rounding_misses(crew& team, const Product& product, lines_scratch& scratch,
                                const sliced_bounds<Bounds>& from, unsigned* listed) {
  const unsigned count = from.count;
  const unsigned slices = from.slices;
  const unsigned threads = team.place().blocks * blockDim.x;
  team_shape lanes{1, warp_size};
  while (lanes.stride > 1 && 2 * lanes.size * count <= threads && 2 * lanes.size <= slices) {
    lanes = {2 * lanes.size, lanes.stride / 2};
  }
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = (team.place().block * blockDim.x + threadIdx.x) / warp_size;
  for (unsigned first = warp * lanes.stride; first < count; first += threads / lanes.size) {
    const unsigned own = smaller<unsigned>(first + lane % lanes.stride, count - 1);
    const unsigned number = from.number_of(own);
    auto bounds = empty_totals<Bounds>();
#pragma unroll 8
    for (unsigned slice = lanes.member_at(lane); slice < slices; slice += lanes.size) {
      merge_totals(bounds, from.all[slice * count + own]);
    }
    merge_team(bounds, lanes);
    if (lane < lanes.stride && first + lane < count &&
        !on_gpu::settles(product, product.shape.output(number), bounds)) {
      listed[atomic_add(scratch.any_undecided, 1U)] = number;
    }
  }
  return team.meet([&scratch] { return scratch.any_undecided != 0; });
}

/// Encloses some outputs tightly, in the `room` that the items' bounds took. It slices the terms
/// afresh, to give the whole crew work however few the outputs are.
template <class Product>
__device__ sliced_bounds<tight_bounds<Product>>
enclose_again(block_place place, const Product& product, lines_scratch& scratch, unsigned room,
              const unsigned* numbers, unsigned count) {
  using bounds = tight_bounds<Product>;
  static_assert(sizeof(bounds) <= 2 * sizeof(output_bounds<Product>)); // so one slice fits
  constexpr unsigned ahead = 64 / sizeof(typename Product::term);
  const std::size_t inner = product.shape.inner;
  const unsigned threads = place.blocks * blockDim.x;
  const unsigned thread = place.block * blockDim.x + threadIdx.x;
  // Otherwise neighbouring lanes take neighbouring outputs, which share their sectors of memory.
  const bool is_shared = product.left.steps.runs_along_lines() || count < warp_size;
  const team_shape sharing{is_shared ? warp_size : 1, 1};
  const std::size_t most_slices =
      smaller(smaller(room / sizeof(bounds), threads / sharing.size) / count,
              smaller(inner / (ahead * sharing.size), tuning::most_product_slices));
  const sliced_bounds<bounds> made{reinterpret_cast<bounds*>(&scratch.partials[0]), numbers, count,
                                   static_cast<unsigned>(larger(most_slices, 1))};
  const std::size_t length = divide_up(inner, made.slices);
  const unsigned along = sharing.member_at(thread);
  for (unsigned own = sharing.team_at(thread); own < count * made.slices;
       own += sharing.team_at(threads)) {
    const std::size_t begin = own / count * length;
    bounds own_bounds[1][1];
    on_gpu::enclose<ahead>(own_bounds, product, {product.shape.output(numbers[own % count]), 0, 0},
                           {begin + along, smaller(begin + length, inner), sharing.size});
    merge_team(own_bounds[0][0], sharing);
    if (along == 0) {
      on_gpu::keep(made.all[own], own_bounds[0][0]);
    }
  }
  return made;
}

/// Merges and rounds what the items have stored. Two lists of outputs follow their bounds.
template <class Product>
__device__ __noinline__ void merge_slices(crew team, const Product& product,
                                          const product_items& items) {
  const auto outputs = static_cast<unsigned>(product.shape.outputs());
  const sliced_bounds<output_bounds<Product>> first{items.partials<Product>(), nullptr, outputs,
                                                    static_cast<unsigned>(items.slices.extent)};
  auto* const listed = reinterpret_cast<unsigned*>(first.all + outputs * first.slices);
  lines_scratch& scratch = *items.scratch;
  if (!team.meet() || !on_gpu::rounding_misses(team, product, scratch, first, listed)) {
    return;
  }
  const auto again = on_gpu::enclose_again(team.place(), product, scratch,
                                           outputs * first.slices * unsigned{sizeof *first.all},
                                           listed, scratch.any_undecided);
  team.meet([&scratch] {
    scratch.any_undecided = 0; // every thread has read it by now
    return true;
  });
  if (on_gpu::rounding_misses(team, product, scratch, again, listed + outputs)) {
    on_gpu::redo_together(team, product, scratch, listed + outputs);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
