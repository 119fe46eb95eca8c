// Matrix products whose factors, addend and results all have one type.
#pragma once

#include "back_end.hpp"
#include "types.hpp"
#include "views.hpp"

#include <reckon/matmul.hpp>

namespace reckon_core {

template <class Backend, type Element>
void multiply(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  const auto a = view_of<T>(work.x, on);
  const auto b = view_of<T>(work.second(), on);
  const auto c = view_of<T>(work.addend.value_or(work.out), on);
  const auto out = view_of<T>(work.out, on);
  detail::run_product("matmul", a, b, c, work.addend.has_value(), out);
}

} // namespace reckon_core
