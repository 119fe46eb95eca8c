// A few doubles that take each operation together. residues.hpp is written for this type, and for
// the CPU's form of it in cpu/vector_doubles.hpp, which has the same members.
#pragma once

#include <reckon/exact/rounded.hpp>

namespace reckon::detail {

template <std::size_t Size>
struct doubles {
  static constexpr std::size_t size = Size;

  double at[Size];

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

  RECKON_HOST_DEVICE static doubles all(double x) {
    return made_by([x](std::size_t) { return x; });
  }

  RECKON_HOST_DEVICE doubles operator+(const doubles& other) const {
    return made_by([&other, this](std::size_t i) { return add_nearest(at[i], other.at[i]); });
  }

  RECKON_HOST_DEVICE doubles operator*(double by) const {
    return made_by([by, this](std::size_t i) { return multiply_nearest(at[i], by); });
  }

  /// Returns *this + x * by. The product may or may not be rounded first.
  [[nodiscard]] RECKON_HOST_DEVICE doubles plus(const doubles& x, double by) const {
    return made_by([&x, by, this](std::size_t i) {
      return RECKON_DETAIL_DEVICE_ELSE_HOST(__fma_rn(x.at[i], by, at[i]),
                                            add_nearest(at[i], multiply_nearest(x.at[i], by)));
    });
  }

  [[nodiscard]] RECKON_HOST_DEVICE doubles magnitudes() const {
    return made_by([this](std::size_t i) { return std::fabs(at[i]); });
  }

  /// Adds x, and returns the rounding errors.
  RECKON_HOST_DEVICE doubles add_with_errors(const doubles& x) {
    return made_by([&x, this](std::size_t i) {
      const auto [sum, error] = two_sum(at[i], x.at[i]);
      at[i] = sum;
      return error;
    });
  }
};

} // namespace reckon::detail
