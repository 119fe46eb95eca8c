// The type of the objects in reckon::math.
#pragma once

#include <reckon/base/environment.hpp>
#include <reckon/elementary/cpu/arrays.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

/// Returns a function's value. On the host, the caller must have set the default environment.
template <class Function, floating T, std::same_as<T>... Others>
RECKON_HOST_DEVICE T evaluated(T x, Others... others) {
#ifdef __CUDA_ARCH__
  const auto [inner, outer] = elementary::quick_bounds<Function, T>(
      doubles<1>(as_double(x)), doubles<1>(as_double(others))...);
  return elementary::from_bounds<Function, T>(inner.at[0], outer.at[0], as_double(x),
                                              as_double(others)...);
#else
  return elementary::on_host<Function, T>(x, others...);
#endif
}

template <class First, class... Others>
consteval bool require_arguments() {
  constexpr bool right = floating<First> && (std::same_as<First, Others> && ...);
  static_assert(right,
                "reckon: a function in reckon::math takes float, double or a 16-bit type, and "
                "two inputs have one type; write 2.0f or 2.0 for 2");
  return right;
}

template <class Function, std::size_t Inputs = 1>
struct function_object {
  /// For transform on the GPU. The slow path's registers would otherwise limit the quick one's
  /// loads.
  static constexpr unsigned threads_on_multiprocessor = 1024;

  template <class T, class... Others>
    requires(1 + sizeof...(Others) == Inputs)
  [[nodiscard]] RECKON_HOST_DEVICE T operator()(T x, Others... others) const {
    if constexpr (!require_arguments<T, Others...>()) {
      return x;
    } else {
      const auto own = [=] { return elementary::evaluated<Function>(x, others...); };
      return RECKON_DETAIL_DEVICE_ELSE_HOST(own(), with_default_environment(own));
    }
  }

  /// For transform on the CPU.
  template <floating T, std::same_as<T>... Elements>
  static void on_arrays(T* out, std::size_t count, const Elements*... x) {
    elementary::on_arrays<Function>(out, count, x...);
  }
};

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
