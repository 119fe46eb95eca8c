// Sums, running sums and scatter_add, with an output of any type. No integer overflows silently.
#pragma once

#include "back_end.hpp"
#include "reduce.hpp"
#include "types.hpp"
#include "workspace.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// Returns a bound on the number of terms in one result.
inline std::size_t most_terms(const job& work) {
  if (work.groups == grouping::keys) {
    return work.x.shape[0];
  }
  const std::size_t length = line_length(work);
  return work.groups == grouping::axes
             ? length
             : std::min(length, std::min(work.before, length) + std::min(work.after, length) + 1);
}

/// Whether the integer type `sum` holds every sum of up to `terms` integers of type `term`.
inline bool always_fits(type term, std::size_t terms, type sum) {
  return facts_of(term).lowest * terms >= facts_of(sum).lowest &&
         facts_of(term).highest * terms <= facts_of(sum).highest;
}

/// Finds sums that 64 bits may not hold. Each integer is cut into pieces, and the pieces at each
/// place have a plane of sums to themselves. The pieces are so short that those sums always fit.
template <class Backend>
conversion sums_in_planes(job work, workspace<Backend>& space) {
  const bool takes_halves = always_fits(type::uint32, most_terms(work), type::int64);
  const type low = takes_halves ? type::uint32 : type::uint8;
  const type signed_top = takes_halves ? type::int32 : type::int8;
  const array x = work.x;
  const std::size_t planes = bytes_of(x.element) / bytes_of(low);
  const std::size_t size = work.out.size();
  const array sums = space.temporary(type::int64, {planes, size});
  const conversion all{sums.data, type::int64, work.out.data,    work.out.element,
                       size,      planes,      8 * bytes_of(low)};
  for (std::ptrdiff_t& stride : work.x.strides) {
    stride *= static_cast<std::ptrdiff_t>(planes);
  }
  for (std::size_t plane = 0; plane < planes; ++plane) {
    // Every supported host, and the GPU, is little-endian.
    work.x.data = static_cast<std::byte*>(x.data) + plane * bytes_of(low);
    work.x.element = plane + 1 == planes && is_signed_integer(x.element) ? signed_top : low;
    work.out.data = static_cast<std::int64_t*>(sums.data) + plane * size;
    work.out.element = widest(work.x.element);
    reduce(work, space);
  }
  return all;
}

template <class Backend>
void add_up_integers(job& work, workspace<Backend>& space) {
  const bool adds = work.what == operation::scatter_add;
  work.what = adds ? operation::sum : work.what;
  const type wide = widest(work.x.element);
  const std::size_t terms = most_terms(work);
  const bool fits_out =
      !adds && is_whole(work.out.element) && always_fits(work.x.element, terms, work.out.element);

  // An int64 and a uint64 have the same bits for a sum that fits both.
  const bool is_in_place =
      !adds && (work.out.element == wide || (fits_out && bytes_of(work.out.element) == 8));
  const array out = work.out;
  work.out = is_in_place ? out : space.temporary(wide, out.shape);
  work.out.element = wide;
  const array found = work.out;
  reduce(work, space);
  work.out = out;
  conversion sums = conversion::between(found, out);

  // The library writes no_value for an overflow, but that is also a possible sum.
  const auto missing = wide == type::int64 ? std::uint64_t{1} << 63 : ~std::uint64_t{0};
  if (!always_fits(work.x.element, terms, wide) &&
      find_between(found, missing, missing, space.on()) != reckon::npos) {
    sums = sums_in_planes(work, space);
  } else if (is_in_place) {
    return;
  }
  sums.adds = adds;
  fits_out ? convert_numbers(sums, space.on()) : convert_or_throw(work, sums, "a sum", space.on());
}

/// Returns a copy of an input with 0 in place of each element that the job's mask leaves out, so
/// that no check can fail for those. Each is a sum of one element or none.
template <class Backend>
array without_left_out(const job& work, const array& x, workspace<Backend>& space) {
  job copy;
  copy.what = operation::sum;
  copy.x = x;
  copy.mask = work.mask;
  copy.out = space.temporary(x.element, x.shape);
  if (x.size() != 0) {
    reduce(copy, space);
  }
  return copy.out;
}

template <class Backend>
void add_up(job& work, workspace<Backend>& space) {
  const type wanted = work.out.element;
  // Only running sums lack kernels that widen as they read.
  const bool is_read_as_it_is = work.what == operation::sum && holds(wanted, work.x.element);
  if (work.x.element != wanted && !is_read_as_it_is &&
      (!is_whole(work.x.element) || wanted == type::boolean)) {
    if (work.mask && facts_of(wanted).sort == kind::integer) {
      work.x = without_left_out(work, work.x, space);
    }
    work.x = space.mapped(work.x, wanted, [&](const array& from, const array& to) {
      conversion elements = conversion::between(from, to);
      elements.omit_nan = work.omit_nan;
      convert_or_throw(work, elements, "an element", space.on());
    });
  }
  is_whole(work.x.element) && !work.mask && !work.min_count ? add_up_integers(work, space)
                                                            : reduce(work, space);
}

} // namespace reckon_core
