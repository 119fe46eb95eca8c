// The last steps of pass two: quotients and roots of exact sums, and their rounding.
// exact_moments.hpp has the other steps, and bounds.hpp has the matching functions for pass one.
#pragma once

#include <reckon/exact/enclosure.hpp>
#include <reckon/exact/leading_bits.hpp>
#include <reckon/exact/limb_span.hpp>
#include <reckon/exact/top_down.hpp>

namespace reckon::detail {

/// Returns the indices of the limbs that are not zero.
template <class Format, int Stride>
RECKON_HOST_DEVICE inline auto occupied_limbs(const limb_span<Format, Stride>& sum) {
  using set = limb_set<Format::limb_count>;
  set occupied;
  RECKON_DETAIL_UNROLL
  for (int i = 0; i < Format::limb_count; ++i) {
    occupied.bits |= sum.at(i) != 0 ? typename set::word{1} << i : 0;
  }
  return occupied;
}

/// Adds an enclosure of at least one of the format's terms. Its bounds must be finite and equal.
template <class Format, int Stride, int Heads>
  requires(Heads <= 2)
RECKON_HOST_DEVICE inline void add_exact_enclosure(limb_span<Format, Stride>& sum,
                                                   const enclosure<Heads>& terms) {
  // The leading double has the sign of some term, and is -0 only if every term is.
  double leading = terms.tail().up;
  if constexpr (Heads > 0) {
    leading = terms.head;
    double lower[] = {terms.tail().up, 0};
    if constexpr (Heads == 2) {
      lower[1] = terms.rest.head;
    }
    sum.reserve(Heads + 1);
    RECKON_DETAIL_UNROLL
    for (int i = 0; i < Heads; ++i) {
      sum.add_sum(lower[i]);
      sum.note(is_zero(lower[i]) ? 0U : seen_plus | seen_minus);
    }
  } else {
    sum.reserve(1);
  }
  sum.add_sum(leading);
  sum.note(has_sign(leading) ? seen_minus : seen_plus);
}

/// Returns whether any term was an infinity or a NaN.
RECKON_HOST_DEVICE inline bool has_special(unsigned seen) {
  return (seen & (seen_nan | seen_plus_infinity | seen_minus_infinity)) != 0;
}

/// Returns the one flag that a term sets.
template <floating T>
RECKON_HOST_DEVICE inline unsigned seen_of(T x) {
  if (is_finite(x)) {
    return has_sign(x) ? seen_minus : seen_plus;
  }
  return is_nan(x) ? seen_nan : has_sign(x) ? seen_minus_infinity : seen_plus_infinity;
}

/// Returns a sum that its flags decide: an infinity or a NaN if has_special(seen), and otherwise
/// the zero with the right sign.
template <floating T>
RECKON_HOST_DEVICE inline T value_of_flags(unsigned seen) {
  constexpr unsigned infinities = seen_plus_infinity | seen_minus_infinity;
  if ((seen & seen_nan) != 0 || (seen & infinities) == infinities) {
    return canonical_nan<T>();
  }
  const bool minus = (seen & seen_minus_infinity) != 0 ||
                     (seen & (seen_plus_infinity | seen_plus | seen_minus)) == unsigned{seen_minus};
  return from_bits<T>((has_special(seen) ? ieee<T>::infinity : 0) |
                      (minus ? ieee<T>::sign_bit : 0));
}

/// Returns at least `Bits` leading bits of an exact sum, whose limb i is sum.at(i). The limbs that
/// are not in `occupied` must be zero.
template <int Bits, class Format, class Limbs>
RECKON_HOST_DEVICE inline auto
leading_bits_of(const Limbs& sum, limb_set<Format::limb_count> occupied, unsigned seen) {
  using reader = top_down_reader<Format, 63, Limbs>;
  using result = decltype(reader(sum, {}).template leading<Bits>());
  if (has_special(seen)) {
    const bool minus = (seen & seen_minus_infinity) != 0;
    const bool nan = (seen & seen_nan) != 0 || (minus && (seen & seen_plus_infinity) != 0);
    return result::of_kind(nan ? category::nan : category::infinite, minus);
  }
  result bits = reader(sum, occupied).template leading<Bits>();
  // Terms that all have a minus sign sum to zero only if each is -0.
  bits.negative = bits.negative || (seen & (seen_plus | seen_minus)) == seen_minus;
  return bits;
}

template <int Bits, class Format, int Stride>
RECKON_HOST_DEVICE inline auto leading_bits_of(const limb_span<Format, Stride>& sum) {
  return leading_bits_of<Bits, Format>(sum, occupied_limbs(sum), sum.seen());
}

template <floating T, class Format, int Stride>
RECKON_HOST_DEVICE inline T rounded(const limb_span<Format, Stride>& x) {
  return rounded<T>(leading_bits_of<bits_to_round<T>>(x));
}

/// Returns x / divisor with enough bits to be rounded, but too few for a root or another division.
/// The divisor must be positive.
template <class Format, int Stride>
RECKON_HOST_DEVICE inline leading_bits<2> quotient(const limb_span<Format, Stride>& x,
                                                   std::uint64_t divisor) {
  return leading_bits_of<bits_to_round<double> + 64>(x).template top<2>().divided_by(divisor);
}

template <class Format, int Stride>
RECKON_HOST_DEVICE inline leading_bits<1> root(const limb_span<Format, Stride>& x) {
  return root(leading_bits_of<bits_for_root<double>>(x).template top<4>());
}

} // namespace reckon::detail
