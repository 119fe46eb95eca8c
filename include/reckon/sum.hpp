// Correctly rounded sums: the exact result on the stored values, rounded once, to nearest, ties to
// even. They have the same bits on every GPU and CPU, in any order and at any alignment.
//
// The input is a device array or a host range of float or double. Nothing overflows or underflows
// on the way. No elements give +0. Any NaN, or +inf with -inf, gives the canonical quiet NaN.
#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/detail/reduce.hpp>
#include <reckon/into.hpp>
#include <reckon/reduction/sum.hpp>
#include <reckon/reduction/sum_of_squares.hpp>

#pragma GCC visibility push(hidden)
namespace reckon {

/// Returns the element's type, after waiting for the input's stream and no other.
template <class Input>
[[nodiscard]] auto sum(Input&& input) {
  return detail::reduce_to_host<detail::sum_reduction>(input);
}

/// sum(x, into(out)) writes the one element of `out`, on its stream, and does not wait.
template <class Input, class Into>
void sum(Input&& input, const Into& into) {
  detail::reduce_into<detail::sum_reduction>(input, into);
}

/// The squares are exact too.
template <class Input>
[[nodiscard]] auto sum_of_squares(Input&& input) {
  return detail::reduce_to_host<detail::sum_of_squares_reduction>(input);
}

template <class Input, class Into>
void sum_of_squares(Input&& input, const Into& into) {
  detail::reduce_into<detail::sum_of_squares_reduction>(input, into);
}

} // namespace reckon
#pragma GCC visibility pop
