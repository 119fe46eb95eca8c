#include "support/every_reduction.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

using reckon::device_vector;
using reckon::into;
using reckon::segments;
using reckon::size_error;
using testing::check_throws;

BACKEND_TEST("every reduction of empty, tiny and huge segments in one call", "[inputs]") {
  testing::for_each_real([]<class T>(T) {
    for (const std::size_t count : {0U, 1U, 50U, 1500U}) {
      const auto values = testing::make_lines<T>(count, [](std::size_t g) {
        return g == 1201 ? 600'001 : g % 97 == 5 ? g * 11 : g * g % (g % 5 == 0 ? 700 : 6);
      });
      // The offsets need not start or end with the array.
      std::vector<int> offsets{3};
      std::vector<T> all(3, NAN);
      for (const auto& line : values) {
        all.insert(all.end(), line.begin(), line.end());
        offsets.push_back(static_cast<int>(all.size()));
      }
      all.push_back(NAN);
      const device_vector<T, TestType> x(all);
      const device_vector<int, TestType> bounds(offsets);
      CAPTURE(count);
      testing::check_every_reduction<TestType>(segments(x, bounds), testing::expect<T>(values));
    }
  });
}

BACKEND_TEST("every reduction of segments of each length among empty ones", "[inputs]") {
  // The GPU gives a segment to a lane, a warp or a team, by its length and by its neighbours'.
  testing::for_each_real([]<class T>(T) {
    const auto values = testing::make_lines<T>(9000, [](std::size_t g) {
      const std::size_t set = g / 33;
      return g % 33 != 0 ? 0 : set < 100 ? set : set < 200 ? 850 + set : set * 7;
    });
    std::vector<int> offsets{0};
    for (const auto& line : values) {
      offsets.push_back(offsets.back() + static_cast<int>(line.size()));
    }
    const device_vector<T, TestType> x(testing::joined(values));
    const device_vector<int, TestType> bounds(offsets);
    testing::check_every_reduction<TestType>(segments(x, bounds), testing::expect<T>(values));
  });
}

BACKEND_TEST("a bad segment throws, or gets no value, and the others are right", "[inputs]") {
  const device_vector<double, TestType> x(100'000, 1);
  for (const std::size_t padding : {0U, 5000U}) { // many results reach the host by another path
    for (const int bad : {-1, 100'001, 2'000'000'000}) {
      std::vector<int> offsets{0, 50'000, bad, 99'990, 100'000};
      offsets.resize(offsets.size() + padding, 100'000);
      const device_vector<int, TestType> bounds(offsets);
      check_throws<size_error>([&] { return reckon::sum(segments(x, bounds)); },
                               {"sum:", "segment 1 ", "offsets"});
      device_vector<double, TestType> sums(offsets.size() - 1);
      device_vector<std::size_t, TestType> places(offsets.size() - 1);
      reckon::sum(segments(x, bounds), into(sums));
      reckon::argmax(segments(x, bounds), into(places));
      const auto got = sums.to_host();
      CHECK((got[0] == 50'000 && std::isnan(got[1]) && std::isnan(got[2]) && got[3] == 10));
      CHECK(places.first(4).to_host() ==
            std::vector<std::size_t>{0, reckon::npos, reckon::npos, 0});
    }
  }
  device_vector<int, TestType> bounds{0, 70'000, 60'000};
  check_throws<size_error>([&] { return reckon::sum(segments(x, bounds)); },
                           {"segment 1 ", "go down"});
  bounds.set(2, 70'001);
  CHECK(reckon::sum(segments(x, bounds)) == std::vector{70'000.0, 1.0});
  check_throws<size_error>([&] { return segments(x, bounds.first(0)); }, {"segments:", "k + 1"});
}

BACKEND_TEST("segments side by side have their own offsets, of any integer type", "[inputs]") {
  const device_vector<double, TestType> x{1, 2, 3, 4, 5, 6};
  const device_vector<std::uint8_t, TestType> left{0, 2, 3};
  device_vector<std::int64_t, TestType> right{3, 5, 6};
  const auto dot = [&] { return reckon::dot(segments(x, left), segments(x, right)); };
  CHECK(dot() == std::vector{14.0, 18.0});
  right.set(2, 5);
  check_throws<size_error>(dot, {"dot:", "segment 1 ", "different lengths"});
  right.set(0, -1);
  check_throws<size_error>(dot, {"segment 0 ", "offsets"});
  right.resize(2);
  check_throws<size_error>(dot, {"2 segments", "has 1"});
}

BACKEND_TEST("the output is apart from the offsets too", "[inputs]") {
  const device_vector<float, TestType> x{1, 2};
  device_vector<std::size_t, TestType> bounds{0, 2};
  check_throws<std::invalid_argument>(
      [&] { reckon::argmax(segments(x, bounds), into(bounds.first(1))); }, {"overlaps"});
}
