// Pass one of sums by key on the GPU. Every bin is a short integer, so terms can be added to it
// atomically in any order. docs/rounding.md argues this, under "Sums by key".
#pragma once

#include <reckon/base/atomics.hpp>
#include <reckon/base/config.hpp>
#include <reckon/base/integers.hpp>
#include <reckon/exact/enclosure.hpp>
#include <reckon/exact/ieee.hpp>

#include <cstddef>
#include <cstdint>

namespace reckon::detail {

/// Flags for what a bin's integer cannot record.
enum bin_flag : unsigned {
  bin_has_term = 1U << 0, ///< some term was finite, and was not -0
  bin_has_minus_zero = 1U << 1,
  bin_is_inexact = 1U << 2,
  bin_has_nan = 1U << 3,
  bin_has_plus_infinity = 1U << 4,
  bin_has_minus_infinity = 1U << 5,
};
inline constexpr unsigned bin_flag_bits = 6;

/// One bin's total.
struct window_total {
  int128 sum; ///< in the window's units
  /// Holds the bin_flags, and above them a count that includes every term that lost bits.
  std::uint64_t state;

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t count() const { return state >> bin_flag_bits; }
};

/// The binary places that the bins hold, which are the same for all. They run down from the largest
/// term, and a term's bits below them are dropped.
///
/// A bin is `words` 32-bit words, because shared memory has no wider atomic addition. Then comes
/// one word for its state. All those words lie `stride` apart.
template <real T>
class sum_window {
  using format = ieee<T>;
  /// Each word starts here and not at zero, so that a sum which changes its sign carries nothing.
  static constexpr unsigned bias = 1U << 31;

public:
  static constexpr unsigned words = std::same_as<T, float> ? 3 : 4;
  /// The most terms that one bin's words may take.
  static constexpr std::size_t most_terms = (1U << (32 - bin_flag_bits)) - 1;

  /// Rises with a finite value's exponent, and is zero for infinities and NaNs.
  RECKON_HOST_DEVICE static unsigned level_of(T x) {
    return (decode(x).position + 1) & format::special_field;
  }

  /// The window for `terms` terms in all, whose greatest level is given. It leaves room for their
  /// sum, for a sign and for the bias.
  RECKON_HOST_DEVICE sum_window(unsigned highest_level, std::size_t terms) {
    const int room = 32 * int{words} - 2 - format::precision - (64 - leading_zeros(terms));
    lowest_ = larger<int>(static_cast<int>(highest_level) - 1 - smaller<int>(room, 63), 1);
  }

  RECKON_HOST_DEVICE static void clear(unsigned* bin, unsigned stride) {
    for (unsigned i = 0; i < words; ++i) {
      bin[std::size_t{i * stride}] = bias;
    }
    bin[std::size_t{words * stride}] = 0;
  }

  /// Any number of threads may add to a bin at once. If `Counts`, its count includes every term.
  template <bool Counts>
  RECKON_HOST_DEVICE void add(unsigned* bin, unsigned stride, T x) const {
    unsigned& state = bin[std::size_t{words * stride}];
    if constexpr (Counts) {
      atomic_add(state, 1U << bin_flag_bits);
    }
    const decoded<T> term = decode(x);
    auto magnitude = static_cast<std::int64_t>(term.significand);
    int shift = static_cast<int>(term.position) - lowest_;
    if (shift < 0 || magnitude == 0 || term.position == format::special_field) [[unlikely]] {
      if (magnitude == 0 || term.position == format::special_field) {
        atomic_or(state, flag_for(x));
        return;
      }
      const int dropped = smaller<int>(-shift, 62);
      if (magnitude >> dropped << dropped != magnitude) {
        atomic_or(state, bin_is_inexact);
        if constexpr (!Counts) {
          atomic_add(state, 1U << bin_flag_bits);
        }
      }
      magnitude >>= dropped;
      shift = 0;
    }

    // The term is added a word at a time, from its lowest. Each addition returns the old word,
    // which tells this thread whether it must carry.
    const std::int64_t value = term.sign < 0 ? -magnitude : magnitude;
    const auto offset = static_cast<unsigned>(shift) % 32;
    unsigned word = static_cast<unsigned>(shift) / 32;
    auto digit = static_cast<unsigned>(value) << offset;
    unsigned old = atomic_add(bin[std::size_t{word * stride}], digit);
    if (old == bias) { // the bin's first term finds this, and few others do
      atomic_or(state, bin_has_term);
    }
    std::int64_t rest = (value >> (32 - offset)) + (old + digit < old ? 1 : 0);
    RECKON_DETAIL_NO_UNROLL
    while (rest != 0 && ++word < words) {
      digit = static_cast<unsigned>(rest);
      old = atomic_add(bin[std::size_t{word * stride}], digit);
      rest = (rest >> 32) + (old + digit < old ? 1 : 0);
    }
  }

  RECKON_HOST_DEVICE static window_total total_of(const unsigned* bin, unsigned stride) {
    window_total total{0, bin[std::size_t{words * stride}]};
    for (unsigned i = 0; i < words; ++i) {
      total.sum += int128{static_cast<std::int32_t>(bin[std::size_t{i * stride}] - bias)} << 32 * i;
    }
    return total;
  }

  /// On the host this needs the default floating-point environment.
  [[nodiscard]] RECKON_HOST_DEVICE enclosure<1> enclose(const window_total& total) const {
    const auto has = [&total](unsigned flags) { return (total.state & flags) != 0; };
    if (has(bin_has_nan | bin_has_plus_infinity | bin_has_minus_infinity)) {
      const bool minus = has(bin_has_minus_infinity);
      return enclosure<1>::special(
          has(bin_has_nan) || (minus && has(bin_has_plus_infinity))
              ? canonical_nan<double>()
              : from_bits<double>(ieee<double>::infinity | (minus ? ieee<double>::sign_bit : 0)));
    }
    auto sum = enclosure<1>::empty();
    if (has(bin_has_term)) {
      // A double holds each of three pieces exactly, unless it overflows and so decides nothing.
      constexpr std::int64_t mask = (std::int64_t{1} << 43) - 1;
      sum.add(in_units(static_cast<std::int64_t>(total.sum >> 86), 0x1p86));
      sum.add(in_units(static_cast<std::int64_t>(total.sum >> 43) & mask, 0x1p43));
      sum.add(in_units(static_cast<std::int64_t>(total.sum) & mask, 1));
    }
    if (has(bin_is_inexact)) {
      const double lost = in_units(static_cast<std::int64_t>(total.count()), 1);
      sum.rest.add(interval{-lost, lost});
    }
    return sum;
  }

private:
  /// For a zero, an infinity or a NaN.
  RECKON_HOST_DEVICE static unsigned flag_for(T x) {
    return is_nan(x)    ? bin_has_nan
           : is_zero(x) ? (has_sign(x) ? bin_has_minus_zero : bin_has_term)
                        : (has_sign(x) ? bin_has_minus_infinity : bin_has_plus_infinity);
  }

  /// Returns count * scale of the window's units. Each is a multiple of the smallest subnormal.
  [[nodiscard]] RECKON_HOST_DEVICE double in_units(std::int64_t count, double scale) const {
    const int field = lowest_ + format::lowest_exponent - 1 + 1023;
    const auto unit = from_bits<double>(field > 0 ? static_cast<std::uint64_t>(field) << 52
                                                  : std::uint64_t{1} << (field + 51));
    return multiply_nearest(multiply_nearest(static_cast<double>(count), scale), unit);
  }

  int lowest_; ///< the position, as decode() gives it, of a term whose last bit is one unit
};

} // namespace reckon::detail
