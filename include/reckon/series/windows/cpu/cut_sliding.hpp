// Pass one of moving sums and means on the CPU, for a strip whose terms lie close together. Each
// term is cut in two, so that plain additions of the parts are exact. docs/internals/proofs.md
// argues this, under "Windows".
#pragma once

#include <reckon/cpu/kernels/bit_range.hpp>
#include <reckon/series/tuning.hpp>
#include <reckon/series/windows/cpu/lane_sliding.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// One side of some steps: the entering terms, or the oldest. A NaN, and a term that a filter left
/// out, is +0.
struct step_terms {
  /// A term weighs 1 if it is kept, and a NaN this much more. That is above any window's count.
  static constexpr double nan_weight = 2 * most_in_rounded_line;

  alignas(sizeof(lanes)) double terms[tuning::cpu_strip];
  alignas(sizeof(lanes)) double weights[tuning::cpu_strip];

  /// Takes a vector of entries. Returns false if one is an infinity or a -0.
  template <class Entry, std::size_t... Lanes>
  RECKON_DETAIL_VECTOR_INLINE bool take(const Entry* entries, std::size_t i,
                                        lane_survey<double>& seen,
                                        std::index_sequence<Lanes...> all) {
    using format = ieee<double>;
    const lane_bits bits = to_bits(on_cpu::terms_of(entries));
    const auto magnitude = bits_as<lanes_of<std::int64_t>>(bits & ~format::sign_bit);
    const auto is_nan = bits_as<lane_bits>(magnitude > std::int64_t{format::infinity});
    store_lanes(&terms[i], bits_as<lanes>(bits & ~is_nan));
    store_lanes(&weights[i], add_nearest(on_cpu::weights_of(entries, all),
                                         bits_as<lanes>(is_nan & to_bits(nan_weight))));
    seen.add(&terms[i]);
    return signs_of(bits_as<lanes>(bits_as<lane_bits>(magnitude == std::int64_t{format::infinity}) |
                                   bits_as<lane_bits>(bits == format::sign_bit))) == 0;
  }
};

/// A plain sum that slides, with one window in each lane.
struct lane_slider {
  lanes carried; ///< in every lane, the next window except for its entering term

  /// Returns the windows of the next lane_count steps.
  RECKON_DETAIL_VECTOR_INLINE lanes step(lanes entering, lanes oldest) {
    const lanes changes = running_sums(subtract_by_multiplier(entering, oldest));
    const lanes windows = add_nearest(add_nearest(carried, oldest), changes);
    carried = add_nearest(carried, last_lane(changes));
    return windows;
  }
};

/// The form of lines that finish_lanes() takes.
struct cut_windows {
  lane_enclosures<1> sums;
  lanes terms;

  template <std::size_t Part>
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lane_enclosures<1> sum() const {
    return sums;
  }

  template <class R>
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lanes count() const {
    return terms;
  }
};

