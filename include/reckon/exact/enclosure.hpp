// Pass one of a reduction: a lower and an upper bound on an exact sum.
//
// Rounding is monotonic, so when both bounds round to the same value the sum rounds to it too.
#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/exact/ieee.hpp>
#include <reckon/exact/rounded.hpp>

namespace reckon::detail {

/// A correctly rounded value, if `decided`.
template <class T>
struct verdict {
  T value;
  bool decided;
};

template <real T>
struct enclosure;

/// The sum lies in [down, up]. Doubles hold floats and their products exactly, and 2^63 of those
/// cannot overflow, so only an infinite or NaN term makes a bound non-finite.
template <>
struct enclosure<float> {
  double down;
  double up; ///< -0 if and only if every term is, since x - x rounds up to +0

  RECKON_HOST_DEVICE static enclosure empty() { return {negative_zero(), negative_zero()}; }

  RECKON_HOST_DEVICE void add(float x) { add_exact(widen(x)); }

  RECKON_HOST_DEVICE void add_product(float a, float b) {
    add_exact(multiply_nearest(widen(a), widen(b)));
  }

  RECKON_HOST_DEVICE void merge(const enclosure& other) {
    down = add_down(down, other.down);
    up = add_up(up, other.up);
  }

  [[nodiscard]] RECKON_HOST_DEVICE verdict<float> round() const {
    if (is_nan(up)) {
      return {from_bits<float>(ieee<float>::quiet_nan), true};
    }
    const float above = narrow(up);
    const bool exactly_zero = is_zero(down) && is_zero(up);
    // Comparing bits keeps [-0, +0] undecided where either zero is an underflow.
    return {above, exactly_zero || to_bits(narrow(down)) == to_bits(above)};
  }

private:
  RECKON_HOST_DEVICE void add_exact(double term) { merge({term, term}); }
};

/// The sum lies in [head + down, head + up], added exactly, provided that all three are finite.
template <>
struct enclosure<double> {
  double head; ///< -0 if and only if every term is, once rounded
  double down;
  double up;

  RECKON_HOST_DEVICE static enclosure empty() { return {negative_zero(), 0, 0}; }

  RECKON_HOST_DEVICE void add(double x) {
    const auto [sum, error] = two_sum(head, x);
    head = sum;
    widen_by({error, error});
  }

  RECKON_HOST_DEVICE void add_product(double a, double b) {
    const double product = multiply_nearest(a, b);
    widen_by(product_error(a, b, product));
    add(product);
  }

  RECKON_HOST_DEVICE void merge(const enclosure& other) {
    widen_by({other.down, other.up});
    add(other.head);
  }

  [[nodiscard]] RECKON_HOST_DEVICE verdict<double> round() const {
    // An infinity here may be a term, or only a partial sum that overflowed.
    if (!is_finite(head) || !is_finite(down) || !is_finite(up)) {
      return {head, false};
    }
    if (is_zero(down) && is_zero(up)) {
      return {head, true};
    }
    // A sum of two doubles never underflows, so a zero here is exact.
    const double above = add_nearest(head, up);
    return {above, to_bits(add_nearest(head, down)) == to_bits(above)};
  }

private:
  RECKON_HOST_DEVICE void widen_by(interval error) {
    down = add_down(down, error.down);
    up = add_up(up, error.up);
  }
};

} // namespace reckon::detail
