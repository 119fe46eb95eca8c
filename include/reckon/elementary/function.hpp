// The type of the objects in reckon::math.
#pragma once

#include <reckon/base/environment.hpp>
#include <reckon/elementary/cpu/arrays.hpp>
#include <reckon/elementary/tuning.hpp>
#include <reckon/gpu/kernels/packs.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

/// Gives each result that the quick estimate decides, and a NaN for the others. Returns whether it
/// decides all. A GPU thread takes them with no branch, so that it overlaps their steps.
template <class Function, floating T, std::size_t Count, std::same_as<T>... Inputs>
RECKON_HOST_DEVICE bool decides_each(T (&out)[Count], const Inputs (&... x)[Count]) {
  bool are_decided = true;
  RECKON_DETAIL_UNROLL
  for (std::size_t i = 0; i < Count; ++i) {
    const auto [inner, outer] =
        elementary::quick_bounds<Function, T>(doubles<1>(as_double(x[i]))...);
    out[i] = converted<T>(outer.at[0]);
    const bool is_known = elementary::is_decided(converted<T>(inner.at[0]), out[i]);
    out[i] = is_known ? out[i] : canonical_nan<T>();
    are_decided &= is_known;
  }
  return are_decided;
}

/// Stores what decides_each() gave, with the result in place of each NaN. The slow path needs
/// nearly all of a thread's registers. A caller that did anything after it would spill its own,
/// on the quick path too.
template <class Function, floating T, std::size_t Count, std::same_as<T>... Inputs>
[[gnu::noinline]] RECKON_HOST_DEVICE void store_carefully(T* out, pack<T, Count> known,
                                                          pack<Inputs, Count>... x) {
  RECKON_DETAIL_NO_UNROLL
  for (std::size_t i = 0; i < Count; ++i) {
    out[i] = is_nan(known.values[i]) ? elementary::carefully<Function, T>(as_double(x.values[i])...)
                                     : known.values[i];
  }
}

/// Evaluates a function at several points. The output is not an input. On the host, the caller
/// must have set the default environment.
template <class Function, floating T, std::size_t Count, std::same_as<T>... Inputs>
RECKON_HOST_DEVICE void evaluate_each(T (&out)[Count], const Inputs (&... x)[Count]) {
#ifdef __CUDA_ARCH__
  if (!elementary::decides_each<Function>(out, x...)) [[unlikely]] {
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      if (is_nan(out[i])) {
        out[i] = elementary::carefully<Function, T>(as_double(x[i])...);
      }
    }
  }
#else
  if constexpr (Count == 1) {
    out[0] = elementary::on_host<Function, T>(x[0]...);
  } else {
    elementary::on_arrays<Function, T>(&out[0], Count, &x[0]...);
  }
#endif
}

template <class Function, floating T, std::same_as<T>... Others>
RECKON_HOST_DEVICE T evaluated(T x, Others... others) {
  T out[1];
  elementary::evaluate_each<Function, T, 1, T, Others...>(out, {x}, {others}...);
  return out[0];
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
  static constexpr unsigned threads_on_multiprocessor = tuning::function_threads;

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

  /// For transform on the GPU.
  template <floating T, std::size_t Count, std::same_as<T>... Elements>
  RECKON_HOST_DEVICE static void on_packs(T* out, const pack<Elements, Count>&... x) {
    pack<T, Count> known;
    if (elementary::decides_each<Function>(known.values, x.values...)) [[likely]] {
      detail::store(out, known);
    } else {
      elementary::store_carefully<Function>(out, known, x...);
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
