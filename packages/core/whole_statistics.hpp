// Reductions of integers of any type, which no double need hold, and the extremes of any elements.
// They have only tallies, so they take one pass. Each result is a wide_number.
#pragma once

#include "statistics.hpp"

#include <reckon/reduction/extreme.hpp>

#include <cstddef>
#include <cstdint>

template <>
struct reckon::detail::result_traits<reckon_core::wide_number> {
  using number = reckon_core::wide_number;

  RECKON_HOST_DEVICE static number of_no_elements() { return {}; }
  RECKON_HOST_DEVICE static number none() { return {ieee<double>::quiet_nan, number::is_real}; }
  RECKON_HOST_DEVICE static bool is_undecided(const number& /*x*/) { return false; }
};

namespace reckon_core {

RECKON_HOST_DEVICE inline detail::answer<wide_number> wide_answer(whole_number x) {
  return {{static_cast<std::uint64_t>(x), static_cast<std::int64_t>(x >> 64)}};
}

RECKON_HOST_DEVICE inline detail::answer<wide_number> wide_answer(detail::answer<double> x) {
  return {{detail::to_bits(x.value), wide_number::is_real}};
}

/// A sum of products of 64-bit integers, which is high * 2^64 + low.
struct whole_products {
  whole_number low;
  whole_number high;

  RECKON_HOST_DEVICE void add(whole_number a, whole_number b) {
    // A factor's upper half is 0 or -1, so it takes the other factor from the product's upper half.
    // This has no branch, because a processor cannot predict the signs.
    const auto a_low = static_cast<std::uint64_t>(a);
    const auto b_low = static_cast<std::uint64_t>(b);
    const auto a_high = static_cast<std::uint64_t>(a >> 64);
    const auto b_high = static_cast<std::uint64_t>(b >> 64);
    const detail::uint128 product = detail::uint128{a_low} * b_low;
    low += static_cast<std::uint64_t>(product);
    high += static_cast<whole_number>(product >> 64) - (a_low & b_high) - (b_low & a_high) +
            (whole_number{a_high & b_high & 1} << 64);
  }

  RECKON_HOST_DEVICE void merge(const whole_products& other) {
    low += other.low;
    high += other.high;
  }

  /// Returns the sum if 126 bits hold it, and otherwise a number of that size.
  [[nodiscard]] RECKON_HOST_DEVICE whole_number saturated() const {
    constexpr whole_number limit = whole_number{1} << 62;
    const whole_number top = high + (low >> 64);
    return (top < -limit  ? -limit
            : top > limit ? limit
                          : top)
               << 64 |
           static_cast<std::uint64_t>(low);
  }
};

/// One integer from each input.
template <std::size_t Inputs>
struct wholes {
  whole_number of[Inputs];
};

/// A tally of the sums of each input, of its squares, and of the products of two inputs.
template <std::size_t Inputs>
struct whole_moments {
  whole_number sums[Inputs];
  whole_products products[2 * Inputs - 1]; ///< each input's squares, and then those of both

  RECKON_HOST_DEVICE static constexpr whole_moments empty() { return {}; }

  template <class Wholes>
  RECKON_HOST_DEVICE void add(const Wholes& x, std::size_t /*index*/) {
    for (std::size_t k = 0; k < Inputs; ++k) {
      sums[k] += x.of[k];
      products[k].add(x.of[k], x.of[k]);
    }
    if constexpr (Inputs == 2) {
      products[2].add(x.of[0], x.of[1]);
    }
  }

  RECKON_HOST_DEVICE void merge(const whole_moments& other) {
    for (std::size_t k = 0; k < Inputs; ++k) {
      sums[k] += other.sums[k];
    }
    for (std::size_t k = 0; k < 2 * Inputs - 1; ++k) {
      products[k].merge(other.products[k]);
    }
  }
};

/// A tally of the products alone.
struct whole_dot : whole_products {
  RECKON_HOST_DEVICE static constexpr whole_dot empty() { return {}; }

  template <class Wholes>
  RECKON_HOST_DEVICE void add(const Wholes& x, std::size_t /*index*/) {
    whole_products::add(x.of[0], x.of[1]);
  }
};

/// A dot product that is wanted as an integer.
struct integer_dot : detail::needs_elements<0> {
  using result = wide_number;
  using parts = detail::part_list<detail::tally_part<whole_dot>>;

