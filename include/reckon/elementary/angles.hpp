// sin, cos and atan2.
#pragma once

#include <reckon/elementary/estimate.hpp>

#include <numbers>

namespace reckon::detail::elementary {

/// Returns the fraction of a turn in |x|, to 2^-255, as the words of a number that is not yet
/// normalised. |x| must be at least 2^-55. It is an integer times a power of two, so the fraction
/// depends on only a few words of 1 / (2 pi), which is Payne and Hanek's method.
RECKON_HOST_DEVICE inline long_float<4> turns_in(double x) {
  const decoded<double> parts = decode(x);
  const unsigned skipped = parts.position + 128 - 1075;
  const std::uint64_t* const bits = tables::turns_in_radian() + skipped / 64;
  long_float<4> turns{{}, 0, false};
  uint128 product = 0;
  RECKON_DETAIL_UNROLL
  for (int i = 4; i >= 0; --i, product >>= 64) {
    product += uint128{parts.significand} *
               (bits[i] << skipped % 64 | bits[i + 1] >> 1 >> (63 - skipped % 64));
    if (i < 4) {
      turns.words[3 - i] = static_cast<std::uint64_t>(product);
    }
  }
  return turns;
}

/// Returns the sine of x plus some quarter turns. No double is within 2^-64 of a quarter turn, so
/// the result is right to 2^-190 of itself, or with 128 bits to 2^-105.
template <int Size>
[[gnu::noinline]] RECKON_HOST_DEVICE long_float<Size> long_sine(double x, unsigned quarters) {
  long_float<4> turns = turns_in(x);
  // Take the nearest number of half turns away. Each changes the sign.
  const std::uint64_t top = turns.words[3] + (std::uint64_t{quarters + 1} << 62);
  turns.words[3] = top << 1 >> 1;
  turns.normalise();
  using number = long_float<Size>;
  const number r =
      number::of(turns + long_float<4>::of(-0.25)) * number::of(tables::long_pi()).scaled(1);
  const number sine = r * series(-(r * r), 7 * Size + 2, {0, 1}, {2, 0}, {2, 1});
  return (top >> 63 != 0) != (quarters == 0 && has_sign(x)) ? -sine : sine;
}

/// The cosine is the sine of a quarter turn more.
template <bool IsCosine>
struct sine_function {
  /// r = x - k pi, for a whole k, or for the cosine a whole k and a half.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    constexpr auto pi = tables::pi_in_parts();
    const D rounded = IsCosine ? fused(x, std::numbers::inv_pi, 0.5) + integer_rounder
                               : fused(x, std::numbers::inv_pi, integer_rounder);
    const D k = IsCosine ? rounded - integer_rounder - 0.5 : rounded - integer_rounder;
    const D r = fused(k, -pi.at[1], fused(k, -pi.at[0], x));
    const D value = (r ^ (rounded << 63)) * elementary::horner(r * r, tables::rough_sin());
    return {elementary::only_if_below(x.magnitudes(), 0x1p30, value)};
  }

  /// Returns the table's entry for a whole number of steps, given with integer_rounder added.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static pair<D> sine_at(const D& rounded, unsigned more) {
    return elementary::looked_up(tables::sines(),
                                 rounded.bits_plus(IsCosine ? more + 64 : more) & 255);
  }

  /// The precise estimate takes magnitudes below this.
  static constexpr double reach = 0x1p36;

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& any) {
    constexpr auto pi = tables::pi_in_parts();
    const D x = elementary::only_if_below(any.magnitudes(), reach,
                                          IsCosine ? any : elementary::unless_tiny(any));
    const D rounded = fused(x, 128 * std::numbers::inv_pi, integer_rounder);
    const D k = rounded - integer_rounder;
    // The first step is exact, since its result is a multiple of 2^-59 below 2^-6.
    const pair<D> second = elementary::exact_product(k, D(-pi.at[1] / 128));
    const auto [r, error] = elementary::exact_sum(fused(k, -pi.at[0] / 128, x), second.high);
    return after_steps(rounded, r, fused(k, -pi.at[2] / 128, error + second.low),
                       x.magnitudes() * 0x1p-140);
  }

  /// For the magnitudes that precise() does not take, it finds the steps from the fraction of a
  /// turn. Three pieces of 48 bits follow the steps' 8, so the rest is below 2^-149 radians.
  RECKON_HOST_DEVICE static precise_estimate<doubles<1>> precise_alone(double x) {
    using D = doubles<1>;
    if (magnitude_bits(x) < to_bits(reach)) {
      return precise(D(x));
    }
    const long_float<4> turns = turns_in(x);
    const uint128 top = (uint128{turns.words[3]} << 64 | turns.words[2]) + (uint128{1} << 119);
    const auto piece = [x](uint128 bits, double unit, std::int64_t less = 0) {
      const auto whole = static_cast<std::int64_t>(bits & ((std::uint64_t{1} << 48) - 1)) - less;
      return elementary::flipped(D(static_cast<double>(whole)) * unit, D(x));
    };
    const pair<D> sum = elementary::exact_sum(piece(top >> 72, 0x1p-55, std::int64_t{1} << 47),
                                              piece(top >> 24, 0x1p-103));
    const D rest = sum.low + piece(top << 24 | turns.words[1] >> 40, 0x1p-151);
    constexpr auto pi = tables::pi_in_parts();
    const pair<D> first = elementary::exact_product(sum.high, D(pi.at[0]));
    const auto [r, r_low] = elementary::exact_sum(
        first.high, fused(rest, pi.at[0], fused(sum.high, pi.at[1], first.low)));
    return after_steps(piece(top >> 120, 1) + integer_rounder, r, r_low, D(0x1p-148));
  }

  /// sin(a + r) = sin a + cos a sin r + sin a (cos r - 1), where a is a whole number of steps of
  /// pi / 128. The angle r + r_low is off by at most `reducing`, and 2^-100 of itself.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> after_steps(const D& rounded, const D& r,
                                                            const D& r_low, const D& reducing) {
    const pair<D> half = elementary::exact_product(r, r * -0.5); // of the square, negated
    const D cube = half.high * r;
    constexpr terms<4> of_sine{{1.0 / 3, 1.0 / 30, 1.0 / 630, 1.0 / 22680}};
    constexpr terms<3> of_cosine{{1.0 / 6, 1.0 / 90, 1.0 / 2520}};
    const pair<D> sin_r{
        r, fused(cube, elementary::horner(half.high, of_sine), fused(r_low, half.high, r_low))};
    const pair<D> fall{half.high,
                       fused(half.high * half.high, elementary::horner(half.high, of_cosine),
                             fused(-r_low, r + r_low * 0.5, half.low))};
    const pair<D> sine = sine_at(rounded, 0);
    const pair<D> value = sine + sine_at(rounded, 64) * sin_r + sine * fall;
    return {value,
            fused(cube.magnitudes(), 0x1p-50, fused(value.high.magnitudes(), 0x1p-80, reducing))};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return !is_finite(x)       ? not_a_number()
           : !is_negligible(x) ? undecided<double>()
           : IsCosine          ? 1
                               : x;
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    return long_sine<Size>(x, IsCosine ? 1 : 0);
  }
};

