// Reading d(i, j), `end`, and a reckon.array as an index.
#pragma once

#include "arguments.hpp"
#include "selection.hpp"
#include "subscripts.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace reckon_matlab {

/// The arguments are the array, and then the subscripts.
inline void index(const call& c) {
  const value x = c.operand(0);
  if (c.in.size() == 1) {
    c.give(x);
    return;
  }
  const extents seen = size_under(x, c.in.size() - 1);
  std::vector<subscript> all = subscripts_of(c.at(0), c.from(1), seen);
  check_bounds(all, seen);
  extents size = all[0].size;
  // A vector of indices into a vector gives one that lies as the array does.
  const bool follows_array =
      !all[0].is_colon && without_ones(x.size).size() == 1 && without_ones(size).size() <= 1;
  selection chosen = selection_of(std::move(all));
  if (chosen.size() > 1) {
    size = size_of(chosen);
  } else if (follows_array) {
    size = x.size;
    std::ranges::replace(size, x.count(), chosen[0].count);
  }
  c.give(taken(x.as(seen), std::move(chosen), size));
}

/// `end` in position k of n subscripts.
inline void last_index(const call& c) {
  const double k = mxGetScalar(c.at(1));
  const double count = mxGetScalar(c.at(2));
  if (!is_whole_from(1, k) || !is_whole_from(k, count) || count > extents::capacity) {
    fail(bad_subscript, "`end` is not at one of up to ", extents::capacity, " subscripts");
  }
  const extents seen = size_under(c.operand(0), static_cast<std::size_t>(count));
  c.give(value::scalar(static_cast<double>(seen[static_cast<std::size_t>(k) - 1])));
}

/// Returns the positions from 0 that a reckon.array stands for, as an index of an ordinary array.
inline void as_index(const call& c) {
  const subscript found = subscript_of(c.at(0), c.at(0), 0);
  const value out = value::unwritten(type::float64, found.size, false);
  for (std::size_t i = 0; i < found.at.count; ++i) {
    out.on_host<double>()[i] = static_cast<double>(found.at[i]);
  }
  c.give(out);
}

} // namespace reckon_matlab
