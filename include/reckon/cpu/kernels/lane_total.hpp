// Pass one on a CPU. Its vector instructions cannot each choose a rounding direction, so the lanes
// round to nearest, and keep a running bound on the rounding error.
#pragma once

#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/exact/enclosure.hpp>

namespace reckon::detail {

inline double absolute(double a) { return __builtin_fabs(a); }

/// A rounded sum of fewer than 2^40 terms, with a bound on its error. Each addition is off by at
/// most 2^-53 of its result, even if it underflows. So the total error is at most 2^-53 times the
/// sum of the partial sums' magnitudes. `mass` is that sum of magnitudes. It is rounded too, but is
/// more than 0.999 of its exact value.
template <class Number>
struct tracked_sum {
  Number value;
  Number mass;

  RECKON_DETAIL_VECTOR_INLINE void add(const Number& term) {
    value = add_nearest(value, term);
    mass = add_nearest(mass, absolute(value));
  }
};

/// Adds the lanes together, and tracks the error of those additions too.
RECKON_DETAIL_VECTOR_INLINE inline tracked_sum<double> fold(tracked_sum<lanes> sums) {
  tracked_sum<double> total{negative_zero(), 0};
  for (std::size_t i = 0; i < lane_count; ++i) {
    total.add(sums.value[i]);
    total.mass = add_nearest(total.mass, sums.mass[i]);
  }
  return total;
}

/// Adds one vector of terms at a time. estimate() returns an enclosure of the sum of all the lanes.
template <int Heads>
class lane_total;

template <>
class lane_total<0> {
public:
  RECKON_DETAIL_VECTOR_CODE lane_total() : sums_{negative_zeros(), lanes{}} {}

  RECKON_DETAIL_VECTOR_INLINE void add(const lanes& x) { sums_.add(x); }

  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE enclosure<0> estimate() const {
    const tracked_sum<double> total = fold(sums_);
    const auto [down, up] = around(total.value, multiply_nearest(total.mass, 0x1p-52));
    return {down, up};
  }

private:
  tracked_sum<lanes> sums_;
};

/// Each lane adds to its head by TwoSum, and the exact error goes to `rest_`, so nothing is lost.
template <int Heads>
class lane_total {
public:
  RECKON_DETAIL_VECTOR_CODE lane_total() : heads_(negative_zeros()) {}

  RECKON_DETAIL_VECTOR_INLINE void add(const lanes& x) { rest_.add(add_with_error(heads_, x)); }

  RECKON_DETAIL_VECTOR_INLINE void add_product(const lanes& a, const lanes& b) {
    const lanes product = multiply_nearest(a, b);
    add(product);
    // The product's error is exact, or underflows and is off by at most 2^-1075.
    rest_.add(multiply_subtract(a, b, product));
    factor_bits_ |= to_bits(a);
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE enclosure<Heads> estimate() const {
    enclosure<Heads> total{negative_zero(), rest_.estimate()};
    const lanes heads = heads_; // indexing a member would keep it out of a register
    const lane_bits lanes_factor_bits = factor_bits_;
    std::uint64_t factor_bits = 0;
    for (std::size_t i = 0; i < lane_count; ++i) {
      total.add(heads[i]);
      factor_bits |= lanes_factor_bits[i] & ~ieee<double>::sign_bit;
    }
    if (factor_bits != 0) {
      total.tail().add(interval{-underflow_slack, underflow_slack}); // covers 2^40 underflows
    }
    return total;
  }

private:
  lanes heads_;
  lane_total<Heads - 1> rest_;
  lane_bits factor_bits_{}; // OR of the first factors; all zero means no product underflowed
};

/// Adds one vector of values to a total in lanes, or the products of two. They were loaded from
/// elements of type T.
template <real T, class Total>
RECKON_DETAIL_VECTOR_INLINE inline void add_lanes(Total& total, const lanes& x) {
  total.add(x);
}

template <real T, class Total>
RECKON_DETAIL_VECTOR_INLINE inline void add_lanes(Total& total, const lanes& a, const lanes& b) {
  if constexpr (std::same_as<T, float>) {
    total.add(multiply_nearest(a, b)); // exact, since they were widened
  } else {
    total.add_product(a, b);
  }
}

} // namespace reckon::detail
