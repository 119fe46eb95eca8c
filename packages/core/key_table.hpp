// Brings a job with keys to the one shape that the kernels take: a matrix, with a key for each row.
#pragma once

#include "back_end.hpp"
#include "types.hpp"
#include "workspace.hpp"

#include <reckon/base/no_value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace reckon_core {

/// Returns the axes of `x` from `first` up to `last` as one, if their strides allow that.
inline std::optional<array> merged_axes(const array& x, std::size_t first, std::size_t last) {
  array made{x.data, x.element, {1}, {0}};
  for (std::size_t k = last; k-- > first;) {
    if (made.shape[0] == 1) {
      made.strides[0] = x.strides[k];
    } else if (x.shape[k] != 1 && x.size() != 0 &&
               x.strides[k] != made.strides[0] * static_cast<std::ptrdiff_t>(made.shape[0])) {
      return {};
    }
    made.shape[0] *= x.shape[k];
  }
  return made;
}

/// Returns a matrix whose rows are the first `count` axes of `x`. It copies `x` if it must.
template <class Backend>
array as_matrix(const array& x, std::size_t count, workspace<Backend>& space) {
  std::optional<array> rows = merged_axes(x, 0, count);
  const std::optional<array> columns = merged_axes(x, count, x.rank());
  if (!rows || !columns) {
    return as_matrix(space.packed(x), count, space);
  }
  rows->add_axis(columns->shape[0], columns->strides[0]);
  return *rows;
}

/// Makes matrices of `x`, the mask and `out`, and a list of 32 or 64 bits of the keys. If the bins
/// are not the first axis of the results, `out` becomes a temporary array, and this returns that
/// array in the results' shape.
template <class Backend>
std::optional<array> as_table(job& work, workspace<Backend>& space) {
  const auto axes = work.axes.value_or(small_list<std::int64_t>());
  extents order(axes.begin(), axes.end());
  const std::size_t count = order.size();
  extents shape{static_cast<std::size_t>(work.bins.value_or(0))};
  for (std::size_t k = 0; k < work.x.rank(); ++k) {
    if ((work.reduced >> k & 1) == 0) {
      order.push_back(k);
      shape.push_back(work.x.shape[k]);
    }
  }
  work.x = as_matrix(with_axes(work.x, order), count, space);
  if (work.mask) {
    work.mask = as_matrix(with_axes(*work.mask, order), count, space);
  }
  const array keys = bytes_of(work.second().element) < 4
                         ? space.converted(work.second(), type::int32)
                         : work.second();
  work.y = with_axes(as_matrix(keys, count, space), {0});

  std::optional<array> moved;
  if (const auto place = static_cast<std::size_t>(__builtin_ctz(work.reduced)); place != 0) {
    work.out = space.temporary(work.out.element, shape);
    extents back;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      back.push_back(k < place ? k + 1 : k == place ? 0 : k);
    }
    moved = with_axes(work.out, back);
  }
  work.out = array::packed(work.out.data, work.out.element, {shape[0], work.x.shape[1]});
  return moved;
}

/// Throws key_error for the first bad key. It is for a table that has no elements to add.
template <class Backend>
void check_keys(const job& work, workspace<Backend>& space) {
  const array keys = space.packed(space.converted(work.second(), widest(work.second().element)));
  const bool skips = work.skips_minus_one && is_signed_integer(keys.element);
  const std::size_t first =
      find_between(keys, work.out.shape[0], ~std::uint64_t{skips ? 1U : 0U}, space.on());
  if (first != reckon::npos) {
    refuse_key(work, first, space.on());
  }
}

} // namespace reckon_core
