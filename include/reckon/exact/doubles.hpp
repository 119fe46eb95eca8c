// A few doubles that take each operation together. Arithmetic that is written for this type also
// runs on cpu/kernels/vector_doubles.hpp, which has the same members.
//
// No compiler flag changes an operation. On the host, the caller must have set the default
// floating-point environment.
#pragma once

#include <reckon/exact/rounded.hpp>

namespace reckon::detail {

/// Adding this rounds a double below 2^51 to an integer, which is then in the sum's low bits.
inline constexpr double integer_rounder = 0x1.8p52;

/// An entry of a table, which the GPU loads in one instruction.
struct alignas(16) two_doubles {
  double first;
  double second;
};

template <std::size_t Size>
struct doubles {
  static constexpr std::size_t size = Size;

  double at[Size];

  doubles() = default;

  RECKON_HOST_DEVICE doubles(double x) : doubles(made_by([x](std::size_t) { return x; })) {}

  /// Returns the doubles that are make(0), make(1) and so on.
  template <class Make>
  RECKON_HOST_DEVICE static doubles made_by(const Make& make) {
    doubles made{};
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      made.at[i] = make(i);
    }
    return made;
  }

  friend RECKON_HOST_DEVICE doubles operator+(const doubles& a, const doubles& b) {
    return made_by([&](std::size_t i) { return add_nearest(a.at[i], b.at[i]); });
  }

  friend RECKON_HOST_DEVICE doubles operator-(const doubles& a, const doubles& b) {
    return made_by([&](std::size_t i) { return subtract_nearest(a.at[i], b.at[i]); });
  }

  friend RECKON_HOST_DEVICE doubles operator*(const doubles& a, const doubles& b) {
    return made_by([&](std::size_t i) { return multiply_nearest(a.at[i], b.at[i]); });
  }

  friend RECKON_HOST_DEVICE doubles operator-(const doubles& a) {
    return made_by(
        [&](std::size_t i) { return RECKON_DETAIL_DEVICE_ELSE_HOST(-a.at[i], negated(a.at[i])); });
  }

  /// Returns a * b + c, rounded once. That is slow on a host with no instruction for it.
  friend RECKON_HOST_DEVICE doubles fused(const doubles& a, const doubles& b, const doubles& c) {
    return made_by([&](std::size_t i) { return fused_nearest(a.at[i], b.at[i], c.at[i]); });
  }

  /// Returns *this + x * by. The product may or may not be rounded first.
  [[nodiscard]] RECKON_HOST_DEVICE doubles plus(const doubles& x, double by) const {
    return RECKON_DETAIL_DEVICE_ELSE_HOST(fused(x, by, *this), *this + x * by);
  }

  /// Returns `then` where a < b, and `otherwise` elsewhere, as where either is a NaN.
  friend RECKON_HOST_DEVICE doubles if_below(const doubles& a, const doubles& b,
                                             const doubles& then, const doubles& otherwise) {
    return made_by(
        [&](std::size_t i) { return is_below(a.at[i], b.at[i]) ? then.at[i] : otherwise.at[i]; });
  }

  [[nodiscard]] RECKON_HOST_DEVICE doubles magnitudes() const {
    return made_by([this](std::size_t i) { return std::fabs(at[i]); });
  }

  [[nodiscard]] RECKON_HOST_DEVICE doubles inverses() const {
    return made_by([this](std::size_t i) {
      return RECKON_DETAIL_DEVICE_ELSE_HOST(__drcp_rn(at[i]), opaque(opaque(1.0) / at[i]));
    });
  }

  [[nodiscard]] RECKON_HOST_DEVICE doubles rough_inverse_roots() const {
    return made_by([this](std::size_t i) { return rough_inverse_root(at[i]); });
  }

  /// Adds x, and returns the rounding errors.
  RECKON_HOST_DEVICE doubles add_with_errors(const doubles& x) {
    return made_by([&x, this](std::size_t i) {
      const auto [sum, error] = two_sum(at[i], x.at[i]);
      at[i] = sum;
      return error;
    });
  }

  // These work on the bit patterns, as unsigned integers.

  RECKON_HOST_DEVICE doubles operator&(std::uint64_t mask) const {
    return of_bits([mask, this](std::size_t i) { return to_bits(at[i]) & mask; });
  }

  RECKON_HOST_DEVICE doubles operator^(const doubles& other) const {
    return of_bits([&other, this](std::size_t i) { return to_bits(at[i]) ^ to_bits(other.at[i]); });
  }

  RECKON_HOST_DEVICE doubles operator<<(int places) const {
    return of_bits([places, this](std::size_t i) { return to_bits(at[i]) << places; });
  }

  RECKON_HOST_DEVICE doubles operator>>(int places) const {
    return of_bits([places, this](std::size_t i) { return to_bits(at[i]) >> places; });
  }

  [[nodiscard]] RECKON_HOST_DEVICE doubles bits_plus(std::uint64_t more) const {
    return of_bits([more, this](std::size_t i) { return to_bits(at[i]) + more; });
  }

  /// Takes each pattern as an index into a table.
  RECKON_HOST_DEVICE void look_up(const two_doubles* table, doubles& firsts,
                                  doubles& seconds) const {
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      const two_doubles found = table[static_cast<std::uint32_t>(to_bits(at[i]))];
      firsts.at[i] = found.first;
      seconds.at[i] = found.second;
    }
  }

private:
  template <class Make>
  RECKON_HOST_DEVICE static doubles of_bits(const Make& make) {
    return made_by([&make](std::size_t i) { return from_bits<double>(make(i)); });
  }
};

} // namespace reckon::detail