  RECKON_HOST_DEVICE static detail::answer<wide_number> finish(std::size_t /*count*/,
                                                               const whole_dot& total) {
    return wide_answer(total.saturated());
  }
};

/// Returns a sum as limbs that could hold a sum of T.
template <detail::real T>
RECKON_HOST_DEVICE auto limbs_of(whole_number sum) {
  auto made = detail::long_accumulator<detail::fixed_point<T, 1, 52>>::empty();
  auto limbs = made.span();
  add_whole(limbs, sum, 0);
  return made;
}

template <detail::real T>
RECKON_HOST_DEVICE auto limbs_of(const whole_products& sum) {
  auto made = detail::long_accumulator<detail::fixed_point<T, 2, 52>>::empty();
  auto limbs = made.span();
  add_whole(limbs, sum.low, 0);
  add_whole(limbs, sum.high, 64);
  return made;
}

/// Finishes as pass two does for doubles. The range of floats holds these sums in a few limbs.
template <std::size_t Inputs>
struct any_whole : statistic {
  using result = wide_number;
  using parts = detail::part_list<detail::tally_part<whole_moments<Inputs>>>;

  [[nodiscard]] RECKON_HOST_DEVICE detail::answer<wide_number>
  finish(std::size_t count, const whole_moments<Inputs>& totals) const {
    // The conversion of the results rounds a sum, or checks that it fits.
    const bool is_sum = what == operation::sum || what == operation::norm_1;
    return is_sum ? wide_answer(totals.sums[0]) : wide_answer(in_limbs(count, totals));
  }

private:
  // This is a function of its own, so that a kernel has one copy of it.
  [[nodiscard, gnu::noinline]] RECKON_HOST_DEVICE detail::answer<double>
  in_limbs(std::size_t count, const whole_moments<Inputs>& totals) const {
    const statistic& options = *this;
    auto x = limbs_of<float>(totals.sums[0]);
    if constexpr (Inputs == 1) {
      if (what == operation::mean) {
        return any_sum{options}.finish(count, x.span());
      }
      auto squares = limbs_of<float>(totals.products[0]);
      return any_squares{options}.finish(count, x.span(), squares.span());
    } else {
      auto y = limbs_of<float>(totals.sums[1]);
      auto products = limbs_of<float>(totals.products[2]);
      if (what == operation::dot || what == operation::weighted_mean) {
        return any_products{options}.finish(count, products.span(), y.span());
      }
      auto x_squares = limbs_of<float>(totals.products[0]);
      auto y_squares = limbs_of<float>(totals.products[1]);
      return any_covariance{options}.finish(count, x.span(), y.span(), products.span(),
                                            x_squares.span(), y_squares.span());
    }
  }
};

/// Maps elements of any type to unsigned order keys, of which the highest wins.
struct any_order {
  using of_doubles = detail::extreme_order<double, detail::side::greatest>;

  bool is_whole;
  bool is_signed;
  bool wants_least;

  [[nodiscard]] RECKON_HOST_DEVICE std::uint64_t key_of(whole_number x) const {
    return static_cast<std::uint64_t>(x) ^ flipped();
  }

  [[nodiscard]] RECKON_HOST_DEVICE std::uint64_t key_of(double x) const {
    return of_doubles::with_equal_nans(of_doubles::of(wants_least ? detail::negated(x) : x));
  }

  [[nodiscard]] RECKON_HOST_DEVICE detail::answer<wide_number> value_of(std::uint64_t key) const {
    if (is_whole) {
      const std::uint64_t bits = key ^ flipped();
      return wide_answer(is_signed ? whole_number{static_cast<std::int64_t>(bits)} : bits);
    }
    const double x = of_doubles::value(key);
    return wide_answer(
        detail::answer<double>{wants_least && !detail::is_nan(x) ? detail::negated(x) : x});
  }

private:
  [[nodiscard]] RECKON_HOST_DEVICE std::uint64_t flipped() const {
    const std::uint64_t sign = is_signed ? std::uint64_t{1} << 63 : 0;
    return wants_least ? ~sign : sign;
  }
};

struct any_extreme {
  using result = wide_number;
  using best = detail::extreme<std::uint64_t, detail::side::greatest>;
  using parts = detail::part_list<detail::tally_part<best>>;

  any_order keys;
  std::size_t least;

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t fewest() const { return least; }

  [[nodiscard]] RECKON_HOST_DEVICE detail::answer<wide_number> finish(std::size_t /*count*/,
                                                                      best found) const {
    return keys.value_of(found.best);
  }
};

} // namespace reckon_core
