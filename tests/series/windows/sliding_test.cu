// Moving statistics of long series, whose walkers slide for many steps. Each window that is checked
// must have the bits of its own values alone.
#include "support/series.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace sliding {

using reckon::device_vector;
using reckon::windows;
using testing::check_results;
using testing::family;

/// Checks one window in `step`, and the last.
template <class Backend, class T>
void check_moving(const std::vector<T>& values, std::size_t width, std::size_t step) {
  CAPTURE(width);
  const device_vector<T, Backend> x(values);
  const auto input = windows(x, width);
  const std::vector<T> all[] = {reckon::sum(input), reckon::mean(input), reckon::stddev(input),
                                reckon::max(input)};
  const std::size_t count = values.size() - width + 1;
  testing::lines<T> got(4);
  testing::lines<T> right(4);
  for (std::size_t i = (count - 1) % step; i < count; i += step) {
    const auto alone = oracle::statistics_of<T, T>(std::span(values).subspan(i, width));
    const T wanted[] = {alone.sum, alone.mean, alone.stddev, alone.max};
    for (std::size_t k = 0; k < 4; ++k) {
      got[k].push_back(all[k].at(i));
      right[k].push_back(wanted[k]);
    }
  }
  check_results("sum", got[0], right[0]);
  check_results("mean", got[1], right[1]);
  check_results("stddev", got[2], right[2]);
  check_results("max", got[3], right[3]);
}

BACKEND_TEST("moving statistics of every family of data", "[windows]") {
  testing::for_each_real([]<class T>(T) {
    for (const family kind : testing::families) {
      CAPTURE(kind);
      const auto values = testing::make_data<T>(kind, 1500, 4);
      check_moving<TestType>(values, 4, 1);
      check_moving<TestType>(values, 70, 3);
    }
  });
}

BACKEND_TEST("moving statistics of a long series whose data keeps changing", "[windows]") {
  testing::for_each_real([]<class T>(T) {
    const auto values = testing::mixed_series<T>(150'000, 9000, true);
    check_moving<TestType>(values, 6, 29);
    check_moving<TestType>(values, 5001, 499);
  });
}

BACKEND_TEST("moving statistics of data with NaNs, fill values, and a rare tiny term",
             "[windows]") {
  testing::for_each_real([]<class T>(T) {
    for (const std::size_t apart : {3U, 97U, 700U}) {
      for (const T odd : {std::numeric_limits<T>::quiet_NaN(), T{1e20F}, T{1e-30F}, -T{0}}) {
        CAPTURE(apart, odd);
        auto values = testing::make_data<T>(family::normal, 6000, apart);
        for (std::size_t i = 40; i < values.size(); i += 1 + i * 7919 % (2 * apart)) {
          values[i] = odd;
        }
        std::fill_n(values.begin() + 3000, 50, odd);
        check_moving<TestType>(values, 8, 5);
        check_moving<TestType>(values, 1000, 211);

        const device_vector<T, TestType> x(values);
        const auto sums = reckon::sum(windows(reckon::omit_nan(x), 8));
        const auto means = reckon::mean(windows(reckon::omit_nan(x), 8));
        std::vector<T> right_sums;
        std::vector<T> right_means;
        for (std::size_t i = 0; i < sums.size(); ++i) {
          const auto numbers = reckon::omit_nan(std::span(values).subspan(i, 8));
          right_sums.push_back(reckon::sum(numbers));
          right_means.push_back(reckon::count(numbers) == 0 ? reckon::no_value<T>
                                                            : reckon::mean(numbers));
        }
        check_results("sum", sums, right_sums);
        check_results("mean", means, right_means);
      }
    }
  });
}

BACKEND_TEST("a value that has left a window leaves no trace", "[windows]") {
  const device_vector<double, TestType> x{1e200, 1, 2, 3};
  CHECK(reckon::sum(windows(x, 2)) == std::vector<double>{1e200, 3, 5});

  testing::for_each_real([]<class T>(T) {
    using limits = std::numeric_limits<T>;
    for (const T large :
         {static_cast<T>(1e15), limits::max(), limits::infinity(), limits::quiet_NaN()}) {
      std::vector<T> values(3000, static_cast<T>(0.1));
      values[1100] = large;
      const device_vector<T, TestType> flat(values);
      auto got = reckon::variance(windows(flat, 200));
      CHECK(std::ranges::none_of(std::span(got).subspan(901, 200), reckon::detail::is_zero<T>));
      got.erase(got.begin() + 901, got.begin() + 1101);
      check_results("flat", got, std::vector<T>(got.size()));
    }
  });
}

} // namespace sliding
