// The fixed formulas of logsumexp, softmax and log_softmax, which every loop and kernel shares.
//
// A line's *top* is its largest element, and an element's *weight* is exp(x - top). A line's
// *total* is the sum of its weights, less 1 for the two forms that take its logarithm.
#pragma once

#include <reckon/elementary/exponentials.hpp>
#include <reckon/elementary/function.hpp>
#include <reckon/elementary/logarithms.hpp>
#include <reckon/elementary/steps.hpp>
#include <reckon/reduction/extreme.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

enum class softmax_form : std::uint8_t { shares, log_shares, log_total };

/// Its empty tally reads as -inf.
template <real T>
using top_tally = extreme<T, side::greatest>;

template <real T>
RECKON_HOST_DEVICE T weight_of(T x, T top) {
  return elementary::evaluated<exp_function>(elementary::subtracted(x, top));
}

/// Returns what each element needs of a line's total.
template <softmax_form Form, real T>
RECKON_HOST_DEVICE T scale_of(T total) {
  if constexpr (Form == softmax_form::shares) {
    return total;
  } else {
    return elementary::evaluated<log1p_function>(total);
  }
}

template <floating Out, real T>
RECKON_HOST_DEVICE Out as_result(T x) {
  return is_nan(x) ? canonical_nan<Out>() : converted<Out>(x);
}

template <floating Out, real T>
RECKON_HOST_DEVICE Out log_total(T top, T scale) {
  return elementary::as_result<Out>(is_finite(top) ? elementary::added(top, scale) : top);
}

/// Returns the rounded quotient. A GPU's division of floats is much slower for a zero or a tiny
/// weight, so it divides doubles: a quotient of floats is a tie, or is 2^-49 or more from any.
template <real T>
RECKON_HOST_DEVICE T quotient_of(T weight, T total) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    return narrow<float>(nearly_divided(widen(weight), widen(total)));
  }
#endif
  return elementary::divided(weight, total);
}

/// Returns an element's result. `step` is its weight for shares, and otherwise x - top.
template <softmax_form Form, floating Out, real T>
RECKON_HOST_DEVICE Out share_from(T step, T scale) {
  return elementary::as_result<Out>(Form == softmax_form::shares
                                        ? elementary::quotient_of(step, scale)
                                        : elementary::subtracted(step, scale));
}

template <softmax_form Form, floating Out, real T>
RECKON_HOST_DEVICE Out share_of(T x, T top, T scale) {
  return elementary::share_from<Form, Out>(
      Form == softmax_form::shares ? elementary::weight_of(x, top) : elementary::subtracted(x, top),
      scale);
}

/// Rounds an exact sum of weights to a total. It may change the limbs.
template <softmax_form Form, real T, class Limbs>
RECKON_HOST_DEVICE T exact_total(Limbs limbs) {
  if constexpr (Form != softmax_form::shares) {
    limbs.carry();
    limbs.add(T{-1});
  }
  return rounded<T>(limbs);
}

/// Rows of contiguous elements, which have a loop of their own on each back end. The results are
/// packed, and may replace the elements.
template <softmax_form Form, floating Element, floating Out>
struct softmax_rows {
  static constexpr softmax_form form = Form;
  using term = term_type<Element>;
  /// Whether the output can hold the weights, so that they need not be computed twice.
  static constexpr bool keeps_weights = Form == softmax_form::shares && std::same_as<Out, term>;

  const Element* first;
  std::size_t step; ///< from one row to the next
  std::size_t count;
  std::size_t length;
  Out* out;
};

/// A back end's loop for softmax_rows. It has run(call, where, rows), and `longest`.
template <class Backend>
struct row_loop;

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
