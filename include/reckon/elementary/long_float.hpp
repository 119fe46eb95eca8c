// The arithmetic of the slow paths: floating point with 128 or 256 bits, and an exponent that
// cannot overflow.
//
// The bounds in the comments here and in the functions are for 256 bits. With 128 they are 2^128
// times as large, unless one is given.
//
// A product is off by less than 2^-252 of itself, and a sum by less than 2^-254 of its larger term.
// A sum of two doubles whose exponents differ by at most 200, or 72, is exact. The operations use
// only integers, so that no compiler flag can change them.
//
// On a GPU, every kernel that can call them pays for their registers and stack. So those of 256
// bits, which almost never run, are out of line and take references. The deepest calls work in
// place, since each temporary has a slot of its own.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/exact/rounded.hpp>

namespace reckon::detail::elementary {

template <int Size>
  requires(Size == 2 || Size == 4)
struct long_float {
  static constexpr int bits = 64 * Size;
  static constexpr int top = Size - 1;

  /// A fraction, with its lowest word first. It is at least 1/2, unless it is zero.
  std::uint64_t words[Size];
  int exponent;
  bool negative;

  /// The double must be finite.
  RECKON_HOST_DEVICE static long_float of(double x) {
    const decoded<double> parts = decode(x);
    const int zeros = leading_zeros(parts.significand) % 64;
    long_float made{{}, static_cast<int>(parts.position) - 1011 - zeros, parts.sign < 0};
    made.words[top] = parts.significand << zeros;
    return made;
  }

  /// Drops the words that do not fit.
  RECKON_HOST_DEVICE static long_float of(const long_float<4>& x) {
    long_float made{{}, x.exponent, x.negative};
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      made.words[i] = x.words[4 - Size + i];
    }
    return made;
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool is_zero() const { return words[top] == 0; }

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
    std::uint64_t lower = 0;
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < top; ++i) {
      lower |= words[i];
    }
    return round_to<T>(negative, words[top], exponent - 64, lower != 0);
  }

  /// Shifts out the fraction's leading zeros.
  RECKON_HOST_DEVICE void normalise() {
    for (int i = 1; i < Size && words[top] == 0; ++i, exponent -= 64) {
      RECKON_DETAIL_UNROLL
      for (int j = top; j >= 0; --j) {
        words[j] = j > 0 ? words[j - 1] : 0;
      }
    }
    const int zeros = leading_zeros(words[top]) % 64;
    RECKON_DETAIL_UNROLL
    for (int i = top; i >= 0; --i) {
      words[i] = words[i] << zeros | (i > 0 ? words[i - 1] >> 1 >> (63 - zeros) : 0);
    }
    exponent -= zeros;
  }

  /// Gives the number a higher exponent, and drops the bits that then do not fit.
  RECKON_HOST_DEVICE void align_to(int higher) {
    for (int i = 0; i < Size && higher - exponent >= 64; ++i, exponent += 64) {
      RECKON_DETAIL_UNROLL
      for (int j = 0; j < Size; ++j) {
        words[j] = j < top ? words[j + 1] : 0;
      }
    }
    const int places = (higher - exponent) & 63;
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      words[i] = words[i] >> places | (i < top ? words[i + 1] << 1 << (63 - places) : 0);
    }
    exponent = higher;
  }

  /// Adds `other` to the fraction, or subtracts it. Returns whether that carried or borrowed.
  RECKON_HOST_DEVICE bool add_words(const long_float& other, bool subtracts) {
    uint128 total = subtracts ? 1 : 0;
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i, total >>= 64) {
      total += uint128{words[i]} + (subtracts ? ~other.words[i] : other.words[i]);
      words[i] = static_cast<std::uint64_t>(total);
    }
    return (total == 0) == subtracts; // CUDA 12.2 cannot compile this with !=
  }

  [[nodiscard]] RECKON_HOST_DEVICE long_float plus(long_float other) const {
    if (is_zero() || other.is_zero()) {
      return is_zero() ? other : *this;
    }
    long_float sum = *this;
    const int higher = larger<int>(exponent, other.exponent) + 1; // which leaves room to carry
    sum.align_to(higher);
    other.align_to(higher);
    if (sum.add_words(other, negative != other.negative)) {
      other = sum;
      sum = {{}, higher, !negative};
      sum.add_words(other, true);
    }
    sum.normalise();
    return sum;
  }

  /// It leaves out the partial products that lie wholly below the result.
  [[nodiscard]] RECKON_HOST_DEVICE long_float times(const long_float& other) const {
    long_float product{{}, exponent + other.exponent, negative != other.negative};
    uint128 column = 0;
    RECKON_DETAIL_UNROLL
    for (int place = top; place <= 2 * top; ++place) {
      uint128 above = 0;
      RECKON_DETAIL_UNROLL
      for (int i = place - top; i < Size; ++i) {
        const uint128 part = uint128{words[i]} * other.words[place - i];
        column += static_cast<std::uint64_t>(part);
        above += part >> 64;
      }
      if (place > top) {
        product.words[place - Size] = static_cast<std::uint64_t>(column);
      }
      column = above + (column >> 64);
    }
    product.words[top] = static_cast<std::uint64_t>(column);
    product.normalise();
    return product;
  }
};