/// Does what slide_steadily() does with gaps, but may leave a few more steps. The window must have
/// no -0. It clears `suits` if the terms lie too far apart, or if a step is undecided.
template <reduction R, class Entry>
[[gnu::noinline, gnu::flatten]] RECKON_DETAIL_VECTOR_CODE unsigned
slide_by_cuts(const R& reduction, counted<typename sliding_parts<R>::estimate>& window,
              const Entry* entering, const Entry* oldest, typename R::result* results,
              unsigned steps, bool& suits) {
  static_assert(tuning::cpu_strip <= 512);
  step_terms in;
  step_terms out;
  lane_survey<double> seen;
  constexpr std::make_index_sequence<lane_count> all;
  unsigned end = 0;
  while (end + lane_count <= steps && in.take(entering + end, end, seen, all) &&
         out.take(oldest + end, end, seen, all)) {
    end += unsigned{lane_count};
  }
  if (end == 0) {
    return 0;
  }

  // Every sum is below 2^(unit + 52), and a double holds every multiple of 2^last_place that a sum
  // of the low parts can reach.
  enclosure<1>& sum = member<0>(window.sums);
  const enclosure<1> start = normalised(sum);
  const surveyed_values found = seen.result();
  const int above_terms = larger<int>(found.range.empty() ? -900 : found.range.high + 11, -900);
  const int unit =
      larger<int>(static_cast<int>(magnitude_bits(start.head) >> 52) - 1022, above_terms) - 51;
  const int last_place = unit - 42;
  // A float has 29 fewer bits than the double that holds it.
  const int lowest = found.range.low + ieee<double>::precision -
                     ieee<typename decltype(Entry::value)::field_type>::precision;
  suits = found.all_finite && is_finite(start) && unit <= 950 &&
          (found.range.empty() || lowest >= last_place) &&
          magnitude_bits(start.rest.down) <= to_bits(power_of_two(unit));
  if (!suits) {
    return 0;
  }
  const double start_high = cut_at(start.head, unit);
  enclosure<0> doubt = start.rest;
  doubt.add(subtract_nearest(start.head, start_high));
  const double start_low = cut_at(doubt.down, last_place);
  doubt.add(-start_low);

  const lanes zeros = opaque(lanes{});
  const lanes cutter = opaque(zeros + cutter_for(unit));
  const lanes lost =
      add_nearest(absolute(opaque(zeros + doubt.down)), absolute(opaque(zeros + doubt.up)));
  term_counts& counts = window.counts;
  const auto nan_weight = static_cast<std::size_t>(step_terms::nan_weight);
  lane_slider high{add_nearest(zeros, opaque(zeros + start_high))};
  lane_slider low{add_nearest(zeros, opaque(zeros + start_low))};
  lane_slider weight{opaque(zeros + static_cast<double>(static_cast<std::int64_t>(
                                        counts.terms + counts.specials * nan_weight)))};
  const auto least_weight =
      __builtin_bit_cast(std::int64_t, static_cast<double>(reduction.fewest()));
  unsigned k = 0;
  for (; k < end; k += unsigned{lane_count}) {
    const lanes x = load_lanes(&in.terms[k]);
    const lanes old = load_lanes(&out.terms[k]);
    const lanes x_high = subtract_by_multiplier(add_nearest(x, cutter), cutter);
    const lanes old_high = subtract_by_multiplier(add_nearest(old, cutter), cutter);
    lane_slider next[] = {high, low, weight};
    const cut_windows windows{
        {next[0].step(x_high, old_high),
         {next[1].step(subtract_by_multiplier(x, x_high), subtract_by_multiplier(old, old_high)),
          {lost}}},
        next[2].step(load_lanes(&in.weights[k]), load_lanes(&out.weights[k]))};
    const lanes values = on_cpu::finish_lanes(reduction, windows);
    // Doubles that are not negative have the order of their bits.
    const auto weighs = bits_as<lanes_of<std::int64_t>>(to_bits(windows.terms));
    const auto is_nan =
        bits_as<lane_bits>(weighs >= __builtin_bit_cast(std::int64_t, step_terms::nan_weight)) |
        bits_as<lane_bits>(weighs < least_weight);
    if ((finite_lanes(values) | signs_of(bits_as<lanes>(is_nan))) != (1U << lane_count) - 1) {
      break;
    }
    store_lanes(results + k,
                bits_as<lanes>((to_bits(values) & ~is_nan) | (is_nan & ieee<double>::quiet_nan)));
    high = next[0];
    low = next[1];
    weight = next[2];
  }
  suits = k == end;
  if (k != 0) {
    doubt.add(low.carried[0]);
    sum = {high.carried[0], doubt};
    const auto weights = static_cast<std::size_t>(static_cast<std::int64_t>(weight.carried[0]));
    counts.terms = weights % nan_weight;
    counts.specials = weights / nan_weight;
  }
  return k;
}

/// Takes steady steps of a CPU's strip from k on, in vector lanes if it can. Returns the first step
/// that is left. `suits_cuts` must be true at the start of a strip.
template <reduction R, class Window, class Strip>
unsigned slide(const R& reduction, Window& window, Strip& strip, unsigned k, unsigned end,
               [[maybe_unused]] bool& suits_cuts) {
  const term_counts& counts = window.counts;
  if (k + lane_count > end || counts.terms + tuning::cpu_strip > most_in_rounded_line ||
      !has_vector_instructions()) {
    return k;
  }
  if constexpr (R::parts::has_plain_sums) {
    if (suits_cuts && counts.minus_zeros == 0) {
      k += on_cpu::slide_by_cuts(reduction, window, &strip.entering_entries[k],
                                 &strip.oldest_entries[k], strip.results + k, end - k, suits_cuts);
    }
  }
  return k + lane_count <= end && counts.specials == 0
             ? on_cpu::slide_in_lanes(reduction, window, &strip.entering_entries[0],
                                      &strip.oldest_entries[0], strip.results, k, end)
             : k;
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
