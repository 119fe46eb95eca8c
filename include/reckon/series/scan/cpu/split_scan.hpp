// Rounds the running sums of a strip in vector lanes. docs/internals/proofs.md argues the bounds,
// under "Running sums on the CPU".
#pragma once

#include <reckon/cpu/kernels/bit_range.hpp>
#include <reckon/exact/bounds.hpp>
#include <reckon/series/scan/tuning.hpp>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// How the running sums of up to 512 terms are computed. A double is split into a high part, which
/// is a multiple of 2^unit, and a low part. A float has only a low part.
template <real T>
struct split_scan {
  static_assert(tuning::cpu_strip <= 512);
  static constexpr bool has_high = std::same_as<T, double>;

  bool is_possible;
  bool adds_exactly; ///< whether the terms' own low parts add up with no error
  int unit;
  double high;  ///< of the start
  interval low; ///< of the start, and wide enough to cover every later error

  /// The terms lie in `range`.
  static split_scan of(const enclosure<1>& start, bit_range range) {
    const int above_start = static_cast<int>(magnitude_bits(start.head) >> 52) - 1022;
    const int above_terms = range.empty() ? -900 : larger<int>(range.high + 9, -900);
    const int unit = larger<int>(above_start, above_terms) - 51;
    const auto is_small = [unit](double x) {
      return magnitude_bits(x) <= to_bits(power_of_two(unit));
    };
    if (unit > 950 || !is_small(start.rest.down) || !is_small(start.rest.up)) {
      return {};
    }
    const double high = has_high ? cut_at(start.head, unit) : 0;
    enclosure<0> low = start.rest;
    low.add(subtract_nearest(start.head, high));

    // A double holds every multiple of 2^last_place that a low part can reach.
    const int last_place = has_high ? unit - 44 : unit;
    const int terms_last_place = has_high ? last_place : above_terms - 53;
    const bool adds_exactly = range.empty() || range.low >= terms_last_place;
    if (!is_zero(width_of(low)) || !is_zero(subtract_nearest(low.up, cut_at(low.up, last_place))) ||
        (!range.empty() && range.low < last_place)) {
      const double error = add_up(power_of_two(last_place + 1),
                                  adds_exactly ? 0 : power_of_two(terms_last_place + 10));
      low.add(interval{-error, error});
    }
    return {true, adds_exactly, unit, high, {low.down, low.up}};
  }
};

struct scanned_terms {
  bool are_decided;
  double high; ///< the sum of the terms' high parts
  double low;
};

/// Writes the inclusive sums of `count` finite terms. A sum that is zero comes out as +0. Memory
/// would be idle meanwhile, so this prefetches as many bytes from `upcoming`.
template <real T>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE scanned_terms scan_in_lanes(const split_scan<T>& split,
                                                                        const T* terms,
                                                                        std::size_t count, T* sums,
                                                                        const void* upcoming) {
  const lanes zeros = opaque(lanes{});
  const lanes cutter = opaque(zeros + cutter_for(split.unit));
  const lanes start = add_nearest(zeros, opaque(zeros + split.high));
  const lanes start_down = opaque(zeros + split.low.down);
  const lanes start_up = opaque(zeros + split.low.up);
  lanes high = start;
  lanes low = zeros;
  lane_bits differences{};
  for (std::size_t i = 0; i < count; i += lane_count) {
    prefetch_beyond(upcoming, i * sizeof(T));
    lanes x = load_lanes(terms + i);
    lanes own_high = zeros;
    if constexpr (split_scan<T>::has_high) {
      const lanes x_high = subtract_by_multiplier(add_nearest(x, cutter), cutter);
      x = subtract_by_multiplier(x, x_high);
      const lanes highs = running_sums(x_high);
      own_high = add_nearest(high, highs);
      high = add_nearest(high, last_lane(highs));
    }
    const lanes lows = running_sums(x);
    const lanes own_low = add_nearest(low, lows);
    low = add_nearest(low, last_lane(lows));

    lanes below = add_nearest(own_low, start_down);
    lanes above = add_nearest(own_low, start_up);
    if constexpr (split_scan<T>::has_high) {
      below = add_nearest(own_high, below);
      above = add_nearest(own_high, above);
    } else {
      below = as_floats(below);
      above = as_floats(above);
    }
    std::memcpy(sums + i, &above, lane_count * sizeof(T));
    differences |= to_bits(below) ^ to_bits(above);
  }
  return {highest_lane(differences) == 0, subtract_nearest(high, start)[0], low[0]};
}

/// Raises the range's lowest place past the zeros that all the terms' significands end with.
template <real T>
bit_range without_trailing_zeros(bit_range range, const T* terms, std::size_t count) {
  bits_of<T> any = ieee<T>::hidden_bit;
  for (std::size_t i = 0; i < count; ++i) {
    any |= to_bits(terms[i]);
  }
  return {range.low + __builtin_ctzll(any), range.high};
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
