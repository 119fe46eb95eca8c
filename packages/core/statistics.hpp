// Reductions of doubles whose operation, correction and format are run-time values. Those that need
// the same sums are one reduction, and so share their kernels.
#pragma once

#include "operations.hpp"
#include "views.hpp"

#include <reckon/exact/exact_moments.hpp>
#include <reckon/reduction/covariance.hpp>
#include <reckon/reduction/sum.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// Adds x * 2^exponent to an exact sum.
template <class Limbs>
RECKON_HOST_DEVICE void add_whole(Limbs& sum, whole_number x, int exponent) {
  constexpr int step = 48;
  RECKON_DETAIL_NO_UNROLL
  for (; x >> step != 0 && x >> step != -1; x >>= step, exponent += step) {
    sum.add_units(static_cast<std::int64_t>(x & ((whole_number{1} << step) - 1)), exponent);
  }
  sum.add_units(static_cast<std::int64_t>(x), exponent);
}

/// Rounds an enclosure or an exact value to T. A double holds the result, or the undecided marker.
template <floating T, class Value>
RECKON_HOST_DEVICE double rounded_double(const Value& value) {
  const T result = detail::rounded<T>(value);
  if constexpr (std::same_as<Value, detail::enclosure<1>>) {
    // Bounds next to the largest double may overflow as they are added, and give a false NaN.
    if (detail::is_nan(result) && detail::is_finite(value)) {
      return detail::undecided<double>();
    }
  }
  return detail::is_undecided(result) ? detail::undecided<double>()
         : detail::is_nan(result)     ? detail::canonical_nan<double>()
                                      : detail::as_double(result);
}

/// The run-time values, and the last steps that depend on them.
struct statistic {
  using result = double;

  operation what;
  type format;
  double correction;
  std::size_t least;

  static statistic of(const job& work) {
    using enum operation;
    std::size_t least = 0;
    if (is_spread(work.what) || work.what == covariance) {
      least = work.correction < 0x1p63
                  ? static_cast<std::size_t>(std::max(work.correction, 0.0)) + 1
                  : reckon::npos;
    } else if (work.what == correlation) {
      least = 2;
    } else if (work.what == mean || work.what == weighted_mean || compares(work.what)) {
      least = work.what == norm_inf ? 0 : 1;
    }
    return {work.what, work.out.element, work.correction,
            std::max(least, static_cast<std::size_t>(work.min_count.value_or(0)))};
  }

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t fewest() const { return least; }

  /// A format that is not a floating one stands for float64.
  template <class Value>
  [[nodiscard]] RECKON_HOST_DEVICE detail::answer<double> rounded(const Value& value) const {
    return {format == type::float32    ? rounded_double<float>(value)
            : format == type::float16  ? rounded_double<reckon::float16>(value)
            : format == type::bfloat16 ? rounded_double<reckon::bfloat16>(value)
                                       : rounded_double<double>(value)};
  }

  /// Encloses the covariance from its numerator, or the root of that for `stddev`.
  [[nodiscard]] RECKON_HOST_DEVICE detail::enclosure<1>
  spread(std::size_t count, const detail::enclosure<1>& numerator) const {
    const auto n = static_cast<double>(count);
    auto divisor = detail::enclosure<1>::empty();
    divisor.add_product(n, n);
    divisor.add_product(-n, correction);
    const detail::enclosure<1> quotient = detail::ratio(numerator, divisor);
    return what == operation::stddev ? detail::root(quotient) : quotient;
  }

  /// The same from exact sums, which it overwrites.
  template <class Sum, class Products, int Stride>
  [[nodiscard]] RECKON_HOST_DEVICE detail::leading_bits<1>
  spread(std::size_t count, detail::limb_span<Sum, Stride> x, detail::limb_span<Sum, Stride> y,
         detail::limb_span<Products, Stride> products) const {
    if (detail::has_special(x.seen() | y.seen())) {
      return detail::leading_bits<1>::of_kind(detail::category::nan);
    }
    x.carry();
    y.carry();
    const auto numerator = detail::numerator_limbs(count, x, y, products).written();
    if constexpr (std::same_as<Sum, of_doubles>) {
      return divided(numerator, count, x);
    } else {
      detail::long_accumulator<of_doubles> room; // NOLINT: divided() clears it
      return divided(numerator, count, detail::limb_span<of_doubles>(&room.limbs[0]));
    }
  }

private:
  using of_doubles = detail::fixed_point<double, 1>;

