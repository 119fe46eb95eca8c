// The formulas that turn random bits into numbers. Users' results depend on them, so they must
// never change. docs/functions.md states them.
#pragma once

#include <reckon/elementary/angles.hpp>
#include <reckon/elementary/function.hpp>
#include <reckon/elementary/logarithms.hpp>
#include <reckon/elementary/philox.hpp>
#include <reckon/elementary/steps.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

/// Numbers 2j and 2j + 1 of a distribution come from one block, whose counter is `part` + j.
/// The plain bits have the counters below 2^63.
struct uniform_distribution {
  static constexpr std::uint64_t part = std::uint64_t{2} << 62;

  template <floating T>
  struct numbers {
    philox_block bits;

    RECKON_HOST_DEVICE explicit numbers(philox_block block) : bits(block) {}

    /// Each step is exact.
    RECKON_HOST_DEVICE T operator[](bool is_second) const {
      using term = term_type<T>;
      const auto top = static_cast<std::make_signed_t<bits_of<term>>>(
          (is_second ? bits.high : bits.low) >> (64 - precision_of<T>));
      return converted<T>(static_cast<term>(top) *
                          (term{1} / static_cast<term>(std::int64_t{1} << precision_of<T>)));
    }
  };
};

/// Box and Muller's method.
struct normal_distribution {
  static constexpr std::uint64_t part = std::uint64_t{3} << 62;

  template <floating T>
  struct numbers {
    using term = term_type<T>;
    term radius;
    term angle;

    RECKON_HOST_DEVICE explicit numbers(philox_block bits)
        : radius(elementary::root_of(elementary::multiplied(
              term{-2}, elementary::evaluated<log_function>(fraction(bits.low | 1))))),
          angle(elementary::multiplied(fraction(static_cast<std::int64_t>(bits.high)),
                                       2 * std::numbers::pi_v<term>)) {}

    RECKON_HOST_DEVICE T operator[](bool is_second) const {
      return converted<T>(elementary::multiplied(
          radius, is_second ? elementary::evaluated<sine_function<false>>(angle)
                            : elementary::evaluated<sine_function<true>>(angle)));
    }

  private:
    template <std::integral Whole>
    RECKON_HOST_DEVICE static term fraction(Whole bits) {
      return elementary::multiplied(opaque(static_cast<term>(opaque(bits))),
                                    static_cast<term>(0x1p-64));
    }
  };
};

/// Each distribution has 2^62 blocks, and so this many numbers.
inline constexpr std::uint64_t random_period = std::uint64_t{1} << 63;

/// Returns the numbers 2j and 2j + 1 that include number i.
template <class Distribution, floating T>
RECKON_HOST_DEVICE auto pair_with(std::uint64_t i, std::uint64_t seed, std::uint64_t sequence) {
  return typename Distribution::template numbers<T>(
      philox({Distribution::part + i % random_period / 2, sequence}, seed));
}

/// Writes the numbers that come from one block.
template <class Distribution, floating T>
struct fill_pairs {
  std::uint64_t seed;
  std::uint64_t sequence;
  std::uint64_t first;
  T* out;
  std::size_t size;

  [[nodiscard]] std::size_t count() const { return divide_up(size + first % 2, 2); }

  RECKON_HOST_DEVICE void operator()(std::size_t j) const {
    const std::size_t at = 2 * j - first % 2; // which wraps around before the first element
    const auto both = elementary::pair_with<Distribution, T>(first + at, seed, sequence);
    const T values[] = {both[false], both[true]};
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < 2; ++i) {
      if (at + i < size) {
        out[at + i] = values[i];
      }
    }
  }
};

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
