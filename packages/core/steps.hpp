// Chooses the steps that bring a settled job to one of the forms that are compiled.
#pragma once

#include "complex_parts.hpp"
#include "key_table.hpp"
#include "reduce.hpp"
#include "sums.hpp"

#include <reckon/device_vector.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

namespace reckon_core {

/// Whether a double holds every element, which only a 64-bit integer may not.
template <class Backend>
bool fits_double(const array& x, workspace<Backend>& space) {
  if (holds(type::float64, x.element)) {
    return true;
  }
  // A double holds every integer up to 2^53 in magnitude, and that is quick to check.
  const array all = space.packed(with_axes(x, stored_axes(x)));
  const std::uint64_t limit = std::uint64_t{1} << 53;
  const std::uint64_t most = is_signed_integer(x.element) ? ~limit : ~std::uint64_t{0};
  return find_between(all, limit + 1, most, space.on()) == reckon::npos ||
         !has_misfit({all.data, all.element, nullptr, type::float64, all.size()}, space.on());
}

template <class Backend>
void check_fits_double(const job& work, const array& x, workspace<Backend>& space) {
  if (!fits_double(x, space) &&
      !(work.mask && fits_double(without_left_out(work, x, space), space))) {
    throw std::invalid_argument(
        message("an integer has more than 53 significant bits, which a float64 would round; "
                "subtract an offset, or convert the integers yourself"));
  }
}

/// Counts the rows of each bin as a sum of ones, which has quicker kernels than `count` has.
template <class Backend>
void count_rows(job& work, workspace<Backend>& space) {
  reckon::device_vector<double, Backend> one(1, 1.0, space.on());
  const array out = work.out;
  work.what = operation::sum;
  work.x = {one.data(), type::float64, work.x.shape, {0, 0}};
  work.out = space.temporary(type::float64, out.shape);
  reduce(work, space);
  convert_numbers(conversion::between(work.out, out), space.on());
}

/// Windows slide slowly near the ends of a line. So in many short lines, narrow ones are quicker as
/// the lines of a tensor that has one more axis, and whose elements overlap.
inline void unfold_short_lines(job& work) {
  constexpr std::size_t longest = 512;
  constexpr std::size_t most_adds_for_element = 8;
  if (work.groups != grouping::windows || work.mask || work.omit_nan || is_whole(work.x.element) ||
      family_of(work.what) == family::pair || work.x.rank() == extents::capacity) {
    return;
  }
  const auto axis = static_cast<std::size_t>(std::countr_zero(work.reduced));
  const std::size_t length = work.x.shape[axis];
  if (work.x.strides[axis] == 1 && length <= longest &&
      (length - work.after) * (work.after + 1) <= most_adds_for_element * length) {
    work.groups = grouping::axes;
    work.reduced = std::uint32_t{1} << work.x.rank();
    work.x.shape[axis] -= work.after;
    work.x.add_axis(work.after + 1, 1);
  }
}

template <class Backend>
void run_real(job& work, workspace<Backend>& space) {
  unfold_short_lines(work);
  const family group = family_of(work.what);
  if (group == family::sum || group == family::update) {
    add_up(work, space);
  } else if (group == family::count && work.groups == grouping::keys && !work.mask &&
             (!work.omit_nan || is_whole(work.x.element))) {
    count_rows(work, space);
  } else {
    reduce(work, space);
  }
}

template <class Backend>
void run_by_key(job& work, workspace<Backend>& space) {
  void* const out = work.out.data;
  const std::optional<array> moved = as_table(work, space);
  if (work.out.size() == 0) {
    check_keys(work, space);
    return;
  }
  run_real(work, space);
  if (moved) {
    pack(*moved, out, space.on());
  }
}

template <class Backend>
void run_reduction(job& work, workspace<Backend>& space) {
  const bool is_pair = family_of(work.what) == family::pair;
  if (compares(work.what) && work.what != operation::norm_inf && work.needs_elements &&
      work.groups == grouping::axes && line_length(work) == 0) {
    refuse_empty_line(work, "an axis has none");
  }
  if (work.groups != grouping::keys && work.out.size() == 0) {
    return;
  }
  if (is_pair && (is_complex(work.out.element) ||
                  is_whole(work.x.element) != is_whole(work.second().element))) {
    check_fits_double(work, work.x, space);
    check_fits_double(work, work.second(), space);
  }
  if (is_complex(work.out.element) && !is_pair && !is_complex(work.x.element)) {
    // The results are real, and are made complex afterwards.
    const array out = work.out;
    const array real = space.temporary(part_of(out.element), out.shape);
    work.out = real;
    run_reduction(work, space);
    convert_numbers(conversion::between(real, out), space.on());
    return;
  }
  if (is_complex(work.x.element) || is_complex(work.out.element)) {
    if (work.groups == grouping::axes && work.what != operation::cumulative_sum &&
        is_complex(work.x.element) && reduce_as_typed(work, space.on())) {
      return;
    }
    split_into_parts(work, space);
  }
  work.groups == grouping::keys ? run_by_key(work, space) : run_real(work, space);
}

} // namespace reckon_core
