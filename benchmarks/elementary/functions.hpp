// The functions that both back ends' benchmarks time, and their inputs.
#pragma once

#include <reckon/device_vector.hpp>
#include <reckon/math.hpp>
#include <reckon/random.hpp>
#include <reckon/transform.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace bench {

/// Calls add(name, reckon's function, the C library's).
template <class Add>
void for_each_function(const Add& add) {
  namespace math = reckon::math;
  add("exp", math::exp, [](auto x) { return std::exp(x); });
  add("expm1", math::expm1, [](auto x) { return std::expm1(x); });
  add("log", math::log, [](auto x) { return std::log(x); });
  add("log1p", math::log1p, [](auto x) { return std::log1p(x); });
  add("pow", math::pow, [](auto x, auto y) { return std::pow(x, y); });
  add("rsqrt", math::rsqrt, [](auto x) { return 1 / std::sqrt(x); });
  add("sin", math::sin, [](auto x) { return std::sin(x); });
  add("cos", math::cos, [](auto x) { return std::cos(x); });
  add("atan2", math::atan2, [](auto y, auto x) { return std::atan2(y, x); });
  add("tanh", math::tanh, [](auto x) { return std::tanh(x); });
  add("erf", math::erf, [](auto x) { return std::erf(x); });
  add("erfc", math::erfc, [](auto x) { return std::erfc(x); });
}

template <class Function>
concept takes_two = std::invocable<Function, float, float>;

/// Returns normal numbers, or their exponentials for a function whose first input must be positive.
template <class T>
reckon::device_vector<T> inputs_for(std::string_view name, std::size_t count,
                                    std::uint64_t seed = 1) {
  reckon::device_vector<T> x(count, reckon::uninitialized);
  reckon::random_numbers(seed).fill_normal(x);
  if (name.starts_with("log") || name == "pow" || name == "rsqrt") {
    reckon::transform(x, x, reckon::math::exp);
  }
  return x;
}

} // namespace bench
