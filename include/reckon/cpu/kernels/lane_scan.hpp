// Running sums on the CPU. One pass is enough, because a walker keeps its exact total from strip to
// strip. It tries three ways to round a strip's sums, from the quickest to the one that never
// fails.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/base/tuning.hpp>
#include <reckon/cpu/kernels/add_records.hpp>
#include <reckon/cpu/kernels/bit_range.hpp>
#include <reckon/cpu/kernels/lane_bounds.hpp>
#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/exact/balanced_sum.hpp>
#include <reckon/reduction/running_sum.hpp>
#include <reckon/walk/scan_walker.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// A running sum as a high part, which is a multiple of 2^unit, and a low part. The true sum is
/// within `radius` of the two together. docs/rounding.md argues the bounds, under "Running sums".
struct split_sum {
  int unit;
  double high;
  double low;
  double radius;

  /// Adding and then subtracting this value rounds a number to a multiple of 2^exponent.
  static double cutter(int exponent) { return multiply_nearest(1.5, power_of_two(exponent + 52)); }

  static double cut(double x, int exponent) {
    return subtract_nearest(add_nearest(x, cutter(exponent)), cutter(exponent));
  }

  /// Splits the start of up to 512 terms in `range`. The radius is a NaN if that cannot be done.
  static split_sum of(const enclosure<1>& start, bit_range range) {
    static_assert(tuning::cpu_strip <= 512);
    const int above_start = static_cast<int>(magnitude_bits(start.head) >> 52) - 1022;
    const int above_terms = range.empty() ? above_start : range.high + 9;
    const int unit = larger<int>(larger<int>(above_start, above_terms), -900) - 51;
    const double width = width_of(start.rest);
    if (unit > 950 || !is_finite(start) ||
        magnitude_bits(start.rest.down) > to_bits(power_of_two(unit)) ||
        magnitude_bits(width) > to_bits(power_of_two(unit))) {
      return {0, 0, 0, canonical_nan<double>()};
    }
    const double high = cut(start.head, unit);
    const auto [low, error] = two_sum(subtract_nearest(start.head, high), start.rest.down);
    const bool is_exact = is_zero(width) && is_zero(error) &&
                          is_zero(subtract_nearest(low, cut(low, unit - 44))) &&
                          (range.empty() || range.low >= unit - 44);
    return {unit, high, low, is_exact ? 0 : add_up(width, power_of_two(unit - 33))};
  }
};

/// Writes the inclusive sums of `count` finite terms, and returns whether all of them are decided.
/// A sum that is zero comes out as +0.
template <real T>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE bool
scan_in_lanes(const split_sum& start, const T* terms, std::size_t count, T* sums) {
  const lanes cutter = opaque(lanes{} + split_sum::cutter(start.unit));
  const lanes radius = lanes{} + start.radius;
  // A float's bounds are rounded twice, so they need one more unit, unless high + low is a double.
  const lanes unit = lanes{} + power_of_two(start.unit);
  lanes high = lanes{} + start.high;
  lanes low = add_nearest(opaque(lanes{}), opaque(lanes{} + start.low));
  lane_bits differences{};
  for (std::size_t i = 0; i < count; i += lane_count) {
    const lanes x = load_lanes(terms + i);
    const lanes x_high = subtract_by_multiplier(add_nearest(x, cutter), cutter);
    const lanes highs = running_sums(x_high);
    const lanes lows = running_sums(subtract_by_multiplier(x, x_high));
    const lanes own_high = add_nearest(high, highs);
    const lanes own_low = add_nearest(low, lows);
    high = add_nearest(high, last_lane(highs));
    low = add_nearest(low, last_lane(lows));

    lanes margin = radius;
    if constexpr (std::same_as<T, float>) {
      margin = add_nearest(margin,
                           unless_zero(bits_as<lanes>(to_bits(own_low) | to_bits(radius)), unit));
    }
    lanes below = add_nearest(own_high, subtract_by_multiplier(own_low, margin));
    lanes above = add_nearest(own_high, add_nearest(own_low, margin));
    store_lanes(sums + i, above);
    if constexpr (std::same_as<T, float>) {
      below = nearest_floats(below);
      above = nearest_floats(above);
    }
    differences |= to_bits(below) ^ to_bits(above);
  }
  return highest_lane(differences) == 0;
}

/// Adds terms to an exact total, which must be freshly carried. It may move them about.
template <bool Filters, real T>
void add_terms(long_accumulator<running_format<T>>& total, T* terms, std::size_t count) {
  std::size_t kept = Filters ? 0 : count;
  for (std::size_t i = kept; i < count; ++i) {
    terms[kept] = terms[i];
    kept += is_absent<Filters>(terms[i]) ? 0U : 1U;
  }
  on_cpu::add_records(sum_of_values<T, T>{}, total,
                      record_block<record<T, 1>>{{terms}, kept, 0, nullptr});
}

