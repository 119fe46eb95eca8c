// The bit patterns of the floating formats. This file inspects values with integer operations only,
// so neither fast-math nor flush-to-zero can change a result.
#pragma once

#include <reckon/base/number.hpp>

#include <cstring>

namespace reckon::detail {

template <floating T>
struct ieee {
  /// A short format's bits are kept in 32, so that arithmetic does not promote them to int.
  using bits = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
  using stored_bits = std::conditional_t<sizeof(T) == 2, std::uint16_t, bits>;

  static constexpr int width = 8 * sizeof(T);
  static constexpr int precision = precision_of<T>;
  /// The exponent field of infinities and NaNs.
  static constexpr int special_field = (1 << (width - precision)) - 1;
  /// The smallest subnormal is 2^lowest_exponent.
  static constexpr int lowest_exponent = 2 - (special_field / 2) - precision;

  static constexpr bits hidden_bit = bits{1} << (precision - 1);
  static constexpr bits sign_bit = bits{1} << (width - 1);
  static constexpr bits infinity = sign_bit - hidden_bit;
  static constexpr bits quiet_nan = infinity | (hidden_bit >> 1);
};

template <floating T>
using bits_of = ieee<T>::bits;

/// Returns `value`, but hides it from the host's optimiser, at the cost of no instruction. Device
/// code needs no such barrier, because nvcc never assumes finite values or reassociates.
template <class T>
RECKON_HOST_DEVICE inline T opaque(T value) {
#ifndef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T>) {
    asm("" : "+r"(value));
  } else {
#ifdef __x86_64__
    asm("" : "+x"(value));
#else
    asm("" : "+w"(value));
#endif
  }
#endif
  return value;
}

/// Hides two values at once, so that the optimiser takes neither for the same as before.
template <real T>
RECKON_HOST_DEVICE inline void opaque_together([[maybe_unused]] T& a, [[maybe_unused]] T& b) {
#ifndef __CUDA_ARCH__
#ifdef __x86_64__
  asm("" : "+x"(a), "+x"(b));
#else
  asm("" : "+w"(a), "+w"(b));
#endif
#endif
}

template <floating T>
RECKON_HOST_DEVICE inline bits_of<T> to_bits(T value) {
  typename ieee<T>::stored_bits bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return opaque<bits_of<T>>(bits);
}

template <floating T>
RECKON_HOST_DEVICE inline T from_bits(bits_of<T> bits) {
  const typename ieee<T>::stored_bits stored = opaque(bits) & (2 * ieee<T>::sign_bit - 1);
  T value{};
  std::memcpy(static_cast<void*>(&value), &stored, sizeof value);
  return value;
}

template <floating T>
RECKON_HOST_DEVICE inline bits_of<T> magnitude_bits(T value) {
  return to_bits(value) & ~ieee<T>::sign_bit;
}

/// Returns the top 32 bits of a pattern, padded with zeros if it has fewer.
template <floating T>
RECKON_HOST_DEVICE constexpr std::int32_t top_of(bits_of<T> bits) {
  if constexpr (ieee<T>::width < 32) {
    return static_cast<std::int32_t>(bits << (32 - ieee<T>::width));
  } else {
    return static_cast<std::int32_t>(bits >> (ieee<T>::width - 32));
  }
}

/// The top 32 bits, which hold the sign and the exponent. They are negative if the sign bit is set.
template <floating T>
RECKON_HOST_DEVICE inline std::int32_t top_word(T value) {
  return top_of<T>(to_bits(value));
}

template <floating T>
RECKON_HOST_DEVICE inline bool is_zero(T value) {
  return magnitude_bits(value) == 0;
}

template <floating T>
RECKON_HOST_DEVICE inline bool is_finite(T value) {
  constexpr auto field = top_of<T>(ieee<T>::infinity);
  return (top_word(value) & field) != field;
}

template <floating T>
RECKON_HOST_DEVICE inline bool is_nan(T value) {
  return magnitude_bits(value) > ieee<T>::infinity;
}

template <floating T>
RECKON_HOST_DEVICE inline bool has_sign(T value) {
  return (to_bits(value) & ieee<T>::sign_bit) != 0;
}

template <floating T>
RECKON_HOST_DEVICE inline T canonical_nan() {
  return from_bits<T>(ieee<T>::quiet_nan);
}

/// Pass one returns this marker for a result that it cannot decide. It is a NaN with a payload,
/// which no real result is, so the output itself records which results pass two must compute.
template <floating T>
RECKON_HOST_DEVICE inline T undecided() {
  return from_bits<T>(ieee<T>::quiet_nan | 1);
}

template <floating T>
RECKON_HOST_DEVICE inline bool is_undecided(T value) {
  return to_bits(value) == (ieee<T>::quiet_nan | 1);
}

/// The identity of rounded addition: x + -0 is x for every x, both zeros included.
RECKON_HOST_DEVICE inline double negative_zero() {
  return from_bits<double>(ieee<double>::sign_bit);
}

/// Flips the sign bit. Under --use_fast_math, `-x` may flush a subnormal float.
template <floating T>
RECKON_HOST_DEVICE inline T negated(T x) {
  return from_bits<T>(to_bits(x) ^ ieee<T>::sign_bit);
}

