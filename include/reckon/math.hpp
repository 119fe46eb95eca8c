// Elementary functions that give the exact value, rounded once to nearest. So they have the same
// bits on every GPU and CPU, under any compiler flags and in any rounding mode.
//
//     double y = reckon::math::exp(1.0);                 // on the host, or in a kernel
//     reckon::transform(x, out, reckon::math::log);      // on arrays; in vector lanes on a CPU
//
// Each takes float, double or a 16-bit type, and returns the same type. Special values are those of
// IEEE 754, and every NaN that they return is the quiet one with no sign or payload. They do not
// set errno, and say nothing through the floating-point flags.
//
// This header also brings logsumexp, softmax and log_softmax, which are described in softmax.hpp.
#pragma once

#include <reckon/base/prologue.hpp>

#include <reckon/elementary/angles.hpp>
#include <reckon/elementary/error_functions.hpp>
#include <reckon/elementary/function.hpp>
#include <reckon/elementary/powers.hpp>
#include <reckon/softmax.hpp>

// Device code can use only an object that has this mark.
#define RECKON_DETAIL_FUNCTION(name, ...)                                                          \
  RECKON_DETAIL_DEVICE_ELSE_HOST(static __device__, inline)                                        \
  constexpr detail::elementary::function_object<detail::elementary::__VA_ARGS__> name {}

namespace reckon::math {

RECKON_DETAIL_FUNCTION(exp, exp_function);
RECKON_DETAIL_FUNCTION(expm1, expm1_function); ///< e^x - 1
RECKON_DETAIL_FUNCTION(log, log_function);
RECKON_DETAIL_FUNCTION(log1p, log1p_function); ///< log(1 + x)
RECKON_DETAIL_FUNCTION(pow, pow_function, 2);
RECKON_DETAIL_FUNCTION(rsqrt, rsqrt_function); ///< 1 / sqrt(x)
RECKON_DETAIL_FUNCTION(sin, sine_function<false>);
RECKON_DETAIL_FUNCTION(cos, sine_function<true>);
RECKON_DETAIL_FUNCTION(atan2, atan2_function, 2); ///< of (y, x)
RECKON_DETAIL_FUNCTION(tanh, tanh_function);
RECKON_DETAIL_FUNCTION(erf, erf_function);
RECKON_DETAIL_FUNCTION(erfc, erfc_function);

} // namespace reckon::math

#undef RECKON_DETAIL_FUNCTION

#include <reckon/base/epilogue.hpp>
