// Arithmetic on pairs of doubles, and polynomials. `D` is doubles<1> or a vector of doubles.
#pragma once

#include <reckon/exact/doubles.hpp>

namespace reckon::detail::elementary {

/// The number high + low.
template <class D>
struct pair {
  D high;
  D low;
};

template <std::size_t Count>
struct terms {
  double at[Count];
};

RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> exact_sum(D a, const D& b) {
  const D error = a.add_with_errors(b);
  return {a, error};
}

/// The first must be zero, or have at least the exponent of the second.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> ordered_sum(const D& large, const D& small) {
  const D sum = large + small;
  return {sum, small - (sum - large)};
}

RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> exact_product(const D& a, const D& b) {
  const D product = a * b;
  return {product, fused(a, b, -product)};
}

/// It leaves out the product of the low parts.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> operator*(const pair<D>& a, const pair<D>& b) {
  const auto [high, low] = elementary::exact_product(a.high, b.high);
  return {high, fused(a.high, b.low, fused(a.low, b.high, low))};
}

RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> operator*(const pair<D>& a, const D& b) {
  const auto [high, low] = elementary::exact_product(a.high, b);
  return {high, fused(a.low, b, low)};
}

/// The high parts must be ordered as for ordered_sum().
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> operator+(const pair<D>& large, const pair<D>& small) {
  const auto [high, low] = elementary::ordered_sum(large.high, small.high);
  return {high, low + large.low + small.low};
}

/// Returns a / b within 2^-101 of itself, if each low part is below 2^-52 of its high part.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> operator/(const pair<D>& a, const pair<D>& b) {
  const D inverse = b.high.inverses();
  const D high = a.high * inverse;
  return {high, fused(-high, b.low, fused(-high, b.high, a.high) + a.low) * inverse};
}

/// Returns the same number with the least low part. Its parts must be ordered.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> tidied(const pair<D>& x) {
  return elementary::ordered_sum(x.high, x.low);
}

/// Negates x where `sign` has its sign bit set.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D flipped(const D& x, const D& sign) {
  return x ^ (sign & ieee<double>::sign_bit);
}

RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> flipped(const pair<D>& x, const D& sign) {
  return {elementary::flipped(x.high, sign), elementary::flipped(x.low, sign)};
}

RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE pair<D> looked_up(const two_doubles* table, const D& index) {
  pair<D> found{};
  index.look_up(table, found.high, found.low);
  return found;
}

/// Horner's rule, for every `Step`th coefficient from number `First` on.
RECKON_DETAIL_ANY_SPACE
template <std::size_t First = 0, std::size_t Step = 1, class D, std::size_t Count>
RECKON_HOST_DEVICE D horner(const D& x, const terms<Count>& all) {
  if constexpr (First + Step >= Count) {
    return all.at[First];
  } else {
    return fused(elementary::horner<First + Step, Step>(x, all), x, all.at[First]);
  }
}

/// For a long polynomial. Its even and odd terms are two chains, which a CPU can overlap.
RECKON_DETAIL_ANY_SPACE
template <class D, std::size_t Count>
RECKON_HOST_DEVICE D polynomial(const D& x, const terms<Count>& all) {
  const D square = x * x;
  return fused(elementary::horner<1, 2>(square, all), x, elementary::horner<0, 2>(square, all));
}

} // namespace reckon::detail::elementary
