// Brings the arrays of a matrix product to a type that is compiled, without rounding any of them.
#pragma once

#include "back_end.hpp"
#include "steps.hpp"
#include "types.hpp"
#include "workspace.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// Whether the results' type holds every value of both factors and the addend.
inline bool holds_inputs(const job& work) {
  const type wide = work.out.element;
  return holds(wide, work.x.element) && holds(wide, work.second().element) &&
         (!work.addend || holds(wide, work.addend->element));
}

/// Returns `x` with one more axis, of extent 1, before its last `after`.
inline array with_unit_axis(array x, std::ptrdiff_t after) {
  x.add_axis(1, 0);
  std::rotate(x.shape.end() - 1 - after, x.shape.end() - 1, x.shape.end());
  std::rotate(x.strides.end() - 1 - after, x.strides.end() - 1, x.strides.end());
  return x;
}

/// Makes a product of real numbers with no addend into the `dot` that gives the same results.
inline void as_dot(job& work) {
  array& y = work.second();
  if (y.rank() > 1) {
    std::swap(y.shape[y.rank() - 2], y.shape[y.rank() - 1]);
    std::swap(y.strides[y.rank() - 2], y.strides[y.rank() - 1]);
    if (work.x.rank() > 1) {
      work.x = with_unit_axis(work.x, 1);
      y = with_unit_axis(y, 2);
    }
  }
  work.what = operation::dot;
  work.axes = small_list<std::int64_t>{-1};
  settle(work);
}

template <class Backend>
void run_product(job& work, workspace<Backend>& space) {
  const type element = work.out.element;
  if (!holds_inputs(work)) { // the library's products never narrow
    if (work.addend || is_complex(element)) {
      throw type_error(message("a product that is complex or has an addend cannot be ",
                               name_of(element),
                               ", which is narrower than an input; give them all one type"));
    }
    as_dot(work);
    run_reduction(work, space);
    return;
  }
  work.x = space.converted(work.x, element);
  work.y = space.converted(work.second(), element);
  if (work.addend) {
    work.addend = space.converted(*work.addend, element);
  }
  with_constant(element, [&work, &space]<type Element> {
    if constexpr (!std::integral<element_of<Element>>) {
      multiply<Backend, Element>(work, space.on());
    }
  });
}

} // namespace reckon_core
