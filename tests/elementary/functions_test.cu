// Each function against MPFR, on arrays and alone.
#include "support/functions.hpp"

#include <cfenv>

namespace elementary_functions {

using testing::count_misrounded;

BACKEND_TEST("every function is correctly rounded in every range", "[math]") {
  testing::for_each_function([](std::string_view name, const auto& function) {
    CHECK(count_misrounded<TestType, double>(name, function,
                                             testing::inputs_for<double>(name, 6000)) == 0);
    CHECK(count_misrounded<TestType, float>(name, function,
                                            testing::inputs_for<float>(name, 6001)) == 0);
  });
}

template <class Backend, class T>
void check_every_value() {
  testing::for_each_function([](std::string_view name, const auto& function) {
    std::vector<oracle::arguments> all;
    for (unsigned bits = 0; bits < 0x10000; ++bits) {
      const double other = testing::value_of(testing::with_bits<T>(bits * 40503));
      all.push_back(
          {testing::value_of(testing::with_bits<T>(bits)), bits % 3 == 0 ? bits % 7 / 2.0 : other});
    }
    CHECK(count_misrounded<Backend, T>(name, function, all) == 0);
  });
}

BACKEND_TEST("every 16-bit value is correctly rounded", "[math]") {
  check_every_value<TestType, reckon::float16>();
  check_every_value<TestType, reckon::bfloat16>();
}

/// Returns the two neighbouring inputs at which the rounded result steps, or for a function that is
/// nearly x, at which their difference does. Where that changes slowly, both are very near to ties.
template <class T>
std::vector<oracle::arguments> hard_inputs(std::string_view name) {
  using reckon::detail::from_bits, reckon::detail::to_bits, reckon::detail::to_format;
  std::vector<oracle::arguments> all;
  const bool follows_x =
      oracle::function_value(name, {0x1p-80, 1}, testing::format_of<T>) == 0x1p-80;
  const auto arguments = [name](auto bits) {
    const auto x = to_format<double>(from_bits<T>(bits));
    return name == "pow" ? oracle::arguments{3, x} : oracle::arguments{x, 1};
  };
  const auto level = [&](auto bits) {
    const double value = oracle::function_value(name, arguments(bits), testing::format_of<T>);
    return to_bits(to_format<T>(value)) - (follows_x && bits < to_bits(T{1}) ? bits : 0);
  };
  for (int twos = -56; twos < 6; ++twos) {
    auto low = to_bits(to_format<T>(std::ldexp(twos % 2 == 0 ? 1.1 : -1.1, twos)));
    auto high = low + reckon::detail::ieee<T>::hidden_bit * 3 / 4;
    for (const auto first = level(low); high - low > 1;) {
      const auto middle = low + (high - low) / 2;
      (level(middle) == first ? low : high) = middle;
    }
    all.insert(all.end(), {arguments(low), arguments(high)});
  }
  for (unsigned steps = 1; steps < 100;
       ++steps) { // beside 1, a series's second term is often a tie
    all.insert(all.end(), {arguments(to_bits(T{1}) + steps), arguments(to_bits(T{1}) - steps)});
  }
  return all;
}

BACKEND_TEST("results that are nearly ties are correctly rounded", "[math]") {
  testing::for_each_function([](std::string_view name, const auto& function) {
    CHECK(count_misrounded<TestType, double>(name, function, hard_inputs<double>(name)) == 0);
    CHECK(count_misrounded<TestType, float>(name, function, hard_inputs<float>(name)) == 0);
  });
}

BACKEND_TEST("exact powers and ties are rounded to even", "[math]") {
  std::vector<oracle::arguments> powers{{4097, 2},     {2, -1075},    {0.5, 150},
                                        {0x1p-43, 25}, {0x3p-215, 5}, {0x1p-800, 1.34375},
                                        {-2, -2001},   {-0.5, 2000.5}};
  for (int base = 2; base < 300; ++base) {
    for (int power = 1; power < 40; ++power) {
      const double odd = base * 2 + 1;
      powers.insert(powers.end(), {{base * -1.0, power * 1.0}, {odd * odd * 0x1p40, power / 2.0}});
    }
    powers.push_back({0x1p27 - base * 2 - 1, 2});
  }
  CHECK(count_misrounded<TestType, double>("pow", reckon::math::pow, powers) == 0);
  std::erase_if(powers, [](oracle::arguments x) {
    return x.first != static_cast<double>(static_cast<float>(x.first));
  });
  CHECK(count_misrounded<TestType, float>("pow", reckon::math::pow, powers) == 0);
}

BACKEND_TEST("a tiny angle that is nearly a tie is rounded toward zero", "[math]") {
  CHECK(count_misrounded<TestType, double>(
            "atan2", reckon::math::atan2, {{0x3p-1074, 2}, {0x1p-1074, 2}, {-0x15p-1074, 6}}) == 0);
  CHECK(count_misrounded<TestType, float>("atan2", reckon::math::atan2,
                                          {{0x3p-149, 2}, {0x1p-149, 2}, {-0x15p-149, 6}}) == 0);
}

#if !RECKON_TEST_GPU
TEST_CASE("the caller's rounding mode changes no function", "[math]") {
  testing::for_each_function([](std::string_view name, const auto& function) {
    const auto inputs = testing::inputs_for<double>(name, 200);
    std::fesetround(FE_UPWARD);
    const std::size_t wrong = count_misrounded<cpu, double>(name, function, inputs);
    const int mode = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK((wrong == 0 && mode == FE_UPWARD));
  });
}
#endif

} // namespace elementary_functions
