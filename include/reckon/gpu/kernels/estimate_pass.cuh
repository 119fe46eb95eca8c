// What a thread's totals are in pass one, and how elements get into them.
//
// exact_pass has the same interface:
// - `totals` is what one thread holds. empty() makes it in a `room`, which must outlive it, and
//   add() adds all the thread's elements.
// - merge() leaves every lane of a team with the team's totals.
// - `stored` is the form that totals take in global memory. store() writes it, and add_stored()
//   adds it to a thread's totals.
// - answer_of() finishes the totals of a whole line.
#pragma once

#include <reckon/gpu/kernels/collectives.cuh>
#include <reckon/gpu/kernels/tiles.hpp>
#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/input/formula.hpp>
#include <reckon/input/lines.hpp>
#include <reckon/reduction/reduction.hpp>
#include <reckon/reduction/special_sums.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Applies the formula to one element of each leaf, and adds the record to the totals unless a
/// filter rejects it.
template <class Parts, class Totals, class Formula, class... Elements>
__device__ void add_record(Totals& totals, const Formula& formula, std::size_t index,
                           const Elements&... elements) {
  const auto keep = [&totals, index](const Formula::value_type& x) {
    Parts::add(totals, x, index);
  };
  detail::evaluate(formula, keep, elements...);
}

/// Pass one. Each thread holds its enclosures and tallies in registers. A crew has few threads,
/// each with little to read, so they load all that they can at once.
template <class Parts, class Input, bool InCrew = false>
struct estimate_pass {
  static constexpr bool is_exact = false;
  using field = Input::formula_type::value_type::field_type;
  using usual_tiles = tiling<typename Input::sources_type, InCrew && !has_lines<Input>
                                                               ? tuning::crew_bytes_in_flight
                                                               : tuning::estimate_bytes_in_flight>;
  using tiles =
      std::conditional_t<is_matrix<Input> && (std::same_as<field, double> ||
                                              (Parts::has_sums && usual_tiles::has_two_byte_packs)),
                         tiling<typename Input::sources_type, tuning::matrix_bytes_in_flight>,
                         usual_tiles>;
  using parts = watched_parts<Parts, field>;
  using totals = parts::estimate;
  using stored = totals;
  /// These are enough for a line of up to one tile.
  using short_totals = parts::short_estimate;

  struct room {};

  __device__ static totals empty(room /*memory*/ = {}) { return empty_totals<totals>(); }

  __device__ static void add(totals& mine, const Input::formula_type& formula,
                             const Input::sources_type& sources, std::size_t begin, std::size_t end,
                             thread_position at) {
    auto recent = empty_totals<short_totals>();
    tiles::template visit<InCrew>(sources, begin, end, at, [&](const auto& for_each) {
      for_each([&](std::size_t index, const auto&... elements) {
        add_record<parts>(recent, formula, index, elements...);
      });
      mine.for_each(recent, []<class All, class Recent>(All& all, Recent& tile) {
        if constexpr (lasts_one_tile<Recent, All>) {
          all.merge(enclosed(tile));
          tile = Recent::empty();
        }
      });
    });
    mine.for_each(recent, []<class All, class Recent>(All& all, const Recent& whole) {
      if constexpr (!lasts_one_tile<Recent, All>) {
        all = enclosed(whole);
      }
    });
  }

  /// Adds up a few elements from index `begin` of several lines, in one thread.
  template <unsigned Lines>
  __device__ static void add_alone(short_totals (&mine)[Lines], const Input::formula_type& formula,
                                   const Input::sources_type (&lines)[Lines], std::size_t begin,
                                   unsigned count) {
    for (short_totals& each : mine) {
      each = empty_totals<short_totals>();
    }
    tiles::visit_alone(lines, begin, count,
                       [&](unsigned k, std::size_t index, const auto&... elements) {
                         add_record<parts>(mine[k], formula, index, elements...);
                       });
  }

  __device__ static void merge(totals& mine, team_shape teams) { merge_team(mine, teams); }
  __device__ static void store(const totals& mine, stored& to) { to = mine; }
  __device__ static void add_stored(totals& mine, const stored& from) { merge_totals(mine, from); }

  /// Takes `totals` or `short_totals`.
  template <reduction R, class Totals>
  __device__ static auto answer_of(const R& reduction, std::size_t length, const Totals& all) {
    auto sums = with_special_sums<Parts>(all);
    auto got = conclude(reduction, length, sums);
    // Bounds cannot tell a result that underflows to zero from the smallest subnormal.
    if constexpr (Parts::size < parts::size && requires { reduction.vanishing_exponent(); }) {
      if (needs_pass_two(got.value) &&
          member<Parts::size>(all).is_below(reduction.vanishing_exponent())) {
        got.value = 0;
      }
    }
    return got;
  }

private:
  /// A short estimate that lacks its sum's head is too loose for more than one tile, and one of
  /// integers is too narrow.
  template <class Recent, class All>
  static constexpr bool lasts_one_tile =
      (std::same_as<Recent, enclosure<0>> || tally<All>) && !std::same_as<All, Recent>;
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