  /// Writes count * (count - correction) to `room`, and divides by that.
  template <int Stride>
  [[nodiscard]] RECKON_HOST_DEVICE detail::leading_bits<1>
  divided(const detail::long_number<Stride>& x, std::size_t count,
          detail::limb_span<of_doubles, Stride> room) const {
    RECKON_DETAIL_NO_UNROLL
    for (unsigned i = 0; i < room.limb_count; ++i) {
      room.limb(i) = 0;
    }
    // The divisor is written doubled. That makes its unit an even power of two, as a root needs.
    const detail::decoded<double> parts = detail::decode(correction);
    const whole_number taken = whole_number{count} * parts.significand;
    add_whole(room, whole_number{count} * count, 1);
    add_whole(room, parts.sign < 0 ? taken : -taken,
              static_cast<int>(parts.position) + of_doubles::lowest_exponent + 1);
    room.carry();
    auto divisor = detail::long_number<Stride>::of(room);
    --divisor.exponent;
    return what == operation::stddev ? detail::long_ratio<2>(x, {x, divisor})
                                     : detail::long_ratio<1>(x, {divisor});
  }
};

template <class Sum>
concept exact_sum = requires(const Sum& sum) { sum.seen(); };

/// Returns a sum in the form that a quotient or a root gives.
template <int Heads>
RECKON_HOST_DEVICE detail::enclosure<1> value_of(const detail::enclosure<Heads>& sum) {
  return detail::normalised(sum);
}

template <exact_sum Sum>
RECKON_HOST_DEVICE detail::dividend value_of(const Sum& sum) {
  return detail::leading_bits_of<detail::bits_for_root<double>>(sum).template top<4>();
}

// Each finish() is a function of its own. A kernel would otherwise have many copies of it, which
// take minutes to compile.

/// `mean`, and every operation that is a sum.
struct any_sum : statistic {
  using parts = detail::sum_reduction<double, double>::parts;

  template <class Sum>
  [[nodiscard, gnu::noinline]] RECKON_HOST_DEVICE detail::answer<double>
  finish(std::size_t count, const Sum& sum) const {
    return rounded(detail::quotient(sum, what == operation::mean ? count : 1));
  }
};

/// `variance`, `stddev`, `sum_of_squares` and `norm`.
struct any_squares : statistic {
  using parts = detail::variance_reduction<double, double>::parts;

  template <class Sum, class Squares>
  [[nodiscard, gnu::noinline]] RECKON_HOST_DEVICE detail::answer<double>
  finish(std::size_t count, const Sum& sum, const Squares& squares) const {
    if (what == operation::norm || what == operation::sum_of_squares) {
      const auto value = value_of(squares);
      return what == operation::norm ? rounded(detail::root(value)) : rounded(value);
    }
    if constexpr (exact_sum<Sum>) {
      return rounded(spread(count, sum, sum, squares));
    } else {
      return rounded(spread(count, detail::variance_numerator<double>(count, sum, squares)));
    }
  }
};

/// `dot` and `weighted_mean`.
struct any_products : statistic {
  using parts = detail::weighted_mean_reduction<double, double>::parts;

  template <class Products, class Weights>
  [[nodiscard, gnu::noinline]] RECKON_HOST_DEVICE detail::answer<double>
  finish(std::size_t /*count*/, const Products& products, const Weights& weights) const {
    return what == operation::dot ? rounded(value_of(products))
                                  : rounded(detail::ratio(products, weights));
  }
};

/// `covariance` and `correlation`.
struct any_covariance : statistic {
  using parts = detail::correlation_reduction<double, double>::parts;

  template <class Sum, class Products, class... Squares>
  [[nodiscard, gnu::noinline]] RECKON_HOST_DEVICE detail::answer<double>
  finish(std::size_t count, const Sum& x, const Sum& y, const Products& products,
         const Squares&... squares) const {
    if (what == operation::correlation) {
      return rounded(detail::correlation_of<double>(count, x, y, products, squares...));
    }
    if constexpr (exact_sum<Sum>) {
      return rounded(spread(count, x, y, products));
    } else {
      return rounded(spread(count, detail::covariance_numerator<double>(count, x, y, products)));
    }
  }
};

} // namespace reckon_core
