// Turns the subscripts of d(i, j) into positions. They are checked on the host, so a bad one
// changes nothing.
#pragma once

#include "arguments.hpp"
#include "selection.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace reckon_matlab {

inline constexpr const char* bad_subscript = "MATLAB:badsubscript";

struct subscript {
  positions at;
  extents size; ///< of the array of indices, or of what find gives for a mask
  bool is_colon = false;
};

inline std::int64_t position_of(double index) {
  if (!is_whole_from(1, index) || index > 0x1p53) {
    fail(bad_subscript, "array indices must be positive integers or logical values");
  }
  return static_cast<std::int64_t>(index) - 1;
}

/// Returns the positions of a range such as 2:n, if the host can tell that it is one without making
/// its elements. That would take longer than a GPU takes to copy them.
inline std::optional<positions> long_range_of(const mxArray* object, const mxArray* index) {
  constexpr std::size_t least = 2000;
  const std::size_t count = mxGetNumberOfElements(index);
  if (!mxIsDouble(index) || count < least) {
    return {};
  }
  const auto found = reckon::mex::view<double>(call_back("range_of", object, index));
  if (found.empty() || found[0] == found[1]) {
    return {};
  }
  const std::int64_t first = position_of(found[0]);
  const std::int64_t step = position_of(found[1]) - first;
  if (position_of(found[2]) != first + step * static_cast<std::int64_t>(count - 1)) {
    return {};
  }
  return positions{count, first, step, {}};
}

/// `extent` is what a colon stands for. An index or a mask on the device is downloaded.
inline subscript subscript_of(const mxArray* object, const mxArray* index, std::size_t extent) {
  if (is_text(index) && text_of(index) == ":") {
    return {positions::range(extent), {extent, 1}, true};
  }
  if (auto range = long_range_of(object, index)) {
    return {*range, {1, range->count}};
  }
  const value given = gathered(value_of(index));
  std::vector<std::int64_t> all;
  if (given.element == type::boolean) {
    const auto flags = given.on_host<bool>();
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (flags[i]) {
        all.push_back(static_cast<std::int64_t>(i));
      }
    }
    const std::size_t count = all.size();
    const bool is_square = given.is_scalar() || given.is_0_by_0();
    return {positions::of(std::move(all)), is_square ? extents{count, count}
                                           : given.is_matrix() && given.size[0] == 1
                                               ? extents{1, count}
                                               : extents{count, 1}};
  }
  const value numbers = given.is_complex() ? value::scalar(0) : converted(given, type::float64);
  all.resize(numbers.count());
  std::ranges::transform(numbers.on_host<double>(), all.begin(), position_of);
  return {positions::of(std::move(all)), given.size};
}

/// Returns the size that `count` subscripts see. The last takes all the dimensions that are left.
inline extents size_under(const value& x, std::size_t count) {
  extents size;
  for (std::size_t k = 0; k < std::max(count, x.size.size()); ++k) {
    if (k < count) {
      size.push_back(x.extent(k));
    } else {
      size[count - 1] = count_of({size[count - 1], x.extent(k)});
    }
  }
  return size;
}

inline std::vector<subscript> subscripts_of(const mxArray* object, inputs given,
                                            const extents& size) {
  std::vector<subscript> all;
  all.reserve(given.size());
  for (std::size_t k = 0; k < given.size(); ++k) {
    all.push_back(subscript_of(object, given[k], size[k]));
  }
  return all;
}

inline selection selection_of(std::vector<subscript> all) {
  selection chosen;
  for (subscript& each : all) {
    chosen.push_back(std::move(each.at));
  }
  return chosen;
}

inline void check_bounds(const std::vector<subscript>& all, const extents& size) {
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (const std::size_t reach = all[k].at.reach(); reach > size[k]) {
      fail(bad_subscript, "the index ", reach, " in position ", k + 1,
           " exceeds the array's bound, ", size[k]);
    }
  }
}

inline extents without_ones(const extents& size) {
  extents others;
  for (const std::size_t extent : size) {
    if (extent != 1) {
      others.push_back(extent);
    }
  }
  return others;
}

} // namespace reckon_matlab
