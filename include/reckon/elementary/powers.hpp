// pow and rsqrt.
#pragma once

#include <reckon/elementary/exponentials.hpp>
#include <reckon/elementary/logarithms.hpp>

namespace reckon::detail::elementary {

/// |x|^y = e^(y log |x|).
struct pow_function {
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x, const D& y) {
    const D z = elementary::within(y * log_function::rough(x.magnitudes()).value, 150);
    return {rough_exponential(z).value() * sign_of(x, y), fused(z.magnitudes(), 0x1p-40, 0x1p-42)};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x, const D& y) {
    const precise_estimate<D> log = log_function::precise(x.magnitudes());
    const pair<D> z = elementary::tidied(log.value) * y;
    const D size = z.high.magnitudes();
    const precise_exponential<D> e(
        {elementary::within(z.high, 1100), if_below(size, 1100, z.low, 0)});
    // Far beyond the range of a double, the error no longer matters.
    const D error = if_below(size, 1100, fused(y.magnitudes() * 2.1, log.error, 0x1p-73), 0x1p-73);
    const auto [high, low] = e.value();
    const D sign = sign_of(x, y);
    return {{high * sign, low * sign}, error, e.twos};
  }

  /// These are IEEE 754's cases, and then small whole powers that a double holds. For a short type,
  /// those are often ties.
  RECKON_HOST_DEVICE static double special(double x, double y) {
    const bool is_unit = magnitude_bits(x) == to_bits(1.0);
    if (is_zero(y) || (is_unit && !has_sign(x))) {
      return 1;
    }
    if (is_nan(x) || is_nan(y) ||
        (has_sign(x) && is_finite(x) && !is_zero(x) && lowest_bit(y) < 0)) {
      return not_a_number();
    }
    if (is_unit || is_zero(x) || !is_finite(x) || magnitude_bits(y) > to_bits(0x1p70)) {
      const double size = is_unit                                             ? 1
                          : (magnitude_bits(x) < to_bits(1.0)) == has_sign(y) ? infinity()
                                                                              : 0;
      return is_negative(x, y) ? negated(size) : size;
    }
    double power = x;
    for (int n = 2; n <= 32 && magnitude_bits(power) - to_bits(0x1p-400) < std::uint64_t{800} << 52;
         ++n) {
      const double next = multiply_nearest(power, x);
      if (!is_zero(fused_nearest(power, x, negated(next)))) {
        break;
      }
      if (to_bits(y) == to_bits(static_cast<double>(n))) {
        return next;
      }
      power = next;
    }
    return undecided<double>();
  }

  /// A result that is exactly a tie has at most 54 bits, and this is within 2^-226 of it.
  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x, double y) {
    auto z = long_float<Size>::of(y) * long_log(long_float<Size>::of(std::fabs(x)));
    z = z.exponent > 10 ? long_float<Size>::of(z.negative ? -1024 : 1024) : z;
    const auto size = snapped(long_exp(z));
    return is_negative(x, y) ? -size : size;
  }

private:
  /// Returns the sign of the result as 1 or -1. For a negative x it is a NaN, unless y is an
  /// integer below 2^51.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static D sign_of(const D& x, const D& y) {
    const D rounded = y.magnitudes() + 0x1p52;
    const D sign = D(1) ^ (rounded << 63);
    const D misfit =
        if_below(rounded, integer_rounder, (rounded - 0x1p52 - y.magnitudes()).magnitudes(), 1);
    return if_below(x, 0, if_below(0, misfit, not_a_number(), sign), 1);
  }

  /// Returns the exponent of the lowest bit that is set. It is large for an infinity.
  RECKON_HOST_DEVICE static int lowest_bit(double y) {
    const decoded<double> parts = decode(y);
    return static_cast<int>(parts.position) - 1012 -
           leading_zeros(parts.significand & (0 - parts.significand));
  }

  RECKON_HOST_DEVICE static bool is_negative(double x, double y) {
    return has_sign(x) && lowest_bit(y) == 0;
  }
};

/// For a guess g, let e = 1 - x g^2. Then 1 / sqrt(x) = g (1 + e / 2 + 3 e^2 / 8 + ...).
struct rsqrt_function {
  /// The first guess leaves e below 2^-18.
  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static rough_estimate<D> rough(const D& x) {
    const D guess = x.rough_inverse_roots();
    const D e = fused(-(x * guess), guess, 1);
    return {fused(guess * e, fused(e, 0.375, 0.5), guess), 0x1p-48};
  }

  RECKON_DETAIL_ANY_SPACE
  template <class D>
  RECKON_HOST_DEVICE static precise_estimate<D> precise(const D& x) {
    const D guess = rough(elementary::only_if_below(0x1p-1000, x, x)).value;
    const pair<D> root = elementary::exact_product(x, guess);
    const D e = fused(-root.low, guess, fused(-root.high, guess, 1));
    return {{guess, guess * 0.5 * e}, guess * fused(e, e, 0x1p-100)};
  }

  RECKON_HOST_DEVICE static double special(double x) {
    return is_zero(x)                 ? from_bits<double>(to_bits(x) | ieee<double>::infinity)
           : is_nan(x) || has_sign(x) ? not_a_number()
           : is_finite(x)             ? undecided<double>()
                                      : 0;
  }

  template <int Size>
  RECKON_HOST_DEVICE static long_float<Size> slowly(double x) {
    return inverse_root(long_float<Size>::of(x));
  }
};

} // namespace reckon::detail::elementary
