// Finds which powers of two the bits of some values can stand for, and cuts values at one.
#pragma once

#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/exact/rounded.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Describes values that are multiples of 2^low, and at most 2^high in magnitude.
struct bit_range {
  int low;
  int high;

  static constexpr bit_range none() { return {1, 0}; }

  /// An empty range holds only zeros.
  [[nodiscard]] bool empty() const { return low > high; }

  /// Returns the range of exact products of a value in this range and one in `other`.
  [[nodiscard]] bit_range times(bit_range other) const {
    return empty() ? *this : other.empty() ? other : bit_range{low + other.low, high + other.high};
  }
};

/// Adding and then subtracting this value rounds a number to a multiple of 2^exponent.
inline double cutter_for(int exponent) {
  return multiply_nearest(1.5, power_of_two(exponent + 52));
}

inline double cut_at(double x, int exponent) {
  return subtract_nearest(add_nearest(x, cutter_for(exponent)), cutter_for(exponent));
}

struct surveyed_values {
  bit_range range; ///< means nothing unless the values are all finite
  bool all_finite;
};

/// The highest and lowest exponents in each lane.
template <real T>
class lane_survey {
  using format = ieee<T>;
  using patterns = lanes_of<bits_of<T>>;
  // AVX2 has no 64-bit minimum or maximum. The exponent is in the top 32 bits, so these suffice.
  using words = lanes_of<std::uint32_t>;

public:
  // nvcc 13.0 aborts on `most_{}`.
  RECKON_DETAIL_VECTOR_INLINE lane_survey() : most_(words{}), least_(~most_) {}

  /// Takes 4 * lane_count values.
  RECKON_DETAIL_VECTOR_INLINE void add_step(const T* x) {
    constexpr std::size_t width = sizeof(lanes) / sizeof(T);
    prefetch_beyond(x);
    add(x);
    add(x + width);
    if constexpr (sizeof(T) == 8) {
      prefetch_beyond(x + 2 * width);
      add(x + 2 * width);
      add(x + 3 * width);
    }
  }

  RECKON_DETAIL_VECTOR_INLINE void add(const T* x) {
    const auto bits = load_bits<patterns>(x);
    const patterns magnitude = bits + bits; // shifts the sign out

    most_ = lane_max(most_, bits_as<words>(magnitude));
    // Subtracting one sends a zero to the top, where it is ignored. It can also lower an exponent
    // by one, which only widens the range.
    least_ = lane_min(least_, bits_as<words>(magnitude - 1));
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE surveyed_values result() const {
    // For doubles, only the upper word of each lane has an exponent.
    const words mask = bits_as<words>(patterns{} + (~bits_of<T>{0} << (format::width - 32)));
    const auto highest = static_cast<int>(highest_lane(most_ & mask) >> (format::precision % 32));
    const auto lowest = static_cast<int>(lowest_lane(least_ | ~mask) >> (format::precision % 32));
    constexpr int offset = format::lowest_exponent - 1;
    // A subnormal has the scale of exponent field 1.
    return {{larger<int>(lowest, 1) + offset, larger<int>(highest, 1) + offset + format::precision},
            highest != format::special_field};
  }

  /// Whether a double holds every sum of up to `count` of the floats that one lane has seen, apart
  /// from infinities and NaNs. That needs their exponents to lie close together.
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE bool adds_exactly(std::size_t count) const
    requires std::same_as<T, float>
  {
    const auto room =
        static_cast<std::uint32_t>(53 - format::precision - (64 - leading_zeros(count)));
    const words spare = (least_ >> format::precision) + room - (most_ >> format::precision);
    return highest_lane(spare) >> 31 == 0;
  }

private:
  words most_;
  words least_;
};

/// Reads values once, to find their range. `count` must be a multiple of 4 * lane_count.
template <real T>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE surveyed_values survey(const T* x, std::size_t count) {
  lane_survey<T> found;
  for (std::size_t i = 0; i < count; i += 4 * lane_count) {
    found.add_step(x + i);
  }
  return found.result();
}

/// Whether every value is -0. They must fill a whole number of vectors.
template <real T>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE bool are_negative_zeros(const T* x, std::size_t count) {
  using patterns = lanes_of<bits_of<T>>;
  if (to_bits(x[0]) != ieee<T>::sign_bit) {
    return false;
  }
  patterns differences{};
  for (std::size_t i = 0; i < count; i += sizeof(lanes) / sizeof(T)) {
    differences |= load_bits<patterns>(x + i) ^ ieee<T>::sign_bit;
  }
  return highest_lane(differences) == 0;
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
