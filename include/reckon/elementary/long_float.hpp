// The arithmetic of the slow path: floating point with 256 bits, and an exponent that cannot
// overflow.
//
// A product is off by less than 2^-252 of itself, and a sum by less than 2^-254 of its larger term.
// A sum of two doubles whose exponents differ by at most 200 is exact. The operations are out of
// line, since they seldom run, and use only integers, so that no compiler flag can change them.
//
// On a GPU, every kernel that can call them pays for their registers and stack. So they take
// references, which need few registers, and the deepest calls work in place, since each temporary
// has a slot of its own.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/exact/rounded.hpp>

namespace reckon::detail::elementary {

struct long_float {
  static constexpr int size = 4;

  /// A fraction, with its lowest word first. It is at least 1/2, unless it is zero.
  std::uint64_t words[size];
  int exponent;
  bool negative;

  /// The double must be finite.
  RECKON_HOST_DEVICE static long_float of(double x) {
    const decoded<double> parts = decode(x);
    const int zeros = leading_zeros(parts.significand) % 64;
    return {{0, 0, 0, parts.significand << zeros},
            static_cast<int>(parts.position) - 1011 - zeros,
            parts.sign < 0};
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool is_zero() const { return words[size - 1] == 0; }

  /// Returns this times 2^twos.
  [[nodiscard]] RECKON_HOST_DEVICE long_float scaled(int twos) const {
    long_float x = *this;
    x.exponent += twos;
    return x;
  }

  RECKON_HOST_DEVICE long_float operator-() const {
    long_float x = *this;
    x.negative = !negative;
    return x;
  }

  /// It must not be zero.
  template <floating T>
  [[nodiscard]] RECKON_HOST_DEVICE T rounded() const {
    return round_to<T>(negative, words[3], exponent - 64, (words[0] | words[1] | words[2]) != 0);
  }

  /// Shifts out the fraction's leading zeros.
  RECKON_HOST_DEVICE void normalise() {
    for (int i = 1; i < size && words[3] == 0; ++i, exponent -= 64) {
      words[3] = words[2];
      words[2] = words[1];
      words[1] = words[0];
      words[0] = 0;
    }
    const int zeros = leading_zeros(words[3]) % 64;
    RECKON_DETAIL_UNROLL
    for (int i = size - 1; i >= 0; --i) {
      words[i] = words[i] << zeros | (i > 0 ? words[i - 1] >> 1 >> (63 - zeros) : 0);
    }
    exponent -= zeros;
  }

  /// Gives the number a higher exponent, and drops the bits that then do not fit.
  RECKON_HOST_DEVICE void align_to(int higher) {
    for (int i = 0; i < size && higher - exponent >= 64; ++i, exponent += 64) {
      words[0] = words[1];
      words[1] = words[2];
      words[2] = words[3];
      words[3] = 0;
    }
    const int places = (higher - exponent) & 63;
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) {
      words[i] = words[i] >> places | (i + 1 < size ? words[i + 1] << 1 << (63 - places) : 0);
    }
    exponent = higher;
  }

  /// Adds `other` to the fraction, or subtracts it. Returns whether that carried or borrowed.
  RECKON_HOST_DEVICE bool add_words(const long_float& other, bool subtracts) {
    uint128 total = subtracts ? 1 : 0;
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < size; ++i, total >>= 64) {
      total += uint128{words[i]} + (subtracts ? ~other.words[i] : other.words[i]);
      words[i] = static_cast<std::uint64_t>(total);
    }
    return (total != 0) != subtracts;
  }
};

[[gnu::noinline]] RECKON_HOST_DEVICE inline void operator+=(long_float& first,
                                                            const long_float& second) {
  if (first.is_zero() || second.is_zero()) {
    first = first.is_zero() ? second : first;
    return;
  }
  long_float sum = first;
  long_float other = second;
  const int exponent = larger<int>(sum.exponent, other.exponent) + 1; // which leaves room to carry
  sum.align_to(exponent);
  other.align_to(exponent);
  if (sum.add_words(other, sum.negative != other.negative)) {
    other = sum;
    sum = {{}, exponent, !sum.negative};
    sum.add_words(other, true);
  }
  sum.normalise();
  first = sum;
}

