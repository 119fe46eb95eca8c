// Turns a job on complex numbers into one on their parts.
#pragma once

#include "back_end.hpp"
#include "operations.hpp"
#include "reduce.hpp"
#include "types.hpp"
#include "workspace.hpp"

#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// Returns the parts of complex numbers, along a new last axis.
inline array parts_of(array x) {
  x.element = part_of(x.element);
  for (std::ptrdiff_t& stride : x.strides) {
    stride *= 2;
  }
  x.add_axis(2, 1);
  return x;
}

/// A complex number is left out if either part is NaN. This returns a copy whose parts then both
/// are.
template <class Backend>
array with_whole_nans(const array& x, workspace<Backend>& space) {
  return space.mapped(x, x.element, [&space](const array& from, const array& to) {
    spread_nans(from, to, space.on());
  });
}

/// Gives `x` a last axis of parts, and repeats the mask along it.
template <class Backend>
void split_input(job& work, workspace<Backend>& space) {
  work.x = parts_of(work.omit_nan ? with_whole_nans(work.x, space) : work.x);
  if (work.mask) {
    work.mask->add_axis(2, 0);
  }
}

inline void reduce_last_axis(job& work) { work.reduced |= std::uint32_t{1} << (work.x.rank() - 1); }

/// The real part of conj(x) * y is (x.re, x.im) . (y.re, y.im), and its imaginary part is (x.re,
/// x.im) . (y.im, -y.re). So the planes y.re, y.im and -y.re serve both, with one new axis that is
/// reduced and one that is kept.
template <class Backend>
void split_dot(job& work, workspace<Backend>& space) {
  if (!is_complex(work.x.element)) {
    work.x = space.converted(work.x, type::complex128);
  }
  split_input(work, space);
  reduce_last_axis(work);
  work.x.add_axis(2, 0);
  if (work.mask) {
    work.mask->add_axis(2, 0);
  }

  const array wide = space.converted(work.second(), type::complex128);
  const extents order = stored_axes(wide);
  array part = with_axes(work.omit_nan ? with_whole_nans(wide, space) : wide, order);
  const std::size_t size = part.size();
  auto* const planes = static_cast<double*>(space.temporary(type::float64, {3, size}).data);
  const array first_plane = array::packed(planes, type::float64, part.shape);
  part.element = type::float64;
  for (std::ptrdiff_t& stride : part.strides) {
    stride *= 2;
  }
  if (size != 0) {
    pack(part, planes, space.on());
    part.data = static_cast<double*>(part.data) + 1;
    pack(part, planes + size, space.on());
    const operand real{first_plane};
    map_elements({.what = formula::negative,
                  .x = real,
                  .y = real,
                  .out = array::packed(planes + 2 * size, type::float64, part.shape)},
                 space.on());
  }
  work.y = {planes, type::float64, wide.shape, wide.strides};
  for (std::size_t j = 0; j < order.size(); ++j) {
    work.second().strides[order[j]] = first_plane.strides[j];
  }
  work.second().add_axis(2, static_cast<std::ptrdiff_t>(size));
  work.second().add_axis(2, static_cast<std::ptrdiff_t>(size));
  work.out = parts_of(work.out);
}

/// Returns the magnitudes of complex numbers, each rounded once to `format`.
template <class Backend>
array magnitudes_of(const array& x, type format, workspace<Backend>& space) {
  return space.mapped(x, format, [&space](const array& from, const array& to) {
    job norms;
    norms.what = operation::norm;
    norms.x = parts_of(from);
    norms.out = to;
    reduce_last_axis(norms);
    if (to.size() != 0) {
      reduce(norms, space);
    }
  });
}

/// The job's `x` or `y` must be complex. Afterwards, none of its arrays is.
template <class Backend>
void split_into_parts(job& work, workspace<Backend>& space) {
  const family group = family_of(work.what);
  if (work.what == operation::dot) {
    split_dot(work, space);
  } else if (group == family::magnitudes || group == family::count) {
    // Rounding keeps their order, so an extreme of magnitudes is still correctly rounded.
    const array x = work.omit_nan ? with_whole_nans(work.x, space) : work.x;
    work.x = magnitudes_of(x, compares(work.what) ? work.out.element : type::float64, space);
  } else if (group == family::squares) {
    split_input(work, space);
    reduce_last_axis(work);
  } else {
    split_input(work, space);
    work.out = parts_of(work.out);
  }
}

} // namespace reckon_core
