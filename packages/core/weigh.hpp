// logsumexp, softmax and log_softmax along any axes.
#pragma once

#include "back_end.hpp"
#include "types.hpp"
#include "views.hpp"

#include <reckon/softmax.hpp>

namespace reckon_core {

template <class Backend, type Element>
void weigh(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  const auto lines = detail::with_axes(view_of<T>(work.x, on), work.reduced);
  const auto out = span_of<T>(work.out, on);
  if (work.what == operation::logsumexp) {
    reckon::logsumexp(lines, reckon::into(out));
  } else if (work.what == operation::softmax) {
    reckon::softmax(lines, out);
  } else {
    reckon::log_softmax(lines, out);
  }
}

} // namespace reckon_core
