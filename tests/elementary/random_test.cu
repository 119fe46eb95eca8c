// The generator against published answers, its formulas against MPFR, and its statistics.
#include "support/functions.hpp"

#include <reckon/random.hpp>
#include <reckon/reckon.hpp>

#include <algorithm>
#include <cfenv>

namespace elementary_random {

using reckon::device_vector;
using reckon::random_numbers;
using reckon::detail::to_format;
using reckon::detail::elementary::philox;

// Random123's known answers, and the one that C++26 requires of the 10,000th output.
static_assert(philox({0, 0}, 0).low == 0xe169c58d'6627e8d5 &&
              philox({0, 0}, 0).high == 0x9b00dbd8'bc57ac4c);
static_assert(philox({~0ULL, ~0ULL}, ~0ULL).low == 0x41c83b0e'408f276d);
static_assert(philox({0x85a308d3'243f6a88, 0x03707344'13198a2e}, 0x299f31d0'a4093822).high ==
              0x24126ea1'5001e420);
static_assert(random_numbers(20111115).bits(4999) >> 32 == 1955073260);

/// The formulas of the manual.
template <class T>
std::pair<T, T> as_documented(std::uint64_t seed, std::uint64_t sequence, std::uint64_t i) {
  using term = reckon::detail::term_type<T>;
  const auto step = [](std::string_view name, double a, double b = 0) {
    return oracle::function_value(name, {a, b}, testing::format_of<term>);
  };
  const testing::default_environment environment;
  const auto plain = philox({(2ULL << 62) + i / 2, sequence}, seed);
  constexpr int precision = testing::format_of<T>.precision;
  const double uniform = std::ldexp(
      static_cast<double>((i % 2 == 0 ? plain.low : plain.high) >> (64 - precision)), -precision);
  const auto [a, b] = philox({(3ULL << 62) + i / 2, sequence}, seed);
  const double radius =
      step("sqrt", -2 * step("log", to_format<double>(to_format<term>(a | 1)) * 0x1p-64));
  const double angle =
      step("multiply", to_format<double>(to_format<term>(static_cast<std::int64_t>(b))) * 0x1p-63,
           std::numbers::pi_v<term>);
  return {to_format<T>(uniform),
          to_format<T>(step("multiply", radius, step(i % 2 == 0 ? "cos" : "sin", angle)))};
}

template <class Backend, class T>
void check_formulas() {
  const random_numbers random(0x1234567890abcdef, 1ULL << 50);
  for (const std::uint64_t first : {0ULL, 7ULL, (1ULL << 40) - 3}) {
    std::vector<T> uniform;
    std::vector<T> normal;
    std::vector<T> alone[2];
    for (std::uint64_t i = first; i < first + 500 + first % 3; ++i) {
      const auto [own_uniform, own_normal] = as_documented<T>(0x1234567890abcdef, 1ULL << 50, i);
      uniform.push_back(own_uniform);
      normal.push_back(own_normal);
      std::fesetround(FE_DOWNWARD);
      alone[0].push_back(random.uniform<T>(i));
      alone[1].push_back(random.normal<T>(i));
      std::fesetround(FE_TONEAREST);
    }
    device_vector<T, Backend> out(uniform.size());
    random.fill_uniform(out, first);
    CHECK((testing::same_bytes(out.to_host(), uniform) && testing::same_bytes(alone[0], uniform)));
    random.fill_normal(out, first);
    CHECK((testing::same_bytes(out.to_host(), normal) && testing::same_bytes(alone[1], normal)));
  }
}

BACKEND_TEST("random numbers follow their formulas", "[random]") {
  check_formulas<TestType, float>();
  check_formulas<TestType, double>();
  check_formulas<TestType, reckon::float16>();
  CHECK(std::fabs(random_numbers(1).normal<double>(0) - 0.9759804658) <
        1e-10); // which no release may change
}

/// Returns how many standard deviations Pearson's statistic lies above its mean.
inline double misfit(const std::vector<double>& counts, const std::vector<double>& chances,
                     std::size_t draws) {
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double mean = chances[i] * static_cast<double>(draws);
    statistic += (counts[i] - mean) * (counts[i] - mean) / mean;
  }
  const auto freedom = static_cast<double>(counts.size() - 1);
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

struct in_bin {
  double low;
  double high;

  RECKON_HOST_DEVICE bool operator()(float x) const { return x >= low && x < high; }
};

BACKEND_TEST("normal numbers have the right shape, far into both tails", "[random]") {
  constexpr bool is_large = std::same_as<TestType, gpu>;
  device_vector<float, TestType> x(is_large ? 1U << 30 : 1U << 20, reckon::uninitialized);
  random_numbers(5).fill_normal(x);
  const double reach = is_large ? 5.5 : 4;
  std::vector<double> counts;
  std::vector<double> chances;
  for (int i = -1; i <= 24; ++i) {
    const in_bin bin{i < 0 ? -100 : reach * (i - 12) / 12, i == 24 ? 100 : reach * (i - 11) / 12};
    counts.push_back(static_cast<double>(reckon::sum(reckon::map(bin, x))));
    chances.push_back(
        (std::erfc(bin.low / std::numbers::sqrt2) - std::erfc(bin.high / std::numbers::sqrt2)) / 2);
  }
  CHECK(std::fabs(misfit(counts, chances, x.size())) < 3.5);
}

BACKEND_TEST("neighbours, distributions, seeds and sequences are independent", "[random]") {
  static constexpr std::size_t draws = 1U << 16;
  const auto drawn = [](const random_numbers& random, bool is_normal, std::uint64_t first) {
    device_vector<double, TestType> x(draws);
    is_normal ? random.fill_normal(x, first) : random.fill_uniform(x, first);
    auto all = x.to_host();
    for (double& each : all) {
      each = is_normal ? std::erfc(each / std::numbers::sqrt2) / 2 : each;
    }
    return all;
  };
  std::vector all{drawn(random_numbers(1), false, 0), drawn(random_numbers(1), false, 1),
                  drawn(random_numbers(1), true, 0),  drawn(random_numbers(1), true, 1),
                  drawn(random_numbers(2), true, 0),  drawn(random_numbers(1, 1), true, 0)};
  all.emplace_back();
  for (std::size_t i = 0; i < draws; ++i) {
    all.back().push_back(static_cast<double>(random_numbers(1).bits(i) >> 11) * 0x1p-53);
  }
  for (std::size_t a = 0; a < all.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      std::vector<double> counts(256);
      for (std::size_t i = 0; i < draws; i += 2) { // so that no two pairs share a number
        ++counts[static_cast<std::size_t>(all[a][i] * 16) * 16 +
                 static_cast<std::size_t>(all[b][i] * 16)];
      }
      CAPTURE(a, b);
      CHECK(std::fabs(misfit(counts, std::vector(256, 1.0 / 256), draws / 2)) < 4);
    }
  }
}

} // namespace elementary_random
