// The bins of the GPU's sums by key, run on the host against MPFR.
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/testing.hpp"

#include <reckon/exact/bounds.hpp>
#include <reckon/keys/sum_band.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

using namespace reckon::detail;

namespace {

/// `above` stands for a larger term in another bin, and `others` for the terms of all other bins.
template <bool Counts, class T>
enclosure<1> band_sum(const std::vector<T>& values, unsigned above, std::size_t others) {
  unsigned level = 0;
  for (const T x : values) {
    level = std::max(level, sum_band<T>::level_of(x));
  }
  const sum_band<T> band(std::min<unsigned>(level + above, ieee<T>::special_field),
                         values.size() + others);
  auto bin = band_bin::empty();
  for (const T x : values) {
    band.template add<Counts>(bin, x);
  }
  const band_total total = bin.total();
  REQUIRE((Counts ? total.count() == values.size() : total.count() <= values.size()));
  REQUIRE((total.state != 0) == !values.empty());
  // In global memory, the sum is held as digits.
  std::int64_t digits[band_digits::count];
  band.digits().split(total.sum, digits);
  REQUIRE((band.digits().joined(digits) == total.sum));
  REQUIRE(std::abs(digits[1]) >> band_digits::middle_bits == 0);
  REQUIRE(std::abs(digits[2]) >> band_digits::middle_bits == 0);
  return band.enclose(total);
}

} // namespace

TEMPLATE_TEST_CASE("a band encloses its sum, and decides ordinary data", "[exact]", float, double) {
  for (const testing::family kind : testing::families) {
    int decided = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const auto values = testing::make_data<TestType>(kind, seed * seed % 101, seed);
      const auto above = static_cast<unsigned>(seed % 3 == 0 ? seed / 2 : 0);
      const std::size_t others = seed % 5 == 0 ? 0 : std::size_t{1} << seed % 30;
      const enclosure<1> sum = seed % 2 == 0 ? band_sum<true>(values, above, others)
                                             : band_sum<false>(values, above, others);
      CAPTURE(kind, seed);
      if (is_finite(sum)) {
        REQUIRE(oracle::encloses(values, 1, std::vector{sum.head}, sum.rest.down, sum.rest.up));
      }
      if (const auto got = rounded<TestType>(sum); !values.empty() && !is_undecided(got)) {
        REQUIRE(testing::bits(got) == testing::bits(oracle::total(values, 1)));
      }
      decided += above == 0 && !is_undecided(rounded<TestType>(sum)) ? 1 : 0;
    }
    if (kind == testing::family::normal || kind == testing::family::special ||
        kind == testing::family::zeros || kind == testing::family::few_bits) {
      CHECK(decided >= 195);
    }
  }
}

TEST_CASE("a small term's carry, or borrow, runs through every word of a bin", "[exact]") {
  for (const std::int64_t sign : {1, -1}) {
    // The words start at 2^31, so this leaves the lowest three all ones, or all zeros.
    auto bin = band_bin::empty();
    const std::int64_t digit = sign > 0 ? band_bin::bias - 1 : -std::int64_t{band_bin::bias};
    bin.add(digit, 0);
    bin.add(digit, 32);
    bin.add(digit * 2, 63);
    bin.add(sign, 0);
    CHECK((bin.total().sum == (int128{digit} << 64) + (int128{digit} << 32) + digit + sign));
  }
}

TEST_CASE("a term above the band leaves its bin undecided", "[exact]") {
  const sum_band<double> band(sum_band<double>::level_of(1.5), 1);
  auto bin = band_bin::empty();
  band.add<false>(bin, 2.0);
  CHECK(is_undecided(rounded<double>(band.enclose(bin.total()))));
}

TEMPLATE_TEST_CASE("a band has room for its count of the largest term", "[exact]", float, double) {
  for (const std::size_t count : {1U, 127U, 1023U, 65'535U}) {
    for (const TestType sign : {TestType{1}, TestType{-1}}) {
      const std::vector values(count, std::nextafter(sign, TestType{0}));
      CHECK(rounded<TestType>(band_sum<false>(values, 0, 0)) == oracle::total(values, 1));
    }
  }
}
