// Brings the arrays of an elementary function, a softmax or random numbers to a form that is
// compiled.
#pragma once

#include "back_end.hpp"
#include "operations.hpp"
#include "steps.hpp"
#include "types.hpp"
#include "workspace.hpp"

namespace reckon_core {

template <class Backend>
array converted_input(const job& work, const array& x, type element, workspace<Backend>& space) {
  if (is_whole(x.element)) {
    check_fits_double(work, x, space);
  }
  return space.converted(x, element);
}

template <class Backend>
void run_function(job& work, workspace<Backend>& space) {
  const type element = work.out.element;
  if (family_of(work.what) != family::random) {
    work.x = space.packed(converted_input(work, work.x, element, space));
  }
  if (family_of(work.what) == family::function_of_two) {
    work.y = space.packed(converted_input(work, work.second(), element, space));
  }
  with_constant(element, [&work, &space]<type Element> {
    if constexpr (floating<element_of<Element>>) {
      apply<Backend, Element>(work, space.on());
    }
  });
}

/// The library works 16-bit elements in float, so converting them first gives the same bits.
template <class Backend>
void run_softmax(job& work, workspace<Backend>& space) {
  const array out = work.out;
  if (out.element == type::float64) {
    work.x = converted_input(work, work.x, type::float64, space);
    weigh<Backend, type::float64>(work, space.on());
    return;
  }
  work.x = space.converted(work.x, type::float32);
  work.out = out.element == type::float32 ? out : space.temporary(type::float32, out.shape);
  weigh<Backend, type::float32>(work, space.on());
  if (out.element != type::float32) {
    convert_numbers(conversion::between(work.out, out), space.on());
  }
}

} // namespace reckon_core
