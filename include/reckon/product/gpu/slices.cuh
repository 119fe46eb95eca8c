// Merges the slices of a direct product's terms. The blocks that computed them are a crew, which
// rounds the merged bounds, and shares the exact pass of any output that is undecided.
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