RECKON_HOST_DEVICE inline void operator+=(long_float<2>& a, const long_float<2>& b) {
  a = a.plus(b);
}

RECKON_HOST_DEVICE inline void operator*=(long_float<2>& a, const long_float<2>& b) {
  a = a.times(b);
}

[[gnu::noinline]] RECKON_HOST_DEVICE inline void operator+=(long_float<4>& a,
                                                            const long_float<4>& b) {
  a = a.plus(b);
}

[[gnu::noinline]] RECKON_HOST_DEVICE inline void operator*=(long_float<4>& a,
                                                            const long_float<4>& b) {
  a = a.times(b);
}

template <int Size>
RECKON_HOST_DEVICE long_float<Size> operator+(long_float<Size> a, const long_float<Size>& b) {
  a += b;
  return a;
}

template <int Size>
RECKON_HOST_DEVICE long_float<Size> operator+(const long_float<Size>& a, int b) {
  return long_float<Size>::of(b) + a;
}

template <int Size>
RECKON_HOST_DEVICE long_float<Size> operator-(const long_float<Size>& a,
                                              const long_float<Size>& b) {
  return -b + a;
}

template <int Size>
RECKON_HOST_DEVICE long_float<Size> operator*(long_float<Size> a, const long_float<Size>& b) {
  a *= b;
  return a;
}

/// Returns 1 / sqrt(|x|), by Newton's method. The first guess has 17 bits or more, and each step
/// nearly doubles them.
template <int Size>
[[gnu::noinline]] RECKON_HOST_DEVICE long_float<Size> inverse_root(const long_float<Size>& any) {
  using number = long_float<Size>;
  const int half = any.exponent >> 1;
  number x = any.scaled(-2 * half);
  x.negative = false;
  number guess = number::of(rough_inverse_root(x.template rounded<double>()));
  RECKON_DETAIL_NO_UNROLL
  for (int step = 0; step < Size / 2 + 2; ++step) {
    number factor = -x;
    factor *= guess;
    factor *= guess;
    factor += number::of(3);
    guess *= factor;
    guess.exponent -= 1;
  }
  return guess.scaled(-half);
}

/// The quotient is off by less than 2^-248 of itself.
template <int Size>
RECKON_HOST_DEVICE long_float<Size> operator/(long_float<Size> a, const long_float<Size>& b) {
  const long_float<Size> root = inverse_root(b);
  a.negative = a.negative != b.negative;
  a *= root;
  a *= root;
  return a;
}

/// The number n * slope + offset.
struct linear {
  int slope;
  int offset;

  RECKON_HOST_DEVICE int operator()(int n) const { return n * slope + offset; }
};

/// Returns 1 + r(1) (1 + r(2) (1 + ... r(count))), where r(n) = z above(n) / (below(n) also(n)).
/// Most of the functions' series have that form.
template <int Size>
[[gnu::noinline]] RECKON_HOST_DEVICE long_float<Size>
series(const long_float<Size>& z, int count, linear above, linear below, linear also = {0, 1}) {
  using number = long_float<Size>;
  number numerator = number::of(1);
  number denominator = numerator;
  RECKON_DETAIL_NO_UNROLL
  for (int n = count; n > 0; --n) {
    number factor = number::of(below(n) * also(n));
    denominator *= factor;
    if (above.slope != 0) {
      factor = number::of(above(n));
      numerator *= factor;
    }
    numerator *= z;
    numerator += denominator;
  }
  return numerator / denominator;
}

/// Rounds x to 32 bits fewer, which leaves 224 of 256. If the exact value has at most that many,
/// and x is within 2^-226 of it, this gives the exact value. That is how ties are found.
template <int Size>
RECKON_HOST_DEVICE long_float<Size> snapped(const long_float<Size>& x) {
  using number = long_float<Size>;
  number sum = x + number::of(x.negative ? -0.5 : 0.5).scaled(x.exponent - number::bits + 32);
  sum.words[0] &= ~std::uint64_t{0} << 32;
  return sum;
}

} // namespace reckon::detail::elementary