/// The exponent must be that of a normal double.
RECKON_HOST_DEVICE inline double power_of_two(int exponent) {
  return from_bits<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// Counts the leading zero bits. Zero has 64.
RECKON_HOST_DEVICE inline int leading_zeros(std::uint64_t value) {
  return RECKON_DETAIL_DEVICE_ELSE_HOST(__clzll(static_cast<long long>(value)),
                                        value == 0 ? 64 : __builtin_clzll(value));
}

/// The magnitude of a finite value is significand * 2^(position + lowest_exponent - 1).
template <floating T>
struct decoded {
  bits_of<T> significand;
  unsigned position; ///< 1 for subnormals; special_field for infinities and NaNs
  std::int32_t sign; ///< the value's top 32 bits, which are negative if its sign bit is set
};

template <floating T>
RECKON_HOST_DEVICE inline decoded<T> decode(T value) {
  using format = ieee<T>;
  const bits_of<T> bits = to_bits(value);
  const auto field = static_cast<unsigned>(bits >> (format::precision - 1)) & format::special_field;
  const bits_of<T> fraction = bits & (format::hidden_bit - 1);
  return {field == 0 ? fraction : fraction | format::hidden_bit, field == 0 ? 1 : field,
          top_word(value)};
}

/// Rounds (top + f) * 2^exponent to nearest, ties to even. Bit 63 of `top` must be set. The
/// fraction f lies in [0, 1), and `sticky` says whether it is above zero.
template <floating T>
RECKON_HOST_DEVICE inline T round_to(bool negative, std::uint64_t top, int exponent, bool sticky) {
  using format = ieee<T>;
  // A subnormal result keeps fewer bits than a normal one.
  const int below_lowest = format::lowest_exponent - exponent;
  const int dropped = below_lowest > 64 - format::precision ? below_lowest : 64 - format::precision;
  const int steps = dropped - below_lowest; // from the lowest exponent to that of the last bit kept

  std::uint64_t magnitude = 0;
  if (steps >= format::special_field - 1) {
    magnitude = format::infinity;
  } else if (dropped <= 64) {
    const std::uint64_t half = std::uint64_t{1} << (dropped - 1);
    const std::uint64_t kept = (top >> (dropped - 1)) >> 1;
    const bool above_half = sticky || (top & (half - 1)) != 0;
    const bool up = (top & half) != 0 && (above_half || (kept & 1) != 0);
    // The hidden bit adds one to the exponent field, and so does a carry out of the significand:
    // that covers the step from subnormal to normal, and from the largest value to infinity.
    magnitude =
        (static_cast<std::uint64_t>(steps) << (format::precision - 1)) + kept + (up ? 1 : 0);
  }
  return from_bits<T>(static_cast<bits_of<T>>(magnitude) | (negative ? format::sign_bit : 0));
}

/// Rounds magnitude * 2^exponent to nearest, ties to even.
template <floating T>
RECKON_HOST_DEVICE inline T round_scaled(bool negative, std::uint64_t magnitude, int exponent) {
  if (magnitude == 0) {
    return from_bits<T>(negative ? ieee<T>::sign_bit : 0);
  }
  const int zeros = leading_zeros(magnitude);
  return round_to<T>(negative, magnitude << zeros, exponent - zeros, false);
}

/// Converts any number to any floating format, rounding once to nearest, ties to even. A NaN
/// becomes the canonical one.
template <floating To, number From>
RECKON_HOST_DEVICE inline To to_format(From x) {
  if constexpr (integer<From>) {
    const int128 whole = x; // NOLINT(bugprone-signed-char-misuse): it is a number
    return round_scaled<To>(whole < 0, static_cast<std::uint64_t>(whole < 0 ? -whole : whole), 0);
  } else {
    if (!is_finite(x)) {
      return is_nan(x) ? canonical_nan<To>()
                       : from_bits<To>(ieee<To>::infinity | (has_sign(x) ? ieee<To>::sign_bit : 0));
    }
    const decoded<From> parts = decode(x);
    return round_scaled<To>(parts.sign < 0, parts.significand,
                            static_cast<int>(parts.position) + ieee<From>::lowest_exponent - 1);
  }
}

/// Returns an element as a term, exactly.
template <class T>
RECKON_HOST_DEVICE inline term_type<T> as_term(T x) {
  if constexpr (!shorter_than_float<T>) {
    return x;
  } else {
    using from = ieee<T>;
    using to = ieee<float>;
    constexpr int shift = to::precision - from::precision;
    if constexpr (from::special_field == to::special_field) {
      return from_bits<float>(to_bits(x) << shift);
#ifdef __CUDA_ARCH__
    } else if constexpr (from::precision == 11) {
      float wide = 0;
      asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(static_cast<std::uint16_t>(to_bits(x))));
      return wide;
#endif
    } else {
      constexpr std::uint32_t rebias =
          (to::special_field - from::special_field) / 2 * to::hidden_bit;
      const std::uint32_t magnitude = magnitude_bits(x);
      if (magnitude - from::hidden_bit >= from::infinity - from::hidden_bit && magnitude != 0) {
        return to_format<float>(x); // a subnormal, an infinity or a NaN
      }
      return from_bits<float>((magnitude != 0 ? (magnitude << shift) + rebias : 0) |
                              (has_sign(x) ? to::sign_bit : 0));
    }
  }
}

} // namespace reckon::detail
