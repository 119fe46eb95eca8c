// Running sums and windows along one axis of a tensor.
#include "support/series.hpp"
#include "support/tensors.hpp"

#include <reckon/reckon.hpp>

#include <random>
#include <stdexcept>
#include <vector>

using reckon::axes;
using testing::check_throws;

namespace {

/// Packs a result for each position of each line, with the last axis fastest.
template <class T>
std::vector<T> packed_along(const testing::layout& tensor, int axis,
                            const std::vector<std::vector<T>>& lines) {
  std::size_t tracks = 1;
  for (auto k = static_cast<std::size_t>(axis) + 1; k < tensor.shape.size(); ++k) {
    tracks *= tensor.shape[k];
  }
  std::vector<T> all;
  for (std::size_t first = 0; first < lines.size(); first += tracks) {
    const auto some = testing::packed<T>({&lines[first], &lines[first] + tracks}, true);
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

/// Calls test(tensor, axis, values) for random tensors.
template <class T, class Test>
void for_random_tensors(std::uint64_t count, std::size_t most_elements, const Test& test) {
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    std::mt19937_64 random(seed);
    auto shape = testing::random_shape(random, 4, most_elements);
    shape.resize(std::max<std::size_t>(shape.size(), 1), 7);
    const auto tensor =
        seed == 0 ? testing::layout{{3, most_elements / 6, 2},
                                    {static_cast<std::ptrdiff_t>(most_elements / 3), 2, 1},
                                    0,
                                    most_elements}
                  : testing::random_layout(random, shape);
    const int axis = seed == 0 ? 1 : static_cast<int>(random() % shape.size());
    CAPTURE(seed, tensor.shape, tensor.strides, axis);
    test(tensor, axis, tensor.fill<T>({axis}));
  }
}

} // namespace

BACKEND_TEST("running sums along any axis start again in each line", "[scan]") {
  for_random_tensors<double>(120, 60'000, [](const auto& tensor, int axis, const auto& values) {
    testing::lines<double> right = tensor.read(values, {axis});
    for (auto& line : right) {
      line = testing::expected_sums<double>(line);
    }
    const reckon::device_vector<double, TestType> x(values);
    testing::check_results("sums", reckon::cumulative_sum(axes(tensor.view(x), axis)).to_host(),
                           packed_along(tensor, axis, right));
  });
}

BACKEND_TEST("running sums of short lines that lie side by side are right", "[scan]") {
  for (const std::size_t planes :
       {3U, std::same_as<TestType, reckon::gpu> ? 180U : 2U}) { // 180 take two launches
    const testing::layout tensor{{planes, 21, 401}, {21 * 401L, 401, 1}, 0, planes * 21 * 401};
    const auto values = tensor.fill<float>({1});
    testing::lines<float> right = tensor.read(values, {1});
    for (auto& line : right) {
      line = testing::expected_sums<float>(line);
    }
    reckon::device_vector<float, TestType> x(values);
    reckon::cumulative_sum(axes(tensor.view(x), 1), x);
    testing::check_results("sums", x.to_host(), packed_along(tensor, 1, right));
  }
}

BACKEND_TEST("windows along any axis stay within their line", "[windows]") {
  for_random_tensors<float>(60, 3000, [](const auto& tensor, int axis, const auto& values) {
    const std::size_t width = 1 + tensor.room % 9;
    std::vector<testing::lines<float>> whole;
    std::vector<testing::lines<float>> cut_short;
    for (const auto& line : tensor.read(values, {axis})) {
      whole.push_back(testing::whole_windows_in(line, width));
      cut_short.push_back(testing::windows_in(line, 2, width));
    }
    const reckon::device_vector<float, TestType> x(values);
    const auto lines = axes(tensor.view(x), axis);
    const auto check = [&](const auto& input, const auto& windows) {
      const auto right = testing::expect<float>(packed_along(tensor, axis, windows));
      const auto means = reckon::mean(input);
      const auto least = reckon::argmin(input);
      REQUIRE(means.size() == right.size());
      for (std::size_t i = 0; i < right.size(); ++i) {
        testing::require_same("mean", testing::bits(means[i]), testing::bits(right[i].mean));
        testing::require_same("argmin", testing::bits(least[i]), testing::bits(right[i].argmin));
      }
    };
    check(reckon::windows(lines, width), whole);
    check(reckon::windows_around(lines, 2, width), cut_short);
  });
}

BACKEND_TEST("a scan of a tensor keeps its order, works in place, and takes one axis", "[scan]") {
  reckon::device_vector<double, TestType> x{1, 2, 3, 4, 5, 6, 7, 8};
  const auto tensor = reckon::column_major(x, {2, 2, 2});
  check_throws<std::invalid_argument>([&] { reckon::cumulative_sum(axes(tensor, {0, 1}), x); },
                                      {"one axis", "2 were"});
  check_throws<std::invalid_argument>([&] { return reckon::cumulative_sum(axes(tensor, {})); },
                                      {"one axis", "0 were"});
  reckon::cumulative_sum(axes(tensor, 1), x);
  CHECK(x.to_host() == std::vector<double>{1, 2, 4, 6, 5, 6, 12, 14});
  reckon::cumulative_sum(axes(reckon::strided(x, {8}, {-1}, 7), 0), x, reckon::exclusive);
  CHECK(x.to_host() == std::vector<double>{0, 14, 26, 32, 37, 43, 47, 49});
}