/// Does what group_walker does for a running sum, in vector lanes. Its groups must be whole strips.
template <real T, bool Filters>
class lane_group_walker : public walker_base<term_entry<T>> {
public:
  using job = level_job<typename scan_adder<T, Filters, 1>::stored>;
  static constexpr bool reads_oldest = true;

  template <class Reader>
  void start(const job& /*work*/, const Reader& /*reader*/, const stretch& mine,
             std::int64_t* /*limbs*/) {
    track_ = mine.track;
  }

  template <class Reader, class Strip>
  void walk(const job& work, const Reader& /*reader*/, Strip& strip, std::size_t position,
            unsigned count) {
    auto& total = member<0>(work.level[position / work.group * work.shape.tracks + track_]);
    if (position % work.group == 0) {
      total = {};
    }
    on_cpu::add_terms<Filters>(total, reinterpret_cast<T*>(strip.oldest_entries), count);
  }

private:
  std::size_t track_ = 0;
};

template <real T, bool Filters>
class lane_scan_walker : public walker_base<term_entry<T>> {
public:
  using adder = scan_adder<T, Filters, 1>;
  using totaller = lane_group_walker<T, Filters>;
  using job = scan_job<T, adder>;
  using result = T;
  static constexpr bool reads_oldest = true;

  template <class Reader>
  void start(const job& work, const Reader& reader, const stretch& mine, std::int64_t* /*limbs*/) {
    line_ = work.shape.line_at(mine.begin);
    is_empty_ = mine.begin == line_.begin && member<0>(work.start).seen == 0;
    last_ = 0;
    if (!is_empty_) {
      const balanced_sum<T> before(work.total_before(reader, mine, line_, &total_.limbs[0]));
      total_.seen = before.seen();
      last_ = before.value();
    }
  }

  template <class Reader, class Strip>
  void walk(const job& work, const Reader& /*reader*/, Strip& strip, std::size_t position,
            unsigned count) {
    for (std::size_t k = 0, length = 0; k < count; k += length) {
      if (position + k == line_.end) {
        line_ = work.shape.line_after(line_);
        is_empty_ = true;
        last_ = 0;
      }
      length = smaller(count - k, line_.end - (position + k));
      length -= length >= tuning::least_terms_to_scan_in_lanes ? length % cut_step : 0;
      T* const terms = reinterpret_cast<T*>(strip.oldest_entries) + k;
      T* const sums = strip.results + k;
      if (line_.is_gap) {
        fill(sums, length, canonical_nan<T>());
        continue;
      }
      write_sums(terms, length, sums);
      const T before = last_;
      last_ = sums[length - 1];
      if (work.is_exclusive) {
        std::memmove(sums + 1, sums, (length - 1) * sizeof(T));
        sums[0] = before;
      }
      if (position + k + length != line_.end) {
        on_cpu::add_terms<Filters>(total(), terms, length);
      }
    }
  }

private:
  static void fill(T* sums, std::size_t count, T value) {
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] = value;
    }
  }

  /// Short lines never need their limbs, so those are cleared only here.
  long_accumulator<running_format<T>>& total() {
    if (is_empty_) {
      total_ = {};
      is_empty_ = false;
    }
    return total_;
  }

  void write_sums(T* terms, std::size_t count, T* sums) {
    const auto start = is_empty_ ? running_total<T>::empty()
                                 : running_total<T>::of(balanced_sum<T>(total_.span()));
    if (!try_lanes(start, terms, count, sums) &&
        !try_one_by_one(running_estimate<T>(start), terms, count, sums)) {
      auto copy = total();
      try_one_by_one(balanced_sum<T>(copy.span()), terms, count, sums);
    }
  }

  static bool try_lanes(const running_total<T>& start, T* terms, std::size_t count, T* sums) {
    if (count < tuning::least_terms_to_scan_in_lanes || !has_vector_instructions()) {
      return false;
    }
    // After a term with a plus sign, no sum is -0, and adding +0 changes nothing.
    const bool has_plus = (start.seen & seen_plus) != 0;
    for (std::size_t i = 0; Filters && has_plus && i < count; ++i) {
      terms[i] = is_absent<Filters>(terms[i]) ? 0 : terms[i];
    }
    const surveyed_values found = survey(terms, count);
    if (found.all_finite && has_special(start.seen)) {
      fill(sums, count, start.value());
      return true;
    }
    if (!found.all_finite || (!has_plus && to_bits(terms[0]) == ieee<T>::sign_bit)) {
      return false;
    }
    const split_sum split = split_sum::of(start.sum, found.range);
    return !is_nan(split.radius) && scan_in_lanes(split, terms, count, sums);
  }

  template <class Sum>
  bool try_one_by_one(const Sum& start, const T* terms, std::size_t count, T* sums) const {
    running_outputs<T, Sum, Filters> outputs{start, last_};
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] = outputs.next(terms[i], false);
      if (is_undecided(sums[i])) {
        return false;
      }
    }
    return true;
  }

  long_accumulator<running_format<T>> total_;
  line_span line_;
  T last_; ///< the rounded sum so far
  bool is_empty_;
};

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
