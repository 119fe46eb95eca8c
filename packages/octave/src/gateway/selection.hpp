// Copies between an array and the elements that a list of positions for each dimension selects.
#pragma once

#include "value.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace reckon_matlab {

/// Positions along one dimension, from 0: a list, or else first, first + step and so on. In a list,
/// -1 stands for an element that is not to be written.
struct positions {
  std::size_t count = 0;
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::vector<std::int64_t> list;

  static positions range(std::size_t count, std::size_t first = 0, std::int64_t step = 1) {
    return {count, static_cast<std::int64_t>(first), step, {}};
  }

  /// Evenly spaced positions need no list, and so no upload.
  static positions of(std::vector<std::int64_t> all) {
    const std::int64_t step = all.size() > 1 ? all[1] - all[0] : 1;
    const auto is_uneven = [step](std::int64_t a, std::int64_t b) { return b - a != step; };
    if (std::ranges::adjacent_find(all, is_uneven) == all.end() && step != 0) {
      return {all.size(), all.empty() ? 0 : all[0], step, {}};
    }
    return {all.size(), 0, 1, std::move(all)};
  }

  std::int64_t operator[](std::size_t i) const {
    return list.empty() ? first + static_cast<std::int64_t>(i) * step : list[i];
  }

  /// Returns the least extent that has them all.
  [[nodiscard]] std::size_t reach() const {
    const std::int64_t last = count == 0     ? -1
                              : list.empty() ? std::max(first, (*this)[count - 1])
                                             : std::ranges::max(list);
    return static_cast<std::size_t>(last + 1);
  }
};

using selection = std::vector<positions>;

inline selection all_of(const extents& size) {
  selection all;
  for (const std::size_t extent : size) {
    all.push_back(positions::range(extent));
  }
  return all;
}

inline extents size_of(const selection& chosen) {
  extents size;
  for (const positions& each : chosen) {
    size.push_back(each.count);
  }
  return size;
}

/// A copy_job for the selected elements of an array, and the tables that it reads.
class selected {
public:
  /// `x` has a dimension for each list of positions, and those are within it.
  selected(const value& x, selection chosen) {
    // Positions become offsets, and a dimension that continues the one before joins it.
    selection axes;
    std::int64_t base = 0;
    std::int64_t stride = 1;
    const bool is_empty = count_of(size_of(chosen)) == 0;
    for (std::size_t k = 0; !is_empty && k < chosen.size();
         stride *= static_cast<std::int64_t>(x.extent(k++))) {
      positions& next = chosen[k];
      base += next.first * stride;
      next.first = 0;
      next.step *= stride;
      for (std::int64_t& each : next.list) {
        each = each < 0 ? -1 : each * stride;
      }
      if (!axes.empty() && axes.back().list.empty() && next.list.empty() &&
          next.step == axes.back().step * static_cast<std::int64_t>(axes.back().count)) {
        axes.back().count *= next.count;
      } else if (next.count != 1) {
        axes.push_back(std::move(next));
      }
    }
    for (; axes.size() > 2; axes.pop_back()) {
      base += join(axes[axes.size() - 2], axes.back());
    }
    axes.resize(2, positions::range(is_empty ? 0 : 1));
    work.bytes = core::bytes_of(x.element);
    work.indexed = static_cast<std::byte*>(x.data) + base * static_cast<std::int64_t>(work.bytes);
    work.device = x.device();
    work.inner = offsets_of(axes[0], x.is_kept);
    work.outer = offsets_of(axes[1], x.is_kept);
  }

  core::copy_job work;

private:
  /// Makes `inner` the list of every offset of both, less the least that a range of them has.
  /// Returns that least one. A list's entries must not be negative.
  static std::int64_t join(positions& inner, const positions& outer) {
    const auto least_of = [](const positions& axis) {
      return axis.list.empty() ? std::min<std::int64_t>(axis[axis.count - 1], 0) : 0;
    };
    const auto is_skipped = [](const positions& axis, std::size_t i) {
      return !axis.list.empty() && axis[i] < 0;
    };
    const std::int64_t least = least_of(inner) + least_of(outer);
    std::vector<std::int64_t> both;
    both.reserve(inner.count * outer.count);
    for (std::size_t j = 0; j < outer.count; ++j) {
      for (std::size_t i = 0; i < inner.count; ++i) {
        both.push_back(is_skipped(inner, i) || is_skipped(outer, j) ? -1
                                                                    : inner[i] + outer[j] - least);
      }
    }
    inner = {both.size(), 0, 1, std::move(both)};
    return least;
  }

  core::offsets offsets_of(positions& axis, bool is_kept) {
    if (axis.list.empty()) {
      return {axis.count, axis.step, nullptr};
    }
    const value table{
        type::int64, {axis.count, 1}, lists_.emplace_back(std::move(axis.list)).data(), false, {}};
    return {axis.count, 0,
            static_cast<std::int64_t*>(tables_.emplace_back(placed(table, is_kept)).data)};
  }

  std::vector<std::vector<std::int64_t>> lists_;
  std::vector<value> tables_;
};

/// Returns the selected elements, in an array of this size.
inline value taken(const value& x, selection chosen, const extents& size) {
  value out = value::unwritten(x.element, size, x.is_kept);
  selected from(x, std::move(chosen));
  from.work.packed = out.data;
  core::run(from.work);
  return out;
}

/// Writes to the selected elements of a value that is still being made, where `mask` is true if it
/// is not null. `x` has its type, and is a scalar or has an element for each. No position may
/// repeat.
inline void put(const value& out, selection chosen, const value& x, const bool* mask = nullptr) {
  const std::size_t count = count_of(size_of(chosen));
  selected to(out, std::move(chosen));
  value source;
  if (x.is_scalar() && !x.is_kept) {
    std::memcpy(&to.work.constant[0], x.data, x.bytes());
  } else {
    source = placed(x.count() == count ? x : taken(x, {positions::range(count, 0, 0)}, {count, 1}),
                    out.is_kept);
    to.work.packed = source.data;
  }
  to.work.writes_indexed = true;
  to.work.mask = mask;
  core::run(to.work);
}

/// Returns an array in which every element is this number.
inline value filled(type element, const extents& size, bool is_kept, double number) {
  value out = value::unwritten(element, size, is_kept);
  put(out, all_of(out.size), converted(value::scalar(number), element));
  return out;
}

/// Returns a copy that may be written to.
inline value copied(const value& x) { return taken(x, all_of(x.size), x.size); }

/// Returns `x` with the order along one dimension reversed.
inline value flipped(const value& x, std::size_t dimension) {
  selection chosen = all_of(x.size);
  chosen[dimension] = positions::range(x.size[dimension], x.size[dimension] - 1, -1);
  return taken(x, std::move(chosen), x.size).as(x.size);
}

} // namespace reckon_matlab
