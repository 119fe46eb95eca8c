// Pass one of sums by key on the GPU. Every bin is a short integer, so terms can be added to it
// atomically in any order. docs/internals/proofs.md argues this, under "Sums by key".
#pragma once

#include <reckon/base/atomics.hpp>
#include <reckon/base/integers.hpp>
#include <reckon/exact/bounds.hpp>

namespace reckon::detail {

/// Flags for what a bin's integer cannot record.
enum bin_flag : unsigned {
  bin_has_term = 1U << 0, ///< some term was finite, and was not -0
  bin_has_minus_zero = 1U << 1,
  bin_is_inexact = 1U << 2,
  bin_has_nan = 1U << 3,
  bin_has_plus_infinity = 1U << 4,
  bin_has_minus_infinity = 1U << 5,
  /// A term was above the band. A functor's value may differ between two kernels, if the compiler
  /// fuses its arithmetic in only one, and a crew's band comes from a sample.
  bin_is_unknown = 1U << 6,
};
inline constexpr unsigned bin_flag_bits = 7;

/// One bin's total.
struct band_total {
  int128 sum; ///< in the band's units
  /// Holds the bin_flags, and above them a count. That is of all the terms if the caller asked for
  /// it, and otherwise of only those that lost bits.
  std::uint64_t state;

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t count() const { return state >> bin_flag_bits; }
};

/// One bin, as threads add to it. Its integer is held in 32-bit words, because shared memory has no
/// wider atomic addition. With an odd number of words in all, bins spread over the memory's banks.
struct band_bin {
  /// Each word starts here and not at zero, so that a sum which changes its sign carries nothing.
  static constexpr unsigned bias = 1U << 31;
  /// The most terms that `state` can count.
  static constexpr std::size_t most_terms = (1U << (32 - bin_flag_bits)) - 1;

  unsigned words[4];
  unsigned state;

  RECKON_HOST_DEVICE static band_bin empty() { return {{bias, bias, bias, bias}, 0}; }

  RECKON_HOST_DEVICE void count_one() { atomic_add(state, 1U << bin_flag_bits); }
  RECKON_HOST_DEVICE void note(unsigned flags) { atomic_or(state, flags); }

  /// Adds value * 2^shift, for a shift below 64. Any number of threads may do so at once.
  ///
  /// There is no loop here. After a loop that waits on an atomic operation, nvcc lets a warp's
  /// lanes stay apart, which makes the kernel five times as slow.
  template <class Value>
  RECKON_HOST_DEVICE void add(Value value, unsigned shift) {
    unsigned* const word = &words[shift / 32];
    const unsigned digit = static_cast<unsigned>(value) << shift % 32;
    const unsigned old = atomic_add(word[0], digit);
    Value rest = (value >> 1 >> (31 - shift % 32)) + (old + digit < old ? 1 : 0);
    rest = add_digit(word[1], rest);
    if (sizeof(Value) == 8 || rest != 0) {
      rest = add_digit(word[2], rest);
      if (rest != 0 && shift < 32) [[unlikely]] {
        add_digit(word[3], rest);
      }
    }
    // The bin's first addition finds its word untouched, whichever word that is. Few others do.
    if (old == bias) [[unlikely]] {
      atomic_or(state, bin_has_term);
    }
  }

  [[nodiscard]] RECKON_HOST_DEVICE band_total total() const {
    band_total all{0, state};
    for (unsigned i = 0; i < 4; ++i) {
      all.sum += int128{static_cast<std::int32_t>(words[i] - bias)} << 32 * i;
    }
    return all;
  }

private:
  /// Adds the low 32 bits of `rest`, and returns what is left for the next word. The addition
  /// returns the old word, which tells this thread whether it must carry.
  template <class Value>
  RECKON_HOST_DEVICE static Value add_digit(unsigned& word, Value rest) {
    const auto digit = static_cast<unsigned>(rest);
    const unsigned old = digit != 0 ? atomic_add(word, digit) : 0;
    return (rest >> 16 >> 16) + (old + digit < old ? 1 : 0);
  }
};

/// How a bin's integer is held in global memory: as three signed digits, which never carry. The top
/// one has room for the sum of all the terms, and the others for most_additions.
struct band_digits {
  static constexpr unsigned count = 3;
  static constexpr unsigned middle_bits = 40;
  static constexpr std::size_t most_additions = std::size_t{1} << (63 - middle_bits);

  unsigned top;    ///< the place of the top digit, which is at most 63
  unsigned middle; ///< and of the middle one

  RECKON_HOST_DEVICE void split(int128 value, std::int64_t (&digits)[count]) const {
    const auto magnitude = static_cast<uint128>(value < 0 ? -value : value);
    const std::uint64_t lower =
        static_cast<std::uint64_t>(magnitude) & ((std::uint64_t{1} << top) - 1);
    digits[0] = static_cast<std::int64_t>(magnitude >> top);
    digits[1] = static_cast<std::int64_t>(lower >> middle);
    digits[2] = static_cast<std::int64_t>(lower & ((std::uint64_t{1} << middle) - 1));
    for (std::int64_t& digit : digits) {
      digit = value < 0 ? -digit : digit;
    }
  }

