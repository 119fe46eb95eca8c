// What the error bounds need to know about a row or a column.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/exact/rounded.hpp>

namespace reckon::detail {

/// All zero bytes are the facts of no elements.
struct line_facts {
  double squares;      ///< their sum, which may have overflowed or underflowed
  std::uint32_t top;   ///< the largest top_of_magnitude()
  std::uint32_t signs; ///< the sum of position + 1 over the elements with a minus sign
  // The largest position + 1, and the largest ~position, of an element that is not zero.
  std::uint32_t from_start;
  std::uint32_t from_end;
  // These two are set when the line becomes integers: see residues.hpp.
  std::uint32_t cuts; ///< how many elements had to be rounded
  int exponent;       ///< of the power of two that an integer counts

  /// Returns the top 32 bits of |x|, with the last set if any lower one is. So it is 0 only for a
  /// zero, and is above an infinity's only for a NaN.
  RECKON_HOST_DEVICE static std::uint32_t top_of_magnitude(double x) {
    const std::uint64_t bits = magnitude_bits(x);
    return static_cast<std::uint32_t>(bits >> 32) | (bits << 32 != 0 ? 1U : 0U);
  }

  RECKON_HOST_DEVICE void add(double x, std::size_t position) {
    const std::uint32_t own = top_of_magnitude(x);
    const auto at = static_cast<std::uint32_t>(position);
    merge({multiply_nearest(x, x), own, has_sign(x) ? at + 1 : 0, own != 0 ? at + 1 : 0,
           own != 0 ? ~at : 0, 0, 0});
  }

  RECKON_HOST_DEVICE void merge(const line_facts& other) {
    squares = add_nearest(squares, other.squares);
    top = larger<std::uint32_t>(top, other.top);
    signs += other.signs;
    from_start = larger<std::uint32_t>(from_start, other.from_start);
    from_end = larger<std::uint32_t>(from_end, other.from_end);
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool all_finite() const { return top < top_of_infinity; }
  [[nodiscard]] RECKON_HOST_DEVICE bool has_nan() const { return top > top_of_infinity; }

  /// Every element is below 2^highest() in magnitude.
  [[nodiscard]] RECKON_HOST_DEVICE int highest() const {
    return static_cast<int>(top >> 20) - 1022;
  }

  /// Returns a value above every element's magnitude.
  [[nodiscard]] RECKON_HOST_DEVICE double ceiling() const {
    return from_bits<double>((std::uint64_t{top} + 1) << 32);
  }

private:
  static constexpr auto top_of_infinity = static_cast<std::uint32_t>(ieee<double>::infinity >> 32);
};

/// Whether every term of a dot product is zero because, leaving out their zeros, one line ends
/// before the other begins. That is so for half the outputs of two triangular factors.
RECKON_HOST_DEVICE inline bool lie_apart(const line_facts& a, const line_facts& b,
                                         std::size_t length) {
  return (a.from_start <= ~b.from_end || b.from_start <= ~a.from_end) && length >> 32 == 0 &&
         a.all_finite() && b.all_finite();
}

/// A dot product is -0 only if the lines' signs differ at every position. Each position then
/// counts in just one line's `signs`.
RECKON_HOST_DEVICE inline bool may_be_minus_zero(const line_facts& a, const line_facts& b,
                                                 std::size_t length) {
  return a.signs + b.signs == static_cast<std::uint32_t>(length * (length + 1) / 2);
}

} // namespace reckon::detail
