// erf and erfc.
#pragma once

#include <reckon/elementary/exponentials.hpp>

namespace reckon::detail::elementary {

/// Returns erfc(x) for x from 0 to 28, as e^(-x^2) times a polynomial for x's interval.
///
/// The intervals are centred where x + 1 has five significant bits. The polynomial is off by 2^-73
/// of itself, and its terms from the fifth on are below 2^-20 of it, so their rounding adds 2^-71.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE precise_estimate<D> precise_erfc(const D& x) {
  constexpr std::size_t intervals = 78;
  // A tie goes down, because x + 1 may have been rounded up to it. Then `h` is always exact.
  constexpr std::uint64_t below_half = (std::uint64_t{1} << 47) - 1;
  const D rounded = (if_below(x, 28, x, 28) + 1).bits_plus(below_half) >> 48; // even for a NaN
  const D interval = rounded.bits_plus(0 - std::uint64_t{1023 << 4});
  const D h = x - ((rounded << 48) - 1);
  const auto column = [&interval](std::size_t i) {
    return elementary::looked_up(tables::scaled_erfc() + i * intervals, interval);
  };
  D rest = 0;
  RECKON_DETAIL_UNROLL
  for (std::size_t i = 8; i >= 4; --i) {
    const auto [even, odd] = column(i);
    rest = fused(fused(rest, h, odd), h, even);
  }
  pair<D> scaled{rest, 0};
  RECKON_DETAIL_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    scaled = column(3 - i) + scaled * h;
  }
  const precise_exponential<D> e(elementary::exact_product(x, -x));
  const pair<D> value = elementary::tidied(e.value()) * scaled;
  return {value, value.high * 0x1p-70, e.twos};
}

/// Returns whole - erfc(x), where x is at most 7.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE precise_estimate<D> taken_from(double whole, const precise_estimate<D>& erfc) {
  const D power = elementary::power_from(erfc.twos + integer_rounder);
  return {pair<D>{whole, 0} + pair<D>{-erfc.value.high * power, -erfc.value.low * power},
          fused(erfc.error, power, 0x1p-100)};
}

/// Returns erf |x|, or erfc |x|, within 2^-200 of itself, or with 128 bits 2^-95. |x| must be at
/// most 28.
///
/// Below 5, or 3, this takes a series of positive terms, from which erfc loses 40 bits, or 16.
/// Above, it takes Laplace's continued fraction.
template <int Size>
[[gnu::noinline]] RECKON_HOST_DEVICE long_float<Size> long_erf(double any, bool complements) {
  using number = long_float<Size>;
  const number x = number::of(std::fabs(any));
  const number square = x * x;
  number value = long_exp(-square);
  value *= number::of(tables::long_erf_slope());
  const int units = static_cast<int>(std::fabs(any));
  const bool is_far = units > Size;
  if (is_far) {
    number numerator = x;
    number denominator = number::of(1);
    RECKON_DETAIL_NO_UNROLL
    for (int n = 15 * Size / 2 + 250 * Size * Size / (units * units); n > 0; --n) {
      number next = number::of(n).scaled(-1);
      next *= denominator;
      denominator = numerator;
      numerator *= x;
      numerator += next;
    }
    value *= denominator;
    value = (value / numerator).scaled(-1);
  } else {
    value *= x;
    value *= series(square.scaled(1), 15 * Size + (Size == 4 ? 28 : 21) * units, {0, 1}, {2, 1});
  }
  return is_far == complements ? value : -value + 1;
}

struct erf_function {
  /// From 4 on, it rounds to 1.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& any) {
    const D x = elementary::within(any, 4);
    return {x * elementary::polynomial(fused(x * 0.125, x, -1), tables::rough_erf())};
  }

  /// 1 - erfc loses bits near zero, so there this takes the series, whose third term is below
  /// 2^-15.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& any) {
    constexpr auto start = tables::erf_start();
    const D x = elementary::within(elementary::unless_tiny(any), 7).magnitudes();
    const precise_estimate<D> far = elementary::taken_from(1, elementary::precise_erfc(x));
    const pair<D> square = elementary::exact_product(x, x);
    const pair<D> second{
        start.at[2],
        fused(square.high, elementary::horner(square.high, tables::erf_rest()), start.at[3])};
    const pair<D> near = (pair<D>{start.at[0], start.at[1]} + square * second) * x;
    const D near_error = x * fused(square.high * square.high, 0x1p-52, 0x1p-100);
    const pair<D> value{if_below(x, 0.125, near.high, far.value.high),
                        if_below(x, 0.125, near.low, far.value.low)};
    return {elementary::flipped(value, any), if_below(x, 0.125, near_error, far.error)};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_nan(x)                          ? not_a_number()
           : is_zero(x)                       ? x
           : magnitude_bits(x) < to_bits(6.0) ? undecided<double>()
           : has_sign(x)                      ? -1
                                              : 1;
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    const auto size = long_erf<Size>(x, false);
    return has_sign(x) ? -size : size;
  }
};

/// erfc(-x) = 2 - erfc(x).
struct erfc_function {
  /// From 11 on, it rounds to 0. The square of a short x is exact.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& any) {
    const D x = elementary::within(any, 11).magnitudes();
    const D inverse = (x + 3).inverses();
    const D value = rough_exponential(x * -x).value() * inverse *
                    elementary::polynomial(fused(inverse, 8, -1.625), tables::rough_erfc());
    return {if_below(any, 0, 2 - value, value)};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    const precise_estimate<D> right =
        elementary::precise_erfc(if_below(x, -7, 7, elementary::within(x, 28).magnitudes()));
    const precise_estimate<D> left = elementary::taken_from(2, right);
    return {{if_below(x, 0, left.value.high, right.value.high),
             if_below(x, 0, left.value.low, right.value.low)},
            if_below(x, 0, left.error, right.error),
            if_below(x, 0, 0, right.twos)};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_nan(x)           ? not_a_number()
           : is_below(x, -6)   ? 2
           : is_below(27.5, x) ? 0
                               : undecided<double>();
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    const auto right = long_erf<Size>(x, true);
    return has_sign(x) ? -right + 2 : right;
  }
};

} // namespace reckon::detail::elementary
