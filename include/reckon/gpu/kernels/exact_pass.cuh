// What a thread's totals are in pass two, and how elements get into them. estimate_pass.cuh
// describes the interface.
#pragma once

#include <reckon/gpu/kernels/collectives.cuh>
#include <reckon/gpu/kernels/estimate_pass.cuh>
#include <reckon/gpu/kernels/limb_room.cuh>
#include <reckon/gpu/kernels/tiles.hpp>
#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/reduction/limb_totals.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

template <class Parts, class Input>
inline constexpr unsigned exact_limbs = limb_totals<Parts, has_lines<Input>>::limbs;

template <class Parts, class Input>
inline constexpr auto exact_threads = static_cast<unsigned>(clamped(
    warps_with_room<exact_limbs<Parts, Input>> * warp_size, warp_size, tuning::most_exact_threads));

template <class Parts, class Input>
using exact_room = limb_room<exact_limbs<Parts, Input>, exact_threads<Parts, Input>>;

/// The totals that a thread tries before its limbs. A sum of doubles gets a second head, so that it
/// stays exact for exponents that are spread over about 100 places.
template <class Indices, class... Totals>
tuple<std::conditional_t<std::same_as<Totals, enclosure<1>>, enclosure<2>, Totals>...>
    with_second_heads(indexed_tuple<Indices, Totals...>);

/// Pass two. Each thread holds its tallies in registers, and each sum as a span of its limb_room.
///
/// Lines use the formats with fewer limbs, because every line must clear and read all of its limbs,
/// however short it is. If `IsBrief`, the pass is seldom needed, so it is made quick to compile.
template <class Parts, class Input, bool IsBrief = false>
struct exact_pass : limb_totals<Parts, has_lines<Input>, exact_room<Parts, Input>::stride> {
  static constexpr bool is_exact = true;
  static constexpr unsigned threads = exact_threads<Parts, Input>;
  using room = exact_room<Parts, Input>;
  using parts = Parts;
  using totals = exact_pass::limb_totals::totals;

  static constexpr bool tries_registers = parts::has_plain_sums && !has_lines<Input> && !IsBrief;
  using tiles =
      tiling<typename Input::sources_type, IsBrief           ? tuning::estimate_bytes_in_flight
                                           : tries_registers ? tuning::one_reading_bytes_in_flight
                                                             : tuning::exact_bytes_in_flight>;

  __device__ static totals empty(room& memory) { return exact_pass::cleared(memory.first()); }

  __device__ static void add(totals& mine, const Input::formula_type& formula,
                             const Input::sources_type& sources, std::size_t begin, std::size_t end,
                             thread_position at) {
    if constexpr (tries_registers) {
      add_in_registers_first(mine, formula, sources, begin, end, at);
    } else {
      tiles::visit(sources, begin, end, at,
                   [&](const auto& for_each) { add_to_limbs(mine, formula, for_each); });
    }
  }

  /// Leaves every lane with its team's totals. Each limb is then below 2^57, so add_stored() may
  /// take up to 32 such totals between empty() and the next merge().
  __device__ static void merge(totals& mine, team_shape teams) {
    mine.for_each([&]<class Total>(Total& total) {
      if constexpr (!tally<Total>) {
        merge_limbs(total, teams);
      } else {
        merge_tallies(total, teams);
      }
    });
  }

  template <reduction R>
  __device__ static auto answer_of(const R& reduction, std::size_t length, totals& all) {
    return conclude(reduction, length, all);
  }

  template <class Tally>
  __device__ static void merge_tallies(Tally& total, team_shape teams) {
    auto one = detail::tuple_of(total);
    merge_team(one, teams);
    total = member<0>(one);
  }

  /// Gives every lane the union of its team's `seen` flags: signs, infinities and NaN.
  template <class Limbs>
  __device__ static void merge_seen(Limbs& total, team_shape teams) {
    for (unsigned distance = teams.stride; distance < teams.size * teams.stride; distance *= 2) {
      total.note(from_lane_at(distance, total.seen()));
    }
  }

  template <class Limbs>
  __device__ static void merge_limbs(Limbs& total, team_shape teams) {
    total.carry();
    merge_seen(total, teams);
#pragma unroll 2
    for (unsigned i = 0; i < Limbs::limb_count; ++i) {
      std::int64_t sum = total.limb(i);
      for (unsigned distance = teams.stride; distance < teams.size * teams.stride; distance *= 2) {
        sum += from_lane_at(distance, sum);
      }
      total.limb(i) = sum;
    }
  }

private:
  using in_registers = decltype(on_gpu::with_second_heads(typename with_count<parts>::estimate{}));

  template <class ForEach>
  __device__ static void add_to_limbs(totals& mine, const Input::formula_type& formula,
                                      const ForEach& for_each) {
    exact_pass::reserve(mine, tiles::per_thread);
    for_each([&](std::size_t index, const auto&... elements) {
      add_record<parts>(mine, formula, index, elements...);
    });
  }

  /// Adds each tile to enclosures, as pass one does, and keeps them if their bounds stay equal.
  /// On ordinary data they do, and this takes fewer instructions than the limbs. Any other tile
  /// goes to the limbs, and so do the enclosures at the end.
  __device__ static void add_in_registers_first(totals& mine, const Input::formula_type& formula,
                                                const Input::sources_type& sources,
                                                std::size_t begin, std::size_t end,
                                                thread_position at) {
    using counted = with_count<parts>;
    auto kept = empty_totals<in_registers>();
    int credit = tuning::most_inexact_tiles;
    tiles::visit(sources, begin, end, at, [&](const auto& for_each) {
      if (credit > 0) {
        auto tried = kept;
        for_each([&](std::size_t index, const auto&... elements) {
          add_record<counted>(tried, formula, index, elements...);
        });
        bool exact = true;
        tried.for_each([&exact]<class Total>(const Total& total) {
          if constexpr (!tally<Total>) {
            exact = exact && is_zero(width_of(total.tail()));
          }
        });
        if (exact) {
          kept = tried;
          credit = tuning::most_inexact_tiles;
          return;
        }
        // One tiny term may have left the enclosures with too many bits to take any more.
        move_to_limbs(kept, mine);
        --credit;
      }
      add_to_limbs(mine, formula, for_each);
    });
    move_to_limbs(kept, mine);
  }

  /// Adds exact enclosures and their tallies to `mine`, and empties them.
  __device__ static void move_to_limbs(in_registers& kept, totals& mine) {
    if (member<parts::size>(kept).count != 0) {
      mine.for_each(kept, []<class Total>(Total& total, const auto& rest) {
        if constexpr (tally<Total>) {
          total.merge(rest);
        } else {
          add_exact_enclosure(total, rest);
        }
      });
      kept = empty_totals<in_registers>();
    }
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
