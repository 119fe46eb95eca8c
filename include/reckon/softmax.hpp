// logsumexp, softmax and log_softmax. Each is a fixed formula of correctly rounded steps, so it has
// the same bits anywhere, and for the elements in any order. Let m be a line's largest element,
// e[i] be exp(x[i] - m), and t be the exact value of sum(e) - 1, rounded once. Then they are:
//
//     logsumexp     m + log1p(t)
//     softmax       e[i] / sum(e)
//     log_softmax   (x[i] - m) - log1p(t)
//
// An element of -inf changes no other result, and one that a filter leaves out counts as -inf. If m
// is not finite, logsumexp is m, and the other two are NaN. 16-bit elements are worked in float,
// and their results may be floats too.
#pragma once

#include <reckon/base/prologue.hpp>

#include <reckon/elementary/softmax/call.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::functions {

/// Waits, and returns the result, or for many lines a std::vector of them. It takes the inputs of a
/// reduction, apart from windows and by_key. Of no elements it is -inf.
template <class Result = void, class Input>
[[nodiscard]] auto logsumexp(Input&& input) {
  if constexpr (!require_inputs<Input>()) {
    return refused{};
  } else if constexpr (!elementary::require_logits<Input, asked_or<Result, input_value<Input>>,
                                                   true>()) {
    return refused{};
  } else {
    return elementary::log_totals_on_host<asked_or<Result, input_value<Input>>>(
        detail::view_of(input));
  }
}

/// Writes the results to `out`, on its stream, and does not wait. After a bad offset they are all
/// NaN.
template <class Input, class T, class Backend>
void logsumexp(Input&& input, const into_array<T, Backend>& out) {
  if constexpr (!require_inputs<Input>()) {
  } else if constexpr (!require_same_home<Backend, input_home<Input>>()) {
  } else if constexpr (elementary::require_logits<Input, T, true>()) {
    elementary::write_log_totals(detail::view_of(input), operand_of("logsumexp", out.span));
  }
}

/// The input is an array, rows, columns, axes or segments, or a map or filter of one. `out` is
/// packed in the input's own order, and may be the input. An element outside all segments gets a
/// NaN, as all do after a bad offset. The call runs on the output's stream, and does not wait.
template <class Input, class Out>
void softmax(Input&& input, Out&& out) {
  elementary::write_shares<elementary::softmax_form::shares>("softmax", input,
                                                             std::forward<Out>(out));
}

template <class Input, class Out>
void log_softmax(Input&& input, Out&& out) {
  elementary::write_shares<elementary::softmax_form::log_shares>("log_softmax", input,
                                                                 std::forward<Out>(out));
}

} // namespace reckon::detail::functions
#pragma GCC visibility pop

#include <reckon/base/epilogue.hpp>
