// The elementary functions and random numbers, on packed arrays of one type.
#pragma once

#include "back_end.hpp"
#include "types.hpp"
#include "views.hpp"

#include <reckon/math.hpp>
#include <reckon/random.hpp>
#include <reckon/transform.hpp>

#include <cstdint>

namespace reckon_core {

template <class Backend, type Element>
void apply(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  namespace math = reckon::math;
  const auto out = span_of<T>(work.out, on);
  const auto if_asked = [&]<class Function>(operation what, const Function& function) {
    if (work.what != what) {
      return;
    }
    if constexpr (std::invocable<Function, T>) {
      reckon::transform(span_of<const T>(work.x, on), out, function);
    } else {
      reckon::transform(span_of<const T>(work.x, on), span_of<const T>(work.second(), on), out,
                        function);
    }
  };
  if_asked(operation::exp, math::exp);
  if_asked(operation::expm1, math::expm1);
  if_asked(operation::log, math::log);
  if_asked(operation::log1p, math::log1p);
  if_asked(operation::rsqrt, math::rsqrt);
  if_asked(operation::sin, math::sin);
  if_asked(operation::cos, math::cos);
  if_asked(operation::tanh, math::tanh);
  if_asked(operation::erf, math::erf);
  if_asked(operation::erfc, math::erfc);
  if_asked(operation::pow, math::pow);
  if_asked(operation::atan2, math::atan2);

  const auto [seed, sequence, first] = work.counter;
  if (work.what == operation::fill_uniform) {
    reckon::random_numbers(seed, sequence).fill_uniform(out, first);
  } else if (work.what == operation::fill_normal) {
    reckon::random_numbers(seed, sequence).fill_normal(out, first);
  }
}

} // namespace reckon_core
