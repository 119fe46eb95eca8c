// The terms that one block of a running sum holds: loading them, adding them up, and storing them.
#pragma once

#include <reckon/gpu/kernels/tiles.hpp>
#include <reckon/series/gpu/staging.cuh>
#include <reckon/series/scan/gpu/look_back.cuh>
#include <reckon/series/scan/tuning.hpp>
#include <reckon/series/scan/walker.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The scratch of one scan. It starts as zero bytes, and a tile_post for each tile follows it.
struct alignas(tile_post) scan_scratch {
  /// A warp that can decide nothing sets this bit of the ticket. Blocks that start later then leave
  /// their whole tiles to pass two, and no earlier block waits for them.
  static constexpr unsigned giving_up = 1U << 31;

  unsigned ticket;

  __device__ tile_post* posts() { return reinterpret_cast<tile_post*>(this + 1); }
};

template <number T>
struct tile_scan_args {
  series_shape shape;
  undecided_marks marks;
  scan_scratch* scratch;
  scan_total<T> start;
  series_output<T> out;
  bool is_exclusive;
  std::size_t tiles_ahead; ///< for prefetching
};

/// A tile in shared memory. Each thread owns `own_length` consecutive terms, and replaces them with
/// their sums.
template <number T, bool Filters, bool InCrew>
struct scan_tile {
  static constexpr unsigned threads = tuning::scan_threads;
  static constexpr auto width = static_cast<unsigned>(smaller(pack_width<T>, 4));
  static constexpr unsigned own_packs =
      InCrew ? smaller<unsigned>(tuning::crew_scan_terms / width | 1, tuning::scan_packs)
             : tuning::scan_packs;
  static constexpr unsigned own_length = own_packs * width;
  static constexpr unsigned length = threads * own_length;
  using pack_type = pack<T, width>;

  pack_type packs[threads * own_packs];

  /// Each warp loads and stores its own threads' terms. This returns the first of them.
  __device__ static unsigned warp_first() {
    return threadIdx.x / warp_size * warp_size * own_length;
  }

  __device__ T* terms() { return &packs[0].values[0]; }
  __device__ pack_type* own() { return &packs[threadIdx.x * own_packs]; }

  /// `first` is the position of the tile's first term.
  template <class Series>
  __device__ void start_loading(const Series& input, std::size_t first, position_range readable) {
    const unsigned lane = threadIdx.x % warp_size;
    T* const to = terms() + warp_first();
    first += warp_first();
    if constexpr (plain_series<Series>) {
      const auto& leaf = member<0>(input.leaves);
      if (input.uneven_length == 0 && leaf.element_step == 1 && holds_warp(readable, first) &&
          starts_a_pack<width>(leaf.source.data)) {
        const auto* const from = reinterpret_cast<const pack_type*>(leaf.source.data + first);
#pragma unroll
        for (unsigned i = lane; i < lane + warp_size * own_packs; i += warp_size) {
          start_copy(reinterpret_cast<pack_type*>(to) + i, from + i);
        }
        return;
      }
    }
    on_gpu::stage_entries<own_length>(input, 0, first + lane, warp_size, readable, [&](unsigned j) {
      return reinterpret_cast<term_entry<T>*>(to + lane + j * warp_size);
    });
  }

  /// Asks the L2 cache for the tile whose first term is at `first`. A tile waits for the loads of
  /// all the tiles before it, so one slow load would hold up many blocks.
  template <class Series>
  __device__ static void prefetch(const Series& input, std::size_t first, position_range readable) {
    if (input.uneven_length != 0 || first + length > readable.end) {
      return;
    }
    auto leaves = input.leaves;
    leaves.for_each([first]<class Source>(const series_leaf<Source>& leaf) {
      if constexpr (contiguous<Source>) {
        constexpr unsigned step = larger(128 / sizeof(typename Source::value_type), 1);
        for (unsigned i = threadIdx.x * step; leaf.element_step == 1 && i < length;
             i += threads * step) {
          asm volatile("prefetch.global.L2 [%0];" ::"l"(leaf.source.data + first + i));
        }
      }
    });
  }

