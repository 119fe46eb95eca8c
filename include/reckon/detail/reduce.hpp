// The checks and edge cases that every reduction shares, above the back ends.
#pragma once

#include <reckon/detail/backend.hpp>
#include <reckon/detail/copying.hpp>
#include <reckon/detail/kernels.hpp>
#include <reckon/detail/message.hpp>
#include <reckon/detail/operand.hpp>
#include <reckon/detail/ordering.hpp>
#include <reckon/detail/traits.hpp>
#include <reckon/device_span.hpp>
#include <reckon/errors.hpp>
#include <reckon/exact/ieee.hpp>
#include <reckon/into.hpp>

#include <concepts>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

template <class Input>
consteval bool require_reducible() {
  if constexpr (!require_arrays<Input>()) {
    return false;
  } else if constexpr (!real<value_of<Input>>) {
    static_assert(never<Input>, "reckon: this reduction is for float and double; use "
                                "reckon::convert or reckon::transform first");
    return false;
  } else {
    return require_kernels<backend_of<Input>>();
  }
}

template <template <class> class Reduction, class Input>
auto reduce_to_host(Input& input) {
  if constexpr (require_reducible<Input>()) {
    using R = Reduction<value_of<Input>>;
    const auto in = operand_of(R::name, input);
    return in.size == 0
               ? zero_value<typename R::result>()
               : kernels<backend_of<Input>>::template reduce<R>(in.where, {in.data}, in.size);
  } else {
    return 0.0F;
  }
}

template <template <class> class Reduction, class Input, class T, class Backend>
void reduce_into(Input& input, into_array<T, Backend> into) {
  if constexpr (!require_reducible<Input>()) {
  } else if constexpr (!require_same_home<home_of<Input>, Backend>()) {
  } else if constexpr (require_same_type<typename Reduction<value_of<Input>>::result, T>()) {
    using R = Reduction<value_of<Input>>;
    const auto in = operand_of(R::name, input);
    const auto out = operand_of(R::name, into.span);
    if (out.size != 1) {
      fail<size_error>(R::name, "there is 1 result, but the output has ", out.size,
                       " elements; take subspan(i, 1)");
    }
    if (in.size == 0) {
      zero_elements(R::name, out);
      return;
    }
    if (in.addresses().overlaps(out.addresses())) {
      fail_for_overlap(R::name, in.addresses(), out.addresses());
    }
    run_kernel(
        R::name, out.where,
        [&] { kernels<Backend>::template reduce_into<R>(out.where, {in.data}, in.size, out.data); },
        in.where);
  }
}

template <template <class> class Reduction, class Input, class Other>
void reduce_into(Input& /*input*/, const Other& /*other*/) {
  static_assert(std::same_as<Other, refused>,
                "reckon: a reduction takes no initial value or count; "
                "its second argument is reckon::into(out), and x.first(n) takes part of an array");
}

} // namespace reckon::detail
#pragma GCC visibility pop
