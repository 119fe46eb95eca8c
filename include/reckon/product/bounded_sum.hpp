// An estimate of a sum of products with a bound on its error, and its rounding.
#pragma once

#include <reckon/exact/bounds.hpp>

namespace reckon::detail {

/// The exact sum is within `radius` of head + tail + rest, if all four are finite.
struct bounded_sum {
  double head;
  double tail;
  double rest;
  double radius;
};

/// Returns the bound on the error of `additions` additions in a row, in any rounding mode, for each
/// unit of the terms' total magnitude. The margin covers the bound's own roundings, and the terms
/// of higher order for fewer than 2^40 additions.
inline double error_of_additions(std::size_t additions) {
  return static_cast<double>(additions) * 0x1.01p-52;
}

/// Rounds x + addend with no directed rounding, which a CPU lacks. Each of the few additions here
/// is off by at most 2^-53 of what it adds, and the radius grows by more than all of that. A zero
/// or a tie is always undecided.
template <floating Out>
RECKON_HOST_DEVICE inline Out quickly_rounded(const bounded_sum& x, double addend) {
  const auto radius_for = [&x](double added) {
    const double radius = add_nearest(add_nearest(x.radius, std::fabs(x.rest)), underflow_slack);
    return add_nearest(radius, multiply_nearest(add_nearest(added, radius), 0x1p-50));
  };
  if constexpr (shorter_than_double<Out>) {
    const double sum = add_nearest(x.head, addend);
    const double value = add_nearest(sum, x.tail);
    const double radius = radius_for(add_nearest(std::fabs(sum), std::fabs(x.tail)));
    const Out above = narrow<Out>(add_nearest(value, radius));
    const Out below = narrow<Out>(subtract_nearest(value, radius));
    return is_finite(radius) && to_bits(above) == to_bits(below) ? above : undecided<Out>();
  } else {
    const auto [head, error] = two_sum(x.head, addend);
    const double tail = add_nearest(x.tail, error);
    const double radius = radius_for(std::fabs(tail));
    const double above = add_nearest(head, add_nearest(tail, radius));
    const double below = add_nearest(head, subtract_nearest(tail, radius));
    return is_finite(above) && to_bits(above) == to_bits(below) ? above : undecided<Out>();
  }
}

/// Returns x + addend rounded, or undecided(). The sign of a head that is zero means nothing, so
/// the caller says whether every product could be -0.
template <floating Out>
RECKON_HOST_DEVICE inline Out rounded(const bounded_sum& x, double addend, bool may_be_minus_zero) {
  if (const Out quick = quickly_rounded<Out>(x, addend); !is_undecided(quick)) [[likely]] {
    return quick;
  }
  if (!is_finite(x.head) || !is_finite(x.tail) || !is_finite(x.rest) || !is_finite(x.radius)) {
    return undecided<Out>();
  }
  if (!is_finite(addend)) {
    return to_format<Out>(addend);
  }
  enclosure<2> sum{add_nearest(x.head, 0),
                   {x.tail, {add_down(x.rest, -x.radius), add_up(x.rest, x.radius)}}};
  sum.add(addend);
  const Out value = rounded<Out>(sum);
  return may_be_minus_zero && is_zero(value) ? undecided<Out>() : value;
}

} // namespace reckon::detail
