// Running sums along one axis.
#pragma once

#include "typed.hpp"

#include <reckon/cumulative_sum.hpp>
#include <reckon/filter.hpp>

namespace reckon_core {

template <class Backend, type Element>
void scan(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  const auto x = detail::with_axes(view_of<T>(work.x, on), work.reduced);
  const auto out = reckon::into(span_of<sum_of<T>>(work.out, on));
  if constexpr (floating<T>) {
    if (work.omit_nan) {
      reckon::cumulative_sum(reckon::omit_nan(x), out);
      return;
    }
  }
  reckon::cumulative_sum(x, out);
}

} // namespace reckon_core
