// Enclosures of a tile of sums of products, at six operations for a term where an enclosure<1>
// takes thirteen.
//
// Each head holds a *bias*, which is far larger than its sum. A term then seldom changes the head's
// exponent, and if it does not, the difference of the heads before and after it is exact. What the
// head has left out of the term is one fused multiply-add, rounded down and then up.
#pragma once

#include <reckon/exact/bounds.hpp>
#include <reckon/product/tuning.hpp>

namespace reckon::detail {

template <unsigned Rows, unsigned Columns>
class biased_sums {
public:
  RECKON_HOST_DEVICE biased_sums() {
    RECKON_DETAIL_UNROLL
    for (enclosure<1>& sum : sums_) {
      sum = enclosure<1>::empty();
    }
  }

  /// Adds a[i] * b[j] to each sum. There is one branch for all of them, so that their steps
  /// overlap.
  template <real T>
  RECKON_HOST_DEVICE void add_products(const T (&a)[Rows], const T (&b)[Columns]) {
    double heads[count];
    std::uint32_t changes = 0;
    RECKON_DETAIL_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      heads[i] = fused_nearest(as_double(a[i / Columns]), as_double(b[i % Columns]), sums_[i].head);
      changes |= static_cast<std::uint32_t>(top_word(sums_[i].head) ^ top_word(heads[i]));
    }
    if (changes >> 20 != 0) [[unlikely]] { // a sign or an exponent
      RECKON_DETAIL_UNROLL
      for (unsigned i = 0; i < count; ++i) {
        heads[i] = make_room(sums_[i], as_double(a[i / Columns]), as_double(b[i % Columns]));
      }
    }
    RECKON_DETAIL_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      const double x = as_double(a[i / Columns]);
      const double y = as_double(b[i % Columns]);
      const double taken = subtract_nearest(sums_[i].head, heads[i]);
      sums_[i].rest.add(interval{fused_down(x, y, taken), fused_up(x, y, taken)});
      sums_[i].head = heads[i];
    }
  }

  [[nodiscard]] RECKON_HOST_DEVICE enclosure<1> at(unsigned i, unsigned j) const {
    return {without_bias(sums_[i * Columns + j].head), sums_[i * Columns + j].rest};
  }

private:
  static constexpr unsigned count = Rows * Columns;

  /// Returns 1.5 times the power of two that is `twos` above x's.
  RECKON_HOST_DEVICE static double bias_for(double x, std::uint64_t twos) {
    return from_bits<double>((to_bits(x) & ieee<double>::infinity) + ((2 * twos + 1) << 51));
  }

  /// Only a normal head has a bias. Subnormal ones differ exactly as it is, and a -0 stays -0.
  RECKON_HOST_DEVICE static double without_bias(double head) {
    const bool is_normal = is_finite(head) && (to_bits(head) & ieee<double>::infinity) != 0;
    return subtract_nearest(head, is_normal ? bias_for(head, 0) : 0);
  }

  /// Gives the sum a bias that a * b fits beside, and returns the head that then follows. If there
  /// can be none, it gives up the bounds. The head still shows a term that is not finite.
  RECKON_HOST_DEVICE static double make_room(enclosure<1>& sum, double a, double b) {
    const double head = without_bias(sum.head);
    const double size = add_nearest(std::fabs(head), std::fabs(multiply_nearest(a, b)));
    const bool fits = magnitude_bits(size) < to_bits(0x1p1000);
    const double bias =
        fits && !is_zero(size) ? bias_for(size, tuning::bias_bits) : negative_zero();
    sum.head = add_nearest(bias, head);
    sum.rest.add(fits ? subtract_nearest(head, subtract_nearest(sum.head, bias))
                      : canonical_nan<double>());
    return fused_nearest(a, b, sum.head);
  }

  enclosure<1> sums_[count];
};

} // namespace reckon::detail
