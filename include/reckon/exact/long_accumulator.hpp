// An exact sum as a value, and its one rounding.
#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/exact/ieee.hpp>
#include <reckon/exact/limb_column.hpp>

#include <cstdint>

namespace reckon::detail {

/// For a value above zero.
RECKON_HOST_DEVICE inline int leading_zeros(std::int64_t value) {
  return RECKON_DETAIL_DEVICE_ELSE_HOST(__clzll(value),
                                        __builtin_clzll(static_cast<std::uint64_t>(value)));
}

/// All zero bytes is the empty sum.
template <class Format>
struct long_accumulator {
  std::int64_t limbs[Format::limb_count];
  unsigned seen;

  /// Both must be freshly carried, and so is the result.
  RECKON_HOST_DEVICE void merge(const long_accumulator& other) {
    for (int i = 0; i < Format::limb_count; ++i) {
      limbs[i] += other.limbs[i];
    }
    seen |= other.seen;
    carry();
  }

  /// The sum, rounded to nearest, ties to even. It works in place, and leaves the limbs holding
  /// the sum's magnitude: a copy would cost a kernel hundreds of bytes of stack for every thread.
  template <real T>
  RECKON_HOST_DEVICE T round() {
    using format = ieee<T>;
    constexpr unsigned infinities = seen_plus_infinity | seen_minus_infinity;
    if ((seen & seen_nan) != 0 || (seen & infinities) == infinities) {
      return from_bits<T>(format::quiet_nan);
    }
    if ((seen & infinities) != 0) {
      return from_bits<T>(format::infinity |
                          ((seen & seen_plus_infinity) != 0 ? 0 : format::sign_bit));
    }

    const bool negative = take_magnitude();
    int leading = Format::limb_count - 1;
    RECKON_DETAIL_NO_UNROLL
    while (leading >= 0 && limbs[leading] == 0) {
      --leading;
    }
    if (leading < 0) {
      // Terms that all have a minus sign sum to zero only if each is -0.
      return from_bits<T>((seen & (seen_plus | seen_minus)) == seen_minus ? format::sign_bit : 0);
    }

    // Gather the top 64 bits, and whether any bit below them is set.
    const int gap = leading_zeros(limbs[leading]);
    std::uint64_t top = 0;
    bool sticky = false;
    RECKON_DETAIL_NO_UNROLL
    for (int i = leading, shift = gap; i >= 0; --i, shift -= Format::digit_bits) {
      const auto digit = static_cast<std::uint64_t>(limbs[i]);
      if (shift >= 0) {
        top |= digit << shift;
      } else if (shift > -64) {
        top |= digit >> -shift;
        sticky = sticky || digit << (64 + shift) != 0;
      } else {
        sticky = sticky || digit != 0;
      }
    }
    return round_to<T>(negative, top, leading * Format::digit_bits + Format::lowest_exponent - gap,
                       sticky);
  }

private:
  RECKON_HOST_DEVICE void carry() { limb_column<Format>(limbs).carry(); }

  /// Returns whether the sum was negative.
  RECKON_HOST_DEVICE bool take_magnitude() {
    carry();
    const bool negative = limbs[Format::limb_count - 1] < 0;
    if (negative) {
      RECKON_DETAIL_NO_UNROLL
      for (std::int64_t& limb : limbs) {
        limb = -limb;
      }
      carry();
    }
    return negative;
  }
};

} // namespace reckon::detail
