// Running sums and windows of long series: every output past 2^32 elements, and series long enough
// that each walker takes many strips.
#include "support/series.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

using reckon::device_vector;
using reckon::into;
using testing::family;

namespace {

constexpr std::size_t count = (std::size_t{1} << 32) + 7;

/// Each term is 1, except that a huge value hides the sums from the start until near the end.
struct term_at {
  float first;

  __device__ float operator()(std::size_t i) const {
    return i == 0 ? first : i == count - 3 ? -first : 1;
  }
};

/// The sums of term_at are integers, and converting an integer rounds it once.
struct is_wrong_sum {
  float first;

  __device__ bool operator()(float sum, std::size_t i) const {
    return sum != (i >= count - 3 ? __ull2float_rn(i - 1) : first > 0 ? first : __ull2float_rn(i));
  }
};

struct sawtooth {
  __device__ float operator()(std::size_t i) const { return static_cast<float>(i % 1009); }
};

struct is_wrong_window {
  bool is_maximum;

  __device__ bool operator()(float result, std::size_t i) const {
    // Each window is three whole teeth and one more element, or else the 200 elements from i.
    return result != static_cast<float>(is_maximum ? min(i % 1009 + 199, std::size_t{1008})
                                                   : 3 * 1008 * 1009 / 2 + i % 1009);
  }
};

} // namespace

TEST_CASE("every running sum and window of more than 2^32 elements - gpu", "[huge]") {
  device_vector<float> out(count, reckon::uninitialized);
  const auto count_wrong = [&](auto is_wrong, std::size_t results) {
    return reckon::sum(reckon::map(is_wrong, out.first(results), reckon::indices(results)));
  };
  for (const float first : {0.0F, 0x1p120F}) {
    reckon::cumulative_sum(reckon::map(term_at{first}, reckon::indices(count)), out);
    CHECK(count_wrong(is_wrong_sum{first}, count) == 0);
  }
  const auto teeth = reckon::map(sawtooth{}, reckon::indices(count + 3027));
  reckon::sum(reckon::windows(teeth, 3028), into(out));
  CHECK(count_wrong(is_wrong_window{false}, count) == 0);
  const auto fewer = reckon::map(sawtooth{}, reckon::indices(count + 199));
  reckon::max(reckon::windows(fewer, 200), into(out));
  CHECK(count_wrong(is_wrong_window{true}, count) == 0);
}

TEST_CASE("the running sum of 2^26 weights never decreases, and ends at their sum - gpu",
          "[huge]") {
  auto weights = testing::make_data<float>(family::normal, std::size_t{1} << 26, 1);
  for (float& weight : weights) {
    weight = std::abs(weight);
  }
  const device_vector x(weights);
  const auto sums = reckon::cumulative_sum(x).to_host();
  CHECK(std::ranges::is_sorted(sums));
  CHECK(sums.back() == oracle::total(weights, 1));
  CHECK(testing::same_bytes(sums, reckon::cumulative_sum(weights)));
}

TEST_CASE("long series of changing data have the CPU's running sums and windows - gpu", "[huge]") {
  testing::for_each_real([]<class T>(T) {
    // The first half has long runs of each family, and is finite. The second has every kind of
    // value.
    auto values = testing::there_and_back(testing::mixed_series<T>(7'500'000, 100'000, false));
    const auto more = testing::mixed_series<T>(15'000'000, 5000, true);
    values.insert(values.end(), more.begin(), more.end());
    const device_vector x(values);
    const auto check = [&](const char* name, const auto& work) {
      testing::check_results(name, work(x), work(values));
    };
    const auto on_host = [](auto sums) {
      if constexpr (requires { sums.to_host(); }) {
        return sums.to_host();
      } else {
        return sums;
      }
    };
    check("scan", [&](const auto& in) { return on_host(reckon::cumulative_sum(in)); });
    check("columns", [&](const auto& in) {
      return on_host(reckon::cumulative_sum(columns(reckon::row_major(in, 10'000, 3000))));
    });
    for (const int width : {7, 3001}) {
      CAPTURE(width);
      check("mean", [&](const auto& in) { return reckon::mean(reckon::windows(in, width)); });
      check("stddev", [&](const auto& in) { return reckon::stddev(reckon::windows(in, width)); });
      check("min", [&](const auto& in) { return reckon::min(reckon::windows(in, width)); });
    }
  });
}