/// The angle is a number of quarter turns, plus or minus the arctangent of a ratio up to 1.
struct atan2_function {
  template <class D>
  struct octant {
    D small;
    D large;
    D quarters;
    D sign; ///< of the arctangent

    RECKON_DETAIL_ANY_SPACE
    RECKON_HOST_DEVICE octant(const D& y, const D& x) {
      const D across = x.magnitudes();
      const D up = y.magnitudes();
      small = if_below(across, up, across, up);
      large = if_below(across, up, up, across);
      quarters = if_below(across, up, 1, 1 - elementary::flipped(D(1), x));
      sign = if_below(across, up, -x, x);
    }
  };

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& y, const D& x) {
    const octant own(y, x);
    const D ratio = own.small * own.large.inverses();
    const D angle = elementary::flipped(ratio, own.sign) *
                    elementary::polynomial(ratio * ratio, tables::rough_atan());
    return {elementary::flipped(fused(own.quarters, std::numbers::pi / 2, angle), y)};
  }

  /// atan(a / b) = atan c + atan t, where c is a multiple of 1 / 64 and t = (a - c b) / (b + c a).
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& y, const D& x) {
    constexpr auto pi = tables::pi_in_parts();
    const octant own(y, x);
    const D a = elementary::unless_tiny(own.small);
    const D b = elementary::only_if_below(own.large, 0x1p300, own.large);
    const D ratio = a * b.inverses();
    const D rounded =
        fused(if_below(ratio, 1, ratio, 1), 64, integer_rounder); // an index even for a NaN
    const D c = (rounded - integer_rounder) * (1.0 / 64);
    const pair<D> taken = elementary::exact_product(c, -b);
    const pair<D> left = elementary::exact_sum(a, taken.high);
    const auto [t, t_low] = elementary::exact_sum(left.high, left.low + taken.low) /
                            (pair<D>{b, 0} + elementary::exact_product(c, a));

    const D square = t * t;
    constexpr terms<5> higher{{-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11}};
    const D cube = square * t;
    const pair<D> angle =
        elementary::looked_up(tables::arctangents(), rounded & 127) +
        pair<D>{t, fused(cube, elementary::horner(square, higher), fused(-square, t_low, t_low))};
    const pair<D> value = pair<D>{own.quarters * (pi.at[0] / 2), own.quarters * (pi.at[1] / 2)} +
                          elementary::flipped(angle, own.sign);
    return {elementary::flipped(value, y), fused(cube.magnitudes(), 0x1p-51, value.high * 0x1p-97)};
  }

  /// With a zero or an infinity, the angle is a number of eighths of a turn. The nearest double to
  /// each of those is far from any short type's ties.
  RECKON_HOST_DEVICE static double special(double y, double x) {
    if (is_nan(x) || is_nan(y)) {
      return not_a_number();
    }
    if (is_finite(x) && is_finite(y) && !is_zero(x) && !is_zero(y)) {
      return undecided<double>();
    }
    const double rising = !is_finite(x) && !is_finite(y) ? 1 : is_zero(y) || !is_finite(x) ? 0 : 2;
    const double angle = multiply_nearest(has_sign(x) ? 4 - rising : rising, std::numbers::pi / 4);
    return has_sign(y) ? negated(angle) : angle;
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double y, double x) {
    const octant<doubles<1>> own(y, x);
    using number = long_float<Size>;
    number angle = number::of(own.small.at[0]) / number::of(own.large.at[0]);
    if (angle.exponent < -70) { // the ratio may be a tie, and its arctangent is just below it
      angle = snapped(angle) - angle.scaled(-240);
    } else {
      RECKON_DETAIL_NO_UNROLL
      for (int halving = 0; halving < 3; ++halving) {
        const number cosine = inverse_root(angle * angle + 1);
        angle = angle * cosine / (cosine + 1);
      }
      angle = (angle * series(-(angle * angle), 9 * Size, {2, -1}, {2, 1})).scaled(3);
    }
    angle = number::of(own.quarters.at[0]) * number::of(tables::long_pi()).scaled(-1) +
            (has_sign(own.sign.at[0]) ? -angle : angle);
    return has_sign(y) ? -angle : angle;
  }
};

} // namespace reckon::detail::elementary
