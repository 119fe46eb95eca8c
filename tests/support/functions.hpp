// The table of elementary functions, and seeded inputs that aim at their hard cases.
#pragma once

#include "elements.hpp"
#include "function_oracle.hpp"
#include "testing.hpp"

#include <reckon/device_vector.hpp>
#include <reckon/math.hpp>
#include <reckon/transform.hpp>

#include <numbers>

namespace testing {

/// Calls test(name, function object) for each function.
template <class Test>
void for_each_function(const Test& test) {
  namespace math = reckon::math;
  test("exp", math::exp);
  test("expm1", math::expm1);
  test("log", math::log);
  test("log1p", math::log1p);
  test("pow", math::pow);
  test("rsqrt", math::rsqrt);
  test("sin", math::sin);
  test("cos", math::cos);
  test("atan2", math::atan2);
  test("tanh", math::tanh);
  test("erf", math::erf);
  test("erfc", math::erfc);
}

template <class Object>
concept takes_two = std::invocable<Object, double, double>;

/// Special values, the ends of each type, and the numbers at which some function changes its
/// method.
inline std::vector<double> edge_values() {
  std::vector<double> all;
  for (const double x : {0.0,
                         0x1p-1074,
                         0x3p-1074,
                         0x1p-1022,
                         0x1p-1000,
                         0x1p-300,
                         0x1p-149,
                         0x1p-126,
                         0x1p-55,
                         0x1p-24,
                         0x1p-10,
                         0x1p-8,
                         0.125,
                         0.25,
                         0.5,
                         0.705078125,
                         1.0,
                         1.5,
                         2.0,
                         3.0,
                         4.0,
                         5.0,
                         6.0,
                         7.0,
                         11.0,
                         20.0,
                         27.0,
                         27.5,
                         28.0,
                         40.0,
                         88.72283905206835,
                         103.97207708399179,
                         150.0,
                         700.0,
                         709.782712893384,
                         745.1332191019412,
                         750.0,
                         1075.0,
                         0x1p30,
                         0x1p36,
                         0x1p51,
                         0x1p53,
                         0x1p70,
                         0x1p128,
                         0x1p300,
                         1e300,
                         0x1.6ac5b262ca1ffp849 /* the nearest to a multiple of pi / 2 */,
                         std::numeric_limits<double>::infinity(),
                         std::numeric_limits<double>::quiet_NaN()}) {
    for (const int step : {-1, 0, 1}) {
      const std::uint64_t near = std::bit_cast<std::uint64_t>(x) + static_cast<std::uint64_t>(step);
      all.insert(all.end(), {std::bit_cast<double>(near),
                             std::bit_cast<double>(near ^ std::uint64_t{1} << 63)});
    }
  }
  return all;
}

/// Returns a number from one of several ranges, with either sign.
inline double any_input(std::mt19937_64& random) {
  const double fraction = static_cast<double>(random() >> 11) * 0x1p-53;
  const double sign = random() % 2 == 0 ? 1 : -1;
  const auto power = [&random](int least, unsigned count) {
    return std::ldexp(1, least + static_cast<int>(random() % count));
  };
  switch (random() % 9) {
  case 0:
    return std::bit_cast<double>(random());
  case 1:
    return sign * (1 + fraction) * power(-160, 290);
  case 2:
    return sign * (1 + fraction) * power(-12, 18);
  case 3:
    return sign * fraction * 30;
  case 4:
    return sign * fraction * 760;
  case 5:
    return (1 + sign * fraction * power(-53, 53)) * (random() % 4 == 0 ? -1 : 1);
  case 6:
    return sign * std::floor(fraction * power(1, 52)) * std::numbers::pi / 2;
  case 7:
    return sign * std::floor(fraction * 40) * power(-3, 4);
  default:
    return sign * fraction * 2;
  }
}

/// Returns the edges, and `count` more inputs, all rounded to T.
template <class T>
std::vector<oracle::arguments> inputs_for(std::string_view name, std::size_t count) {
  const default_environment environment;
  std::vector<oracle::arguments> all;
  const auto add = [&all](double x, double y) {
    all.push_back({static_cast<double>(reckon::detail::to_format<T>(x)),
                   static_cast<double>(reckon::detail::to_format<T>(y))});
  };
  const auto edges = edge_values();
  for (std::size_t i = 0; i < edges.size(); ++i) {
    add(edges[i], 1);
    for (std::size_t j = 0;
         (name == "pow" || name == "atan2") && i % 6 / 2 == 1 && j < edges.size(); ++j) {
      add(edges[i], edges[j]);
    }
  }
  // Just below where the error functions' first interval ends, x + 1 is rounded up to that end.
  for (int steps = 1; name.starts_with("erf") && steps <= 40; ++steps) {
    add(0x1p-5 - steps * 0x1p-58, 1);
    add(steps * 0x1p-58 - 0x1p-5, 1);
  }
  std::mt19937_64 random(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double x = any_input(random);
    const double y = any_input(random);
    add(x, name == "pow" && i % 2 == 0 ? y / std::log(std::fabs(x))
                                       : y); // so that the power is in range
  }
  return all;
}

/// Returns how many of the function's results differ from MPFR's, and reports the first.
template <class Backend, class T, class Object>
std::size_t count_misrounded(std::string_view name, const Object& function,
                             const std::vector<oracle::arguments>& inputs) {
  std::vector<T> firsts;
  std::vector<T> seconds;
  for (const auto [x, y] : inputs) {
    firsts.push_back(reckon::detail::to_format<T>(x));
    seconds.push_back(reckon::detail::to_format<T>(y));
  }
  reckon::device_vector<T, Backend> x(firsts);
  if constexpr (takes_two<Object>) {
    reckon::transform(x, reckon::device_vector<T, Backend>(seconds), x, function);
  } else {
    reckon::transform(x, x, function);
  }
  const std::vector<T> got = x.to_host();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto right =
        reckon::detail::to_format<T>(oracle::function_value(name, inputs[i], format_of<T>));
    T alone{};
    if constexpr (takes_two<Object>) {
      alone = function(firsts[i], seconds[i]);
    } else {
      alone = function(firsts[i]);
    }
    if ((std::memcmp(&got[i], &right, sizeof right) != 0 ||
         std::memcmp(&alone, &right, sizeof right) != 0) &&
        wrong++ == 0) { // NOLINT(bugprone-suspicious-memory-comparison)
      UNSCOPED_INFO(name << " of " << bits(inputs[i].first) << " and " << bits(inputs[i].second)
                         << " in " << format_of<T>.precision << " bits is "
                         << bits(static_cast<double>(got[i])) << ", or alone "
                         << bits(static_cast<double>(alone)) << ", and not "
                         << bits(static_cast<double>(right)));
    }
  }
  return wrong;
}

} // namespace testing
