// exp, expm1 and tanh.
#pragma once

#include <reckon/elementary/estimate.hpp>

#include <numbers>

namespace reckon::detail::elementary {

/// e^x = power * (1 + rest), where the power is of two.
template <class D>
struct rough_exponential {
  D power;
  D rest; ///< within 2^-43 of itself, and 2^-46 absolutely if the power is not 1

  /// No short type has a finite result other than zero beyond the limit here.
  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE explicit rough_exponential(const D& any) {
    const D x = elementary::within(any, 150);
    const D rounded = fused(x, std::numbers::log2e, integer_rounder);
    const D r = fused(rounded - integer_rounder, -std::numbers::ln2, x);
    power = elementary::power_from(rounded);
    rest = r * elementary::horner(r, tables::rough_expm1());
  }

  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE D value() const { return fused(power, rest, power); }

  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE D less_one() const { return fused(power, rest, power - 1); }
};

/// e^x = 2^twos * step * (1 + rest), where the step is 2^(i / 64).
template <class D>
struct precise_exponential {
  /// A bound on the error of `rest`: 2^-76 from its cubic term, and 2^-77 from reducing x.
  static constexpr double error = 0x1p-75;

  D twos;
  pair<D> step;
  pair<D> rest; ///< below 2^-7.5 in magnitude

  /// |x| must be at most 1100, and its low part below 2^-40.
  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE explicit precise_exponential(const pair<D>& x) {
    constexpr auto ln2 = tables::ln2_in_parts();
    const D rounded = fused(x.high, 64 * std::numbers::log2e, integer_rounder);
    const D steps = rounded - integer_rounder;
    step = elementary::looked_up(tables::powers_of_two(), rounded & 63);
    twos = fused(steps - 31.5, 1.0 / 64, integer_rounder) - integer_rounder;
    // The steps have 17 bits, so the first part is exact.
    const auto [r, r_low] = elementary::exact_sum(fused(steps, -ln2.at[0] / 64, x.high),
                                                  fused(steps, -ln2.at[1] / 64, x.low));
    const pair<D> square = elementary::exact_product(r, r * 0.5);
    constexpr terms<6> higher{{1.0 / 3, 1.0 / 12, 1.0 / 60, 1.0 / 360, 1.0 / 2520, 1.0 / 20160}};
    const pair<D> sum = elementary::ordered_sum(r, square.high);
    const D small = fused(r_low, sum.high, r_low) + (square.low + sum.low);
    rest = {sum.high, fused(square.high * r, elementary::horner(r, higher), small)};
  }

  /// Returns step * (1 + rest), within 2^-73.
  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE pair<D> value() const { return step + change(); }

  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE pair<D> change() const {
    const pair<D> product = rest * step.high;
    return {product.high, fused(rest.high + rest.low, step.low, product.low)};
  }
};

/// Returns e^r - 1 for |r| < 0.4, within 2^-243 of itself. Each halving of r speeds the series.
template <int Size>
RECKON_HOST_DEVICE long_float<Size> long_expm1(const long_float<Size>& r) {
  constexpr int halvings = 12;
  long_float<Size> value = r.scaled(-halvings);
  value *= series(value, 4 * Size - 1, {0, 1}, {1, 1});
  RECKON_DETAIL_NO_UNROLL
  for (int i = 0; i < halvings; ++i) {
    value *= value + 2;
  }
  return value;
}

/// Returns e^x, or e^x - 1, within 2^-240 of e^x. |x| must be below 2000.
template <int Size>
[[gnu::noinline]] RECKON_HOST_DEVICE long_float<Size> long_exp(const long_float<Size>& x,
                                                               bool less_one = false) {
  using number = long_float<Size>;
  const double near = x.is_zero() ? 0 : x.template rounded<double>();
  const auto twos = static_cast<int>(subtract_nearest(
      add_nearest(multiply_nearest(near, std::numbers::log2e), integer_rounder), integer_rounder));
  number value = number::of(-twos);
  value *= number::of(tables::long_ln2());
  value += x;
  value = long_expm1(value);
  if (!less_one || twos != 0) {
    value += number::of(1);
    value.exponent += twos;
    value += number::of(less_one ? -1 : 0);
  }
  return value;
}

struct exp_function {
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    return {rough_exponential(x).value()};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    const precise_exponential<D> e({elementary::within(x, 1100), 0});
    return {e.value(), 0x1p-73, e.twos};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_nan(x)                            ? not_a_number()
           : magnitude_bits(x) < to_bits(750.0) ? undecided<double>()
           : has_sign(x)                        ? 0
                                                : infinity();
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    return long_exp(long_float<Size>::of(x));
  }
};

struct expm1_function {
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    return {elementary::flipped(rough_exponential(x).less_one().magnitudes(), x)};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    const D size = x.magnitudes();
    return for_moderate(elementary::only_if_below(size, 700, elementary::unless_tiny(x)), size);
  }

  /// |x| must be below 700.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> for_moderate(const D& x, const D& size) {
    const precise_exponential<D> e({x, 0});
    const D power = elementary::power_from(e.twos + integer_rounder);
    const pair<D> start = elementary::exact_sum(e.step.high * power, D(-1));
    const pair<D> change = e.change();
    const pair<D> value = pair<D>{start.high, fused(e.step.low, power, start.low)} +
                          pair<D>{change.high * power, change.low * power};
    // Near zero, the only errors are those of the cubic term and of the low parts.
    const D near_zero = size * fused(size * size, 0x1p-52, 0x1p-100);
    return {value, if_below(size, 0x1p-8, near_zero, fused(power, 0x1p-73, 0x1p-100))};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_negligible(x) ? x : !is_nan(x) && is_below(x, -40) ? -1 : exp_function::special(x);
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    return long_exp(long_float<Size>::of(x), true);
  }
};

/// tanh |x| = t / (t + 2), where t = expm1(2 |x|). From 20 on, it rounds to 1.
struct tanh_function {
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    const D t = rough_exponential(x.magnitudes() * 2).less_one();
    return {elementary::flipped(t * (t + 2).inverses(), x)};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    const D twice = elementary::within(elementary::unless_tiny(x), 20).magnitudes() * 2;
    const precise_estimate<D> own = expm1_function::for_moderate(twice, twice);
    const pair<D> t = elementary::tidied(own.value);
    const pair<D> sum = elementary::exact_sum(t.high, D(2));
    const pair<D> value = t / pair<D>{sum.high, sum.low + t.low};
    // The slope in t is 2 / (t + 2)^2, which is (1 - tanh)^2 / 2.
    const D gap = (1 + 0x1p-50) - value.high;
    return {elementary::flipped(value, x),
            fused(own.error * 0.51, gap * gap, value.high * 0x1p-99)};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_nan(x)                           ? not_a_number()
           : is_negligible(x)                  ? x
           : magnitude_bits(x) < to_bits(20.0) ? undecided<double>()
           : has_sign(x)                       ? -1
                                               : 1;
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    const auto t = long_exp(long_float<Size>::of(x).scaled(1), true);
    return t / (t + 2);
  }
};

} // namespace reckon::detail::elementary
