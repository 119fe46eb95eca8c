// What each function must provide, and how its estimates become a correctly rounded result.
//
// A function is a struct of four static members, which all take doubles. The first two have no
// branch, so that they also run in vector lanes, and give a NaN for any input that they cannot
// take.
//
//     rough    a rough_estimate, which nearly always decides a float or a shorter type
//     precise  a precise_estimate, which nearly always decides a double
//     special  for special inputs, a double that rounds as the result does; otherwise undecided()
//     slowly   the result as a long_float of either size, for any input that is not special
//
// A function may also have precise_alone, which may branch to take more inputs than precise does.
//
// docs/internals/elementary.md has the method.
#pragma once

#include <reckon/elementary/tables.hpp>

namespace reckon::detail::elementary {

/// The result is within error * |value| of the value, with 2^-51 of it to spare.
template <class D>
struct rough_estimate {
  D value;
  D error = 0x1p-40;
};

/// The result is within `error` of the value, both times 2^twos. If `twos` is not zero, the value
/// is from 2^-20 to 4 in magnitude.
template <class D>
struct precise_estimate {
  pair<D> value;
  D error;
  D twos = 0;
};

/// A result of 128 bits is within 2 to minus this power of itself. It takes a GPU thread a fraction
/// of the time of 256, and a whole kernel waits for that thread.
inline constexpr int good_bits_of_128 = 90;

template <class D>
struct bounds {
  D inner; ///< for a rough estimate, nearer to zero
  D outer;
};

RECKON_HOST_DEVICE inline double not_a_number() { return canonical_nan<double>(); }
RECKON_HOST_DEVICE inline double infinity() { return from_bits<double>(ieee<double>::infinity); }

/// Returns x where a < b, and a NaN elsewhere.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D only_if_below(const std::type_identity_t<D>& a,
                                   const std::type_identity_t<D>& b, const D& x) {
  return if_below(a, b, x, not_a_number());
}

/// A NaN stays a NaN.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D within(const D& x, double limit) {
  return if_below(limit, x.magnitudes(), elementary::flipped(D(limit), x), x);
}

/// Makes a NaN of anything so near to zero that a precise estimate's low parts could underflow.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D unless_tiny(const D& x) {
  return elementary::only_if_below(0x1p-300, x.magnitudes(), x);
}

/// Whether x is so small that a function whose slope at zero is 1 rounds to x itself.
RECKON_HOST_DEVICE inline bool is_negligible(double x) {
  return magnitude_bits(x) < to_bits(0x1p-55);
}

/// Returns 2^k, given k + integer_rounder.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D power_from(const D& rounded) {
  return (rounded << 52).bits_plus(std::uint64_t{1023} << 52);
}

/// Returns the value rounded to 53 bits if both its bounds round alike, and otherwise a NaN.
RECKON_DETAIL_ANY_SPACE
template <class D>
RECKON_HOST_DEVICE D settled(const precise_estimate<D>& x) {
  const D error = fused(x.value.low.magnitudes(), 0x1p-52, x.error); // for the next roundings
  const D above = x.value.high + (x.value.low + error);
  return if_below(x.value.high + (x.value.low - error), above, not_a_number(), above);
}

/// Returns two doubles that round to the same T, and are not NaNs, only if that is the result.
RECKON_DETAIL_ANY_SPACE
template <class Function, floating T, class D, std::same_as<D>... More>
RECKON_HOST_DEVICE bounds<D> quick_bounds(const D& x, const More&... more) {
  if constexpr (shorter_than_double<T>) {
    const auto [value, error] = Function::rough(x, more...);
    return {value * (1 - error), value * (1 + error)};
  } else {
    const precise_estimate<D> own = Function::precise(x, more...);
    const D scale = elementary::power_from(own.twos + integer_rounder);
    // The tails of exp and the masks of softmax are zeros. Fast-math could drop a product with a
    // plain 0, and so lose a sign or a NaN.
    const D value = elementary::settled(own) *
                    if_below(own.twos, -1077, opaque(0.0),
                             elementary::only_if_below(own.twos.magnitudes(), 1000, scale));
    return {value, value};
  }
}

template <class Function>
concept has_precise_alone = requires { Function::precise_alone(0.0); };

/// Returns the precise estimate for one input that is not special.
template <class Function, std::same_as<double>... Doubles>
RECKON_HOST_DEVICE precise_estimate<doubles<1>> precise_alone(Doubles... x) {
  if constexpr (has_precise_alone<Function>) {
    return Function::precise_alone(x...);
  } else {
    return Function::precise(doubles<1>(x)...);
  }
}

/// Gives the result for any input. On the host, the caller must have set the default environment.
template <class Function, floating T, std::same_as<double>... Doubles>
[[gnu::noinline]] RECKON_HOST_DEVICE T carefully(Doubles... x) {
  if (const double value = Function::special(x...); !is_undecided(value)) {
    return to_format<T>(value);
  }
  const auto own = elementary::precise_alone<Function>(x...);
  if (const double value = elementary::settled(own).at[0]; is_finite(value) && !is_zero(value)) {
    // A second rounding is right unless the first has landed on one of its ties.
    const auto near = long_float<2>::of(value).scaled(static_cast<int>(own.twos.at[0]));
    const T outer = round_to<T>(near.negative, near.words[1], near.exponent - 64, true);
    if (to_bits(outer) ==
        to_bits(round_scaled<T>(near.negative, near.words[1] - 1, near.exponent - 64))) {
      return outer;
    }
  }
  const auto near = Function::template slowly<2>(x...);
  const auto error = long_float<2>::of(1).scaled(near.exponent - good_bits_of_128);
  if (const T above = (near + error).template rounded<T>();
      to_bits(above) == to_bits((near - error).template rounded<T>())) {
    return above;
  }
  return Function::template slowly<4>(x...).template rounded<T>();
}

template <floating T>
RECKON_HOST_DEVICE bool is_decided(T inner, T outer) {
  return to_bits(inner) == to_bits(outer) && !is_nan(outer);
}

} // namespace reckon::detail::elementary
