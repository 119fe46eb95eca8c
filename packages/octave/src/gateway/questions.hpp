// The methods that answer for a reckon.array's size and class. Without them, a built-in function
// would take the array for one object that holds no number, and answer for that.
#pragma once

#include "arguments.hpp"
#include "subscripts.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace reckon_matlab {

/// Returns the size of any array, a cell or a struct too.
inline value shape_of(const mxArray* array) {
  if (is_object(array)) {
    return value_of(array);
  }
  const mwSize* const size = mxGetDimensions(array);
  return {type::float64, {size, size + mxGetNumberOfDimensions(array)}, nullptr, false, {}};
}

inline void size(const call& c) {
  const value x = shape_of(c.at(0));
  std::vector<double> found;
  for (const mxArray* const each : c.from(1)) {
    const value dimensions = numbers_of(each);
    for (const double k : dimensions.on_host<double>()) {
      if (!is_whole_from(1, k)) {
        fail(invalid_argument, "a dimension must be a positive integer");
      }
      found.push_back(
          static_cast<double>(x.extent(static_cast<std::size_t>(std::min(k, 0x1p53)) - 1)));
    }
  }
  if (c.in.size() == 1) {
    for (const std::size_t extent : c.out.size() > 1 ? size_under(x, c.out.size()) : x.size) {
      found.push_back(static_cast<double>(extent));
    }
  }
  if (c.out.size() == 1) {
    c.give(value{type::float64, {1, found.size()}, found.data(), false, {}});
    return;
  }
  if (c.out.size() != found.size()) {
    fail(invalid_argument, "there must be one output for each dimension");
  }
  for (std::size_t k = 0; k < found.size(); ++k) {
    c.give(value::scalar(found[k]), k);
  }
}

inline void size_equal(const call& c) {
  const extents first = shape_of(c.at(0)).size;
  c.give(std::ranges::all_of(
      c.from(1), [&first](const mxArray* each) { return shape_of(each).size == first; }));
}

/// Gives Answer(x), which is a truth or a count.
template <auto Answer>
void ask(const call& c) {
  if (c.in.size() > 1) {
    fail(unsupported, "this takes one argument");
  }
  const auto answer = Answer(c.operand(0));
  if constexpr (std::same_as<decltype(answer), const bool>) {
    c.give(answer);
  } else {
    c.give(value::scalar(static_cast<double>(answer)));
  }
}

inline void underlying_type(const call& c) {
  c.out[0] = mxCreateString(std::string(class_name(c.operand(0).element)).c_str());
}

} // namespace reckon_matlab
