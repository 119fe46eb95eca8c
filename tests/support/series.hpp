// Data and expected results for running sums and windows.
#pragma once

#include "data.hpp"
#include "every_reduction.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace testing {

/// Returns MPFR's running sums of one line.
template <class Result, class T>
std::vector<Result> expected_sums(const std::vector<T>& values, bool is_exclusive = false) {
  std::vector<Result> sums = oracle::running_sums<Result, T>(values);
  sums.erase(is_exclusive ? sums.end() - 1 : sums.begin());
  return sums;
}

/// Returns a series that changes its family of data after about every `piece` elements. With no
/// `specials`, every value is finite.
template <class T>
std::vector<T> mixed_series(std::size_t count, std::size_t piece, bool specials) {
  std::vector<T> all;
  for (std::size_t i = piece; all.size() < count; ++i) {
    const family kind = families[i * 7 % families.size()];
    const auto more = make_data<T>(kind == family::special && !specials ? family::normal : kind,
                                   piece + i % 5, i);
    all.insert(all.end(), more.begin(), more.end());
  }
  all.resize(count);
  return all;
}

/// Returns a walk that takes the values, and then takes them back in reverse order.
template <class T>
std::vector<T> there_and_back(std::vector<T> values) {
  for (std::size_t i = values.size(); i-- > 0;) {
    values.push_back(reckon::detail::negated(values[i]));
  }
  return values;
}

/// Returns the values of each window of a line, cut short at its ends.
template <class T>
lines<T> windows_in(const std::vector<T>& line, std::size_t before, std::size_t after) {
  lines<T> all;
  for (std::size_t i = 0; i < line.size(); ++i) {
    all.emplace_back(line.data() + i - std::min(i, before),
                     line.data() + i + std::min(line.size() - i - 1, after) + 1);
  }
  return all;
}

template <class T>
lines<T> whole_windows_in(const std::vector<T>& line, std::size_t width) {
  lines<T> all = windows_in(line, 0, width - 1);
  all.resize(line.size() - std::min(line.size(), width - 1));
  return all;
}

/// Packs lines of one length as a matrix: one after another, or else interleaved.
template <class T>
std::vector<T> packed(const std::vector<std::vector<T>>& all, bool interleaved) {
  if (!interleaved) {
    return joined(all);
  }
  std::vector<T> matrix;
  for (std::size_t i = 0; !all.empty() && i < all[0].size(); ++i) {
    for (const std::vector<T>& line : all) {
      matrix.push_back(line[i]);
    }
  }
  return matrix;
}

/// Like packed(), but with `gap` NaNs after each run of neighbours.
template <class T>
std::vector<T> padded(const lines<T>& all, bool interleaved, std::size_t gap) {
  const std::vector<T> matrix = packed(all, interleaved);
  std::vector<T> wide;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    wide.push_back(matrix[i]);
    if ((i + 1) % (interleaved ? all.size() : all[0].size()) == 0) {
      wide.resize(wide.size() + gap, std::numeric_limits<T>::quiet_NaN());
    }
  }
  return wide;
}

} // namespace testing