  [[nodiscard]] RECKON_HOST_DEVICE int128 joined(const std::int64_t (&digits)[count]) const {
    return (int128{digits[0]} << top) + (int128{digits[1]} << middle) + digits[2];
  }
};

/// The binary places that the bins hold, which are the same for all. They run down from the largest
/// term, and a term's bits below them are dropped.
template <real T>
class sum_band {
  using format = ieee<T>;
  using signed_bits = std::make_signed_t<bits_of<T>>;

public:
  /// Rises with a finite value's exponent, and is zero for infinities and NaNs.
  RECKON_HOST_DEVICE static unsigned level_of(T x) {
    return (decode(x).position + 1) & format::special_field;
  }

  /// The band for `terms` terms in all, whose greatest level is given. It leaves room for their
  /// sum, for a sign and for the bias.
  RECKON_HOST_DEVICE sum_band(unsigned highest_level, std::size_t terms) {
    const int room = 126 - format::precision - (64 - leading_zeros(terms));
    const int highest = larger<int>(static_cast<int>(highest_level) - 1, 1);
    lowest_ = larger<int>(highest - smaller<int>(room, 63), 1);
    most_shift_ = static_cast<unsigned>(highest - lowest_);
    // A large term then changes only the top digit, or for a double the top two.
    const int top = larger<int>(highest - lowest_ + 63 - room, 0);
    digits_ = {static_cast<unsigned>(top),
               static_cast<unsigned>(larger<int>(top - int{band_digits::middle_bits}, 0))};
  }

  /// Returns a level that is `margin` above this one, or as high as any can be.
  RECKON_HOST_DEVICE static unsigned above(unsigned level, unsigned margin) {
    return smaller<unsigned>(level + margin, format::special_field);
  }

  [[nodiscard]] RECKON_HOST_DEVICE band_digits digits() const { return digits_; }

  /// Any number of threads may add to a bin at once. If `Counts`, its count includes every term.
  /// The bin has band_bin's count_one(), note() and add().
  template <bool Counts, class Bin>
  RECKON_HOST_DEVICE void add(Bin& bin, T x) const {
    if constexpr (Counts) {
      bin.count_one();
    }
    const bits_of<T> bits = to_bits(x);
    const auto field =
        static_cast<unsigned>(top_word(x)) << 1 >> (32 - format::width + format::precision);
    auto magnitude =
        static_cast<signed_bits>((bits & (format::hidden_bit - 1)) | format::hidden_bit);
    unsigned shift = field - static_cast<unsigned>(lowest_);
    if (shift > most_shift_) [[unlikely]] {
      // x is outside the band, zero, subnormal or not finite.
      if (is_zero(x) || field >= static_cast<unsigned>(lowest_)) {
        bin.note(flag_for(x));
        return;
      }
      const decoded<T> term = decode(x);
      const int dropped =
          smaller<int>(lowest_ - static_cast<int>(term.position), format::width - 1);
      if (term.significand >> dropped << dropped != term.significand) {
        bin.note(bin_is_inexact);
        if constexpr (!Counts) {
          bin.count_one();
        }
      }
      magnitude = static_cast<signed_bits>(term.significand >> dropped);
      shift = 0;
    }
    bin.add(top_word(x) < 0 ? -magnitude : magnitude, shift);
  }

  /// On the host this needs the default floating-point environment.
  [[nodiscard]] RECKON_HOST_DEVICE enclosure<1> enclose(const band_total& total) const {
    const auto has = [&total](unsigned flags) { return (total.state & flags) != 0; };
    if (has(bin_has_nan | bin_has_plus_infinity | bin_has_minus_infinity)) {
      const bool minus = has(bin_has_minus_infinity);
      return enclosure<1>::special(
          has(bin_has_nan) || (minus && has(bin_has_plus_infinity))
              ? canonical_nan<double>()
              : from_bits<double>(ieee<double>::infinity | (minus ? ieee<double>::sign_bit : 0)));
    }
    if (has(bin_is_unknown)) {
      return unknown_value();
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
  /// For a term that adds nothing to the integer.
  RECKON_HOST_DEVICE static unsigned flag_for(T x) {
    if (is_finite(x) && !is_zero(x)) {
      return bin_is_unknown;
    }
    return is_nan(x)    ? bin_has_nan
           : is_zero(x) ? (has_sign(x) ? bin_has_minus_zero : bin_has_term)
                        : (has_sign(x) ? bin_has_minus_infinity : bin_has_plus_infinity);
  }

  /// Returns count * scale of the band's units. Each is a multiple of the smallest subnormal.
  [[nodiscard]] RECKON_HOST_DEVICE double in_units(std::int64_t count, double scale) const {
    const int field = lowest_ + format::lowest_exponent - 1 + 1023;
    const auto unit = from_bits<double>(field > 0 ? static_cast<std::uint64_t>(field) << 52
                                                  : std::uint64_t{1} << (field + 51));
    return multiply_nearest(multiply_nearest(static_cast<double>(count), scale), unit);
  }

  int lowest_; ///< the position, as decode() gives it, of a term whose last bit is one unit
  unsigned most_shift_;
  band_digits digits_{};
};

} // namespace reckon::detail
