// log and log1p.
#pragma once

#include <reckon/elementary/estimate.hpp>

#include <numbers>

namespace reckon::detail::elementary {

/// x = 2^twos * near_one, where near_one is from 0.705 to 1.411.
template <class D>
struct near_one_form {
  D twos; ///< a NaN unless x is positive, and from about 2^-1021 to 2^1021
  D near_one;
  D interval; ///< as an index, which of 128 holds `near_one`; 1 is in the middle of one of them

  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE explicit near_one_form(const D& x) {
    constexpr std::uint64_t below_one = std::uint64_t{151} << 44;
    constexpr std::uint64_t one = std::uint64_t{1023} << 52;
    const D moved = x.bits_plus(below_one);
    const D exponent = (moved >> 52).bits_plus(std::uint64_t{1075} << 52) - (0x1p52 + 1023);
    twos = elementary::only_if_below(exponent.magnitudes(), 1022, exponent);
    near_one = (moved & (ieee<double>::hidden_bit - 1)).bits_plus(one - below_one);
    interval = (moved >> 45) & 127;
  }
};

/// Returns log(2^twos * (1 + r)) within 2^-40.8 of itself.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D rough_logarithm(const D& twos, const D& r) {
  return fused(twos, std::numbers::ln2, r * elementary::polynomial(r, tables::rough_log1p()));
}

/// log x = twos * log 2 - log c + log1p(r), where c is a short inverse from a table.
template <class D>
struct precise_logarithm {
  pair<D> start; ///< the first two of those; its high part is exact, as both are multiples of 2^-35
  D r;           ///< exact, and below 2^-7.2 in magnitude

  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE explicit precise_logarithm(const D& x) {
    constexpr auto ln2 = tables::ln2_in_parts();
    const near_one_form own(x);
    const auto [inverse, high] = elementary::looked_up(tables::logarithms(), own.interval);
    const D low = elementary::looked_up(tables::logarithms() + 128, own.interval).high;
    start = {fused(own.twos, ln2.at[0], high), fused(own.twos, ln2.at[1], low)};
    r = fused(own.near_one, inverse, -1);
  }

  /// The terms up to the cubic one are pairs, because pow multiplies their error. The rest is below
  /// r^4 / 4. The low parts of `start` cost 2^-86, and the result is then at least 2^-10.
  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE precise_estimate<D> estimate() const {
    constexpr terms<8> higher{
        {-1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, -1.0 / 8, 1.0 / 9, -1.0 / 10, 1.0 / 11}};
    const pair<D> square = elementary::exact_product(r, r);
    const D third_low = fused(r, elementary::horner(r, higher), 0x1p-54 / 3);
    const pair<D> from_square = pair<D>{-0.5, 0} + pair<D>{1.0 / 3, third_low} * r;
    const pair<D> first = elementary::exact_sum(start.high, r);
    const pair<D> value =
        pair<D>{first.high, first.low + start.low} + square * elementary::tidied(from_square);
    return {value, fused(square.high * square.high, 0x1p-51, value.high.magnitudes() * 0x1p-76)};
  }
};

/// Returns log x within 2^-245 of itself, as 2 atanh((m - 1) / (m + 1)) for an m near 1.
template <int Size>
[[gnu::noinline]] RECKON_HOST_DEVICE long_float<Size> long_log(const long_float<Size>& x) {
  using number = long_float<Size>;
  constexpr std::uint64_t root_of_half = 0xb504f333f9de6484;
  const int twos = x.exponent - (x.words[number::top] < root_of_half ? 1 : 0);
  const number m = x.scaled(-twos);
  const number s = (m + -1) / (m + 1);
  return number::of(twos) * number::of(tables::long_ln2()) +
         (s * series(s * s, 12 * Size + 1, {2, -1}, {2, 1})).scaled(1);
}

struct log_function {
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    const near_one_form own(x);
    return {elementary::rough_logarithm(own.twos, own.near_one - 1)};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    return precise_logarithm(x).estimate();
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_zero(x)                   ? negated(infinity())
           : is_nan(x) || has_sign(x)   ? not_a_number()
           : !is_finite(x)              ? x
           : to_bits(x) == to_bits(1.0) ? 0
                                        : undecided<double>();
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    return long_log(long_float<Size>::of(x));
  }
};

struct log1p_function {
  /// From 2^-29 up, 1 + x is exact for a short x, or else so large that its rounding does no harm.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    const near_one_form own(x + 1);
    const D value =
        elementary::rough_logarithm(own.twos, if_below(x.magnitudes(), 0.25, x, own.near_one - 1));
    return {elementary::flipped(value.magnitudes(), x)};
  }

  /// log(high + low) = log(high) + low / high, within 2^-105. A small x is its own r.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    const auto [high, low] = elementary::exact_sum(x, D(1));
    precise_logarithm own(high);
    own.r = if_below(x.magnitudes(), 0x1p-10, elementary::unless_tiny(x), own.r);
    own.start.low = own.start.low + if_below(x.magnitudes(), 0x1p-10, 0, low * high.inverses());
    return own.estimate();
  }

  RECKON_HOST_DEVICE static double special(double x) {
    if (is_negligible(x)) {
      return x;
    }
    return is_finite(x) && is_below(-1, x) ? undecided<double>()
                                           : log_function::special(add_nearest(x, 1));
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    return long_log(long_float<Size>::of(x) + 1);
  }
};

} // namespace reckon::detail::elementary
