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

template <class Backend>
void run_softmax(job& work, workspace<Backend>& space) {
  work.x = converted_input(work, work.x, work.out.element, space);
  with_constant(work.out.element, [&work, &space]<type Element> {
    if constexpr (floating<element_of<Element>>) {
      weigh<Backend, Element>(work, space.on());
    }
  });
}

} // namespace reckon_core
