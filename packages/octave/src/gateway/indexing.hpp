// d(i, j) and d(i, j) = x. Subscripts are checked on the host, so a bad one changes nothing.
#pragma once

#include "arguments.hpp"
#include "operators.hpp"
#include "selection.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_set>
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

/// Returns `x` without the elements of one subscript. All the others must be colons.
inline value with_deleted(const value& x, const std::vector<subscript>& all, const extents& seen) {
  check_bounds(all, seen);
  const auto is_part = [](const subscript& each) { return !each.is_colon; };
  if (std::ranges::count_if(all, is_part) > 1) {
    if (std::ranges::any_of(all, [](const subscript& each) { return each.at.count == 0; })) {
      return x;
    }
    fail("MATLAB:null_assignment_multiple_indices",
         "a null assignment can have only one index that is not a colon");
  }
  const auto k =
      static_cast<std::size_t>(std::ranges::find_if(all, is_part) - all.begin()) % all.size();
  std::vector<bool> is_deleted(seen[k]);
  for (std::size_t i = 0; i < all[k].at.count; ++i) {
    is_deleted[static_cast<std::size_t>(all[k].at[i])] = true;
  }
  std::vector<std::int64_t> left;
  for (std::size_t i = 0; i < seen[k]; ++i) {
    if (!is_deleted[i]) {
      left.push_back(static_cast<std::int64_t>(i));
    }
  }
  if (left.size() == seen[k] && !all[k].is_colon) {
    return x;
  }
  selection chosen = all_of(seen);
  chosen[k] = positions::of(std::move(left));
  const bool is_column = x.is_matrix() && x.size[1] == 1 && !x.is_scalar();
  const extents size = all.size() > 1    ? size_of(chosen)
                       : all[0].is_colon ? extents{0, 0}
                       : is_column       ? extents{chosen[0].count, 1}
                                         : extents{1, chosen[0].count};
  return taken(x.as(seen), std::move(chosen), size);
}

/// d(...) = []. The arguments are the array, and then the subscripts.
inline void delete_elements(const call& c) {
  const value x = c.operand(0);
  static_cast<void>(c.at(1));
  const extents seen = size_under(x, c.in.size() - 1);
  c.give(with_deleted(x, subscripts_of(c.at(0), c.from(1), seen), seen));
}

/// MATLAB writes in order, so the last of equal positions wins. This marks the others.
inline void skip_overwritten(positions& at) {
  std::unordered_set<std::int64_t> later(at.list.size());
  for (std::size_t i = at.list.size(); i-- > 0;) {
    at.list[i] = later.insert(at.list[i]).second ? at.list[i] : -1;
  }
}

/// In an assignment to [], a colon takes its extent from the right side.
inline void fit_colons(std::vector<subscript>& all, const value& right) {
  const auto is_wide = [](const subscript& each) { return each.is_colon || each.at.count != 1; };
  const bool has_one_for_each =
      right.size.size() == all.size() && std::ranges::all_of(all, is_wide);
  const extents sizes = has_one_for_each ? right.size : without_ones(right.size);
  for (std::size_t k = 0, next = 0; k < all.size(); next += is_wide(all[k++]) ? 1U : 0U) {
    if (all[k].is_colon) {
      all[k].at = positions::range(next < sizes.size() ? sizes[next] : 1);
    }
  }
}

/// Returns a copy of `x` that is large enough for the selection, with zeros in its new elements.
inline value grown(const value& x, const extents& seen, const selection& chosen) {
  extents size = seen;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    size[k] = std::max(seen[k], chosen[k].reach());
  }
  if (size == seen) {
    return copied(x);
  }
  const bool is_list = chosen.size() == 1;
  const bool can_grow =
      is_list ? x.is_vector() || (x.is_matrix() && x.size[0] == 0) : chosen.size() >= x.size.size();
  if (!can_grow) {
    fail("MATLAB:matrix:ambiguousGrowth",
         "the array cannot grow, because these indices do not say along which dimension");
  }
  const extents actual = !is_list        ? size
                         : x.size[0] > 1 ? extents{size[0], 1}
                                         : extents{1, size[0]};
  value out = filled(x.element, actual, x.is_kept, 0);
  put(out.as(size), all_of(seen), x);
  return out;
}

/// The arguments are the array, the right side, and then the subscripts. The result is a copy,
/// since other variables may share the array.
inline void assign(const call& c) {
  value x = kept(c.operand(0));
  value right = c.operand(1);
  if (x.is_0_by_0() && x.element == type::float64) { // as a variable that does not exist yet is
    x = converted(x, right.element);
  }
  if (right.is_complex() && !core::is_whole(x.element)) {
    x = converted(x, paired(x.element));
  }
  right = cast(right, x.element);
  if (c.in.size() == 3 && right.is_scalar() && is_object(c.at(2))) {
    // A mask on the device need not come to the host.
    if (const value mask = c.operand(2);
        mask.element == type::boolean && mask.count() == x.count()) {
      const value out = copied(x);
      put(out, all_of(out.size), right, static_cast<const bool*>(mask.data));
      c.give(out);
      return;
    }
  }
  static_cast<void>(c.at(2));
  const extents seen = size_under(x, c.in.size() - 2);
  std::vector<subscript> all = subscripts_of(c.at(0), c.from(2), seen);
  if (x.is_0_by_0() && all.size() > 1) {
    fit_colons(all, right);
  }
  selection chosen = selection_of(std::move(all));
  const extents size = size_of(chosen);
  const bool fits = chosen.size() == 1 || count_of(size) == 0
                        ? right.count() == count_of(size)
                        : without_ones(size) == without_ones(right.size);
  if (!fits && !right.is_scalar()) {
    fail("MATLAB:subsassigndimmismatch", "the left side has the size ", text_of(trimmed(size)),
         ", but the right side has ", text_of(right.size));
  }
  const value out = grown(x, seen, chosen);
  if (!right.is_scalar()) { // equal values may be written in any order
    std::ranges::for_each(chosen, skip_overwritten);
  }
  const extents under = size_under(out, chosen.size());
  put(out.as(under), std::move(chosen), right);
  c.give(out);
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
