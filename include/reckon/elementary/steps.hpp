// Single IEEE operations on floats or doubles, as steps of the fixed formulas for softmax and
// normal numbers. No compiler flag changes them. On the host, the caller must have set the default
// floating-point environment.
#pragma once

#include <reckon/exact/rounded.hpp>

namespace reckon::detail::elementary {

#ifdef __CUDA_ARCH__
// With --use_fast_math, the intrinsics for floats flush subnormals.
#define RECKON_DETAIL_STEP(name, symbol, instruction)                                              \
  template <real T>                                                                                \
  RECKON_HOST_DEVICE T name(T a, T b) {                                                            \
    if constexpr (std::same_as<T, float>) {                                                        \
      asm(instruction ".rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));                                   \
    } else {                                                                                       \
      asm(instruction ".rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));                                   \
    }                                                                                              \
    return a;                                                                                      \
  }
#else
// Each operand seems to depend on the other, so that fast-math cannot reuse a divisor's inverse.
#define RECKON_DETAIL_STEP(name, symbol, instruction)                                              \
  template <real T>                                                                                \
  RECKON_HOST_DEVICE T name(T a, T b) {                                                            \
    opaque_together(a, b);                                                                         \
    return opaque(a symbol b);                                                                     \
  }
#endif

RECKON_DETAIL_STEP(added, +, "add")
RECKON_DETAIL_STEP(subtracted, -, "sub")
RECKON_DETAIL_STEP(multiplied, *, "mul")
RECKON_DETAIL_STEP(divided, /, "div")

#undef RECKON_DETAIL_STEP

/// It must not be given a subnormal number.
template <real T>
RECKON_HOST_DEVICE T root_of(T x) {
#ifdef __CUDA_ARCH__
  return std::same_as<T, float> ? __fsqrt_rn(static_cast<float>(x)) : static_cast<T>(__dsqrt_rn(x));
#else
  return converted<T>(opaque(std::sqrt(as_double(x)))); // a root is the same if rounded twice
#endif
}

} // namespace reckon::detail::elementary
