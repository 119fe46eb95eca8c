// d(i, j) = x, which may grow the array, and d(i, :) = [].
#pragma once

#include "arguments.hpp"
#include "operators.hpp"
#include "selection.hpp"
#include "subscripts.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_set>
#include <utility>
#include <vector>

namespace reckon_matlab {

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

} // namespace reckon_matlab