  /// Returns the total of this thread's terms from number `from` on.
  __device__ scan_total<T> own_total(unsigned from) {
    auto total = scan_total<T>::empty();
    if constexpr (shorter_than_double<T>) {
      // A few floats nearly always add up exactly in one double.
      auto bounds = enclosure<0>::empty();
      unsigned seen = 0;
      for_own_terms(from, [&](T x) {
        bounds.add(as_term(x));
        seen = seen_plus;
      });
      if (is_zero(width_of(bounds))) [[likely]] {
        return {{bounds.up, enclosure<0>::empty()}, seen};
      }
    } else if constexpr (floating<T>) {
      // Doubles are nearly always finite, and without that test their additions overlap.
      auto finite = total;
      for_own_terms(from, [&finite](T x) {
        finite.sum.add(x);
        finite.seen = seen_plus;
      });
      if (is_finite(finite.sum)) [[likely]] {
        return finite;
      }
    }
    for_own_terms(from, [&total](T x) { total.add(x); });
    return total;
  }

  /// Replaces this thread's terms with their sums. A line starts at each bit of `line_starts`.
  /// Returns whether any sum is undecided. For integers, it sets a bit of `overflows` for each sum
  /// that does not fit.
  __device__ bool write_sums(const scan_total<T>& before, std::uint64_t line_starts,
                             bool is_exclusive, std::uint64_t& overflows) {
    running_outputs<T, running_estimate<T>, Filters> outputs{running_estimate<T>(before),
                                                             before.value()};
    bool any_undecided = false;
#pragma unroll 1
    for (unsigned i = 0; i < own_packs; ++i, line_starts >>= width) {
      pack_type some = own()[i];
      // A crew has too few warps to hide the time that each sum waits for a test of the last.
      if constexpr (InCrew && floating<T>) {
        if (line_starts % (1U << width) == 0 && outputs.takes_all(some.values, is_exclusive))
            [[likely]] {
          own()[i] = some;
          continue;
        }
      }
      unsigned in_pack = 0;
#pragma unroll
      for (unsigned k = 0; k < width; ++k) {
        if ((line_starts >> k & 1) != 0) {
          outputs.clear();
        }
        in_pack |= outputs.overflows(some.values[k], is_exclusive) ? 1U << k : 0;
        some.values[k] = outputs.next(some.values[k], is_exclusive);
        any_undecided = any_undecided || needs_pass_two(some.values[k]);
      }
      own()[i] = some;
      overflows |= std::uint64_t{in_pack} << i * width;
    }
    return any_undecided;
  }

  /// Stores this warp's sums. Positions that are outside the lines get no value.
  __device__ void store(const tile_scan_args<T>& args, std::size_t first, position_range readable) {
    const unsigned lane = threadIdx.x % warp_size;
    const T* const from = terms() + warp_first();
    first += warp_first();
    if (args.out.step == 1 && holds_warp(readable, first) && starts_a_pack<width>(args.out.first)) {
      auto* const to = reinterpret_cast<pack_type*>(args.out.first + first);
#pragma unroll
      for (unsigned i = lane; i < lane + warp_size * own_packs; i += warp_size) {
        to[i] = reinterpret_cast<const pack_type*>(from)[i];
      }
      return;
    }
    const auto below = [first](std::size_t end) {
      return static_cast<unsigned>(smaller(end - smaller(end, first), warp_size * own_length));
    };
    const unsigned begin = below(readable.begin);
    const unsigned end = below(readable.end);
    const unsigned count = below(args.shape.positions);
#pragma unroll 4
    for (unsigned i = lane; i < count; i += warp_size) {
      args.out.first[(first + i) * args.out.step] =
          i >= begin && i < end ? from[i] : result_traits<T>::none();
    }
  }

private:
  __device__ static bool holds_warp(position_range readable, std::size_t first) {
    return first >= readable.begin && first + warp_size * own_length <= readable.end;
  }

  template <class Visit>
  __device__ void for_own_terms(unsigned from, const Visit& visit) {
#pragma unroll 3
    for (unsigned i = 0; i < own_packs; ++i) {
      const pack_type some = own()[i];
#pragma unroll
      for (unsigned k = 0; k < width; ++k) {
        if (i * width + k >= from && !is_absent<Filters>(some.values[k])) {
          visit(some.values[k]);
        }
      }
    }
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
