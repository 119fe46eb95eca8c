#include "support/busy.hpp"
#include "support/every_reduction.hpp"

#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

using reckon::batch;
using reckon::device_vector;

BACKEND_TEST("every reduction of separate arrays", "[inputs]") {
  testing::for_each_real([]<class T>(T) {
    for (const std::size_t count : {0U, 1U, 10U, 100U, 231U}) {
      const auto values = testing::make_lines<T>(count, [](std::size_t g) {
        return g == 150 ? 300'001 : g * g * g % (g % 3 == 0 ? 9001 : 7);
      });
      const std::vector<device_vector<T, TestType>> arrays(values.begin(), values.end());
      CAPTURE(count);
      testing::check_every_reduction<TestType>(batch(arrays), testing::expect<T>(values));
    }
  });
}

BACKEND_TEST("a batch of more arrays than one table holds, while the device is busy", "[inputs]") {
  constexpr std::size_t count = 40'001;
  std::vector<double> values(count + 4);
  std::iota(values.begin(), values.end(), 1.0);
  const device_vector<double, TestType> x(values, reckon::basic_stream<TestType>::create());
  std::vector<reckon::device_span<const double, TestType>> arrays;
  std::vector<double> sums;
  std::vector<double> squares;
  for (std::size_t g = 0; g < count; ++g) {
    arrays.push_back(x.subspan(g, g % 5));
    sums.push_back(oracle::total(std::span(values).subspan(g, g % 5), 1));
    squares.push_back(oracle::total(std::span(values).subspan(g, g % 5), 2));
  }
  CHECK(testing::same_bytes(reckon::sum(batch(arrays)), sums));
  CHECK(testing::same_bytes(reckon::dot(batch(arrays), batch(arrays)), squares));

  // These calls need more tables than there are buffers, and each batch ends before its kernels
  // run.
  device_vector<double, TestType> out(12 * count, x.stream());
  testing::keep_busy(x.stream());
  for (std::size_t call = 0; call < 12; ++call) {
    reckon::sum(batch(arrays), reckon::into(out.subspan(call * count, count)));
  }
  for (std::size_t call = 0; call < 12; ++call) {
    CHECK(testing::same_bytes(out.subspan(call * count, count).to_host(), sums));
  }

  arrays[count / 2] = out.subspan(count - 1, 1);
  testing::check_throws<std::invalid_argument>(
      [&] { reckon::sum(batch(arrays), reckon::into(out.first(count))); }, {"overlaps"});
}

BACKEND_TEST("a batch of listed arrays follows each one's stream", "[inputs]") {
  using stream = reckon::basic_stream<TestType>;
  const device_vector<double, TestType> none;
  device_vector<double, TestType> a(1000, 1, stream::create());
  device_vector<double, TestType> b(3, 1, stream::create());
  device_vector<double, TestType> out(3, stream::create());
  for (const double value : {2.0, 3.0}) { // the first turn loads the kernels
    testing::keep_busy(b.stream());
    reckon::fill(b, value);
    CHECK(reckon::sum(batch(none, a, b.first(2))) == std::vector{0.0, 1000.0, 2 * value});
    testing::keep_busy(out.stream());
    reckon::sum(batch(b, none, a), reckon::into(out));
    reckon::fill(b, 0);
    CHECK(out.to_host() == std::vector{3 * value, 0.0, 1000.0});
  }
  testing::check_throws<reckon::size_error>([&] { return reckon::dot(batch(a, b), batch(a, a)); },
                                            {"dot:", "array 1 has 3", "1000"});
}

TEST_CASE("host ranges take every shape", "[inputs]") {
  const std::vector<std::vector<double>> ragged{{1, 2}, {}, {3}};
  const std::vector x{1.0, 2.0, 3.0, 4.0};
  const std::array offsets{0, 1, 4};
  CHECK(reckon::sum(batch(ragged)) == std::vector{3.0, 0.0, 3.0});
  CHECK(reckon::sum(batch(x)) == std::vector{10.0});
  CHECK(reckon::sum(batch(std::vector{std::span(x).first(1), std::span(x)})) ==
        std::vector{1.0, 10.0});
  CHECK(reckon::sum(reckon::segments(x, offsets)) == std::vector{1.0, 9.0});
  CHECK(reckon::sum(reckon::columns(reckon::row_major(x, 2, 2))) == std::vector{4.0, 6.0});
}