/// It leaves out the partial products that lie wholly below the result.
[[gnu::noinline]] RECKON_HOST_DEVICE inline void operator*=(long_float& a, const long_float& b) {
  long_float product{{}, a.exponent + b.exponent, a.negative != b.negative};
  uint128 column = 0;
  RECKON_DETAIL_UNROLL
  for (int place = 3; place < 7; ++place) {
    uint128 above = 0;
    RECKON_DETAIL_UNROLL
    for (int i = place - 3; i < 4; ++i) {
      const uint128 part = uint128{a.words[i]} * b.words[place - i];
      column += static_cast<std::uint64_t>(part);
      above += part >> 64;
    }
    if (place > 3) {
      product.words[place - 4] = static_cast<std::uint64_t>(column);
    }
    column = above + (column >> 64);
  }
  product.words[3] = static_cast<std::uint64_t>(column);
  product.normalise();
  a = product;
}

RECKON_HOST_DEVICE inline long_float operator+(long_float a, const long_float& b) {
  a += b;
  return a;
}

RECKON_HOST_DEVICE inline long_float operator-(const long_float& a, const long_float& b) {
  return -b + a;
}

RECKON_HOST_DEVICE inline long_float operator*(long_float a, const long_float& b) {
  a *= b;
  return a;
}

RECKON_HOST_DEVICE inline long_float whole(int number) { return long_float::of(number); }

/// Returns 1 / sqrt(|x|), by Newton's method. The first guess has 19 bits, and each step doubles
/// them.
[[gnu::noinline]] RECKON_HOST_DEVICE inline long_float inverse_root(const long_float& any) {
  const int half = any.exponent >> 1;
  long_float x = any.scaled(-2 * half);
  x.negative = false;
  long_float guess = long_float::of(rough_inverse_root(x.rounded<double>()));
  RECKON_DETAIL_NO_UNROLL
  for (int step = 0; step < 4; ++step) {
    long_float factor = -x;
    factor *= guess;
    factor *= guess;
    factor += whole(3);
    guess *= factor;
    guess.exponent -= 1;
  }
  return guess.scaled(-half);
}

/// The quotient is off by less than 2^-248 of itself.
RECKON_HOST_DEVICE inline long_float operator/(long_float a, const long_float& b) {
  const long_float root = inverse_root(b);
  a.negative = a.negative != b.negative;
  a *= root;
  a *= root;
  return a;
}

/// The number n * slope + offset.
struct linear {
  int slope;
  int offset;

  RECKON_HOST_DEVICE long_float operator()(int n) const { return whole(n * slope + offset); }
};

/// Returns 1 + r(1) (1 + r(2) (1 + ... r(count))), where r(n) = z above(n) / (below(n) also(n)).
/// Most of the functions' series have that form.
[[gnu::noinline]] RECKON_HOST_DEVICE inline long_float
series(const long_float& z, int count, linear above, linear below, linear also = {0, 1}) {
  long_float numerator = whole(1);
  long_float denominator = numerator;
  RECKON_DETAIL_NO_UNROLL
  for (int n = count; n > 0; --n) {
    long_float factor = whole((n * below.slope + below.offset) * (n * also.slope + also.offset));
    denominator *= factor;
    if (above.slope != 0) {
      factor = above(n);
      numerator *= factor;
    }
    numerator *= z;
    numerator += denominator;
  }
  return numerator / denominator;
}

/// Rounds x to 224 bits. If the exact value has at most that many, and x is within 2^-226 of it,
/// this gives the exact value. That is how ties are found.
RECKON_HOST_DEVICE inline long_float snapped(const long_float& x) {
  long_float sum = x + long_float{{0, 0, 0, std::uint64_t{1} << 63}, x.exponent - 224, x.negative};
  sum.words[0] &= ~std::uint64_t{0} << 32;
  return sum;
}

} // namespace reckon::detail::elementary
