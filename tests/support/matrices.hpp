// Every reduction of the lines of matrices of many shapes.
#pragma once

#include "every_reduction.hpp"

#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace testing {

/// lines_of(x, count, length, leading) must return a view of the lines of x. Element i of line g is
/// at g * leading + i, or at g + i * leading if the lines are `interleaved`. NaNs fill the gaps.
template <class Backend, class T, class LinesOf>
void check_matrices(bool interleaved, const LinesOf& lines_of) {
  constexpr std::pair<std::size_t, std::size_t> shapes[] = {
      {0, 0},    {0, 5},     {5, 0},      {1, 1},      {40, 1},     {40, 2},
      {1500, 3}, {333, 4},   {1030, 7},   {300, 11},   {70, 12},    {99, 31},
      {70, 129}, {33, 1027}, {17, 9'000}, {3, 70'001}, {1, 600'001}};
  for (const auto& shape : shapes) {
    const std::size_t count = shape.first;
    const std::size_t length = shape.second;
    const auto values = make_lines<T>(count, [&](std::size_t) { return length; });
    const std::size_t leading = (interleaved ? count : length) + (count + length) % 3;
    std::vector<T> all(1 + leading * (interleaved ? length : count),
                       std::numeric_limits<T>::quiet_NaN());
    for (std::size_t g = 0; g < count; ++g) {
      for (std::size_t i = 0; i < length; ++i) {
        all[1 + (interleaved ? g + i * leading : g * leading + i)] = values[g][i];
      }
    }
    CAPTURE(count, length, leading);
    const reckon::device_vector<T, Backend> x(all);
    check_every_reduction<Backend>(lines_of(x.subspan(1), count, length, leading),
                                   expect<T>(values));
  }
}

} // namespace testing
