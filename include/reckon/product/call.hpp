// Checks the arguments of a matrix product, and passes it to a back end.
#pragma once

#include <reckon/dispatch/kernels.hpp>
#include <reckon/dispatch/reducible.hpp>
#include <reckon/dispatch/request.hpp>
#include <reckon/product/axes.hpp>
#include <reckon/product/complex.hpp>
#include <reckon/product/cpu/products.hpp>

#if defined(__CUDACC__) && !defined(RECKON_CPU_ONLY)
#include <reckon/product/gpu/products.cuh>
#endif

#include <array>
#include <tuple>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

template <class Input>
consteval bool require_matrices() {
  if constexpr (!require_inputs<Input>()) {
    return false;
  } else {
    using input = view_type<Input>;
    constexpr bool right = has_one_result(input::kind) && !input::filters && !is_indirect<input>;
    static_assert(right, "reckon: matmul takes arrays, matrices and tensors, or maps of them; not "
                         "rows, columns, axes, a filter, a gather or a concat");
    return right;
  }
}

template <class Out>
consteval bool require_product_output() {
  if constexpr (array<Out>) {
    return require_writable<Out>();
  } else {
    static_assert(is_writable_view<std::remove_cvref_t<Out>> || already_refused<Out>,
                  "reckon: matmul's output is an array that is not const, or row_major, "
                  "column_major or strided of one, with no into() or map around it");
    return is_writable_view<std::remove_cvref_t<Out>>;
  }
}

template <class Wide, class T>
concept product_holds = std::same_as<Wide, T> || as_wide_as<Wide, T> ||
                        (complex_number<Wide> && complex_number<T> && sizeof(Wide) >= sizeof(T));

/// With no addend, `Addend` is the output's type.
template <class Left, class Right, class Addend, class Out>
consteval bool require_product() {
  if constexpr (!require_matrices<Left>()) {
    return false;
  } else if constexpr (!require_matrices<Right>()) {
    return false;
  } else if constexpr (!require_product_output<Out>()) {
    return false;
  } else if constexpr (!require_matrices<Addend>()) {
    return false;
  } else if constexpr (!require_same_home<input_home<Out>, input_home<Left, Out>,
                                          input_home<Right, Out>, input_home<Addend, Out>>()) {
    return false;
  } else if constexpr (!require_same_type<input_value<Left>, input_value<Right>>()) {
    return false;
  } else {
    using element = input_value<Left>;
    constexpr bool is_number = floating<element> || complex_number<element>;
    static_assert(is_number, "reckon: matmul is for floating-point and complex numbers; use "
                             "reckon::map to make doubles, which are exact only up to 2^53");
    constexpr bool fits = product_holds<input_value<Out>, element> &&
                          product_holds<input_value<Out>, input_value<Addend>>;
    static_assert(fits || !is_number,
                  "reckon: matmul's output has the type of its factors and addend, or is a float "
                  "or double that is wider; use reckon::convert(from, to) to change precision");
    return is_number && fits && require_kernels<backend_at<input_home<Out>>>();
  }
}

/// Returns a view of tensors as a factor, whose arrays start at number `first` among `axes`.
template <class View>
auto factor_of(const View& input, const product_axes& axes, std::size_t first, std::size_t slab) {
  return std::apply(
      [&](const auto&... leaves) {
        return factor<decltype(input.formula), decltype(leaves.array.source)...>{
            input.formula, detail::tuple_of(leaves.array.source...),
            axes.steps<sizeof...(leaves)>(first, slab)};
      },
      input.leaves);
}

template <class View>
auto steps_of(const View& input, const product_extents& extents, operand_role role) {
  return std::apply(
      [&](const auto&... leaves) {
        return std::tuple(array_steps(extents, role, leaves.shape)...);
      },
      input.leaves);
}

/// Runs a product of real numbers. Each argument is a view of tensors, and has been checked.
template <class Backend, class Left, class Right, class Addend, class Out>
void multiply_tensors(call_name call, const place<Backend>& where, const product_settings& settings,
                      const Left& a, const Right& b, const Addend& c, bool has_addend,
                      const Out& out) {
  using result = Out::value_type;
  const product_extents extents(call, a.first().shape, b.first().shape);
  auto arrays = std::apply([](const auto&... each) { return std::array{each...}; },
                           std::tuple_cat(detail::steps_of(a, extents, operand_role::left),
                                          detail::steps_of(b, extents, operand_role::right),
                                          detail::steps_of(c, extents, operand_role::result),
                                          detail::steps_of(out, extents, operand_role::result)));
  const product_axes axes(extents, arrays);
  const auto slab_at = [&](std::size_t slab) {
    constexpr std::size_t in_left = decltype(a.formula)::leaves;
    const auto left = detail::factor_of(a, axes, 0, slab);
    const auto right = detail::factor_of(b, axes, in_left, slab);
    const auto addend = detail::factor_of(c, axes, in_left + decltype(b.formula)::leaves, slab);
    return matrix_product<result, std::remove_const_t<decltype(left)>,
                          std::remove_const_t<decltype(right)>,
                          std::remove_const_t<decltype(addend)>>{
        axes.shape(),
        left,
        right,
        addend,
        has_addend,
        const_cast<result*>(out.first().array.source.data),
        axes.steps<1>(arrays.size() - 1, slab)};
  };
  const auto run = [&](const auto& oriented) {
    const auto first = oriented(slab_at(0));
    // The worker takes all its memory when it is made, so running out changes nothing.
    const typename products<Backend>::template worker<std::remove_const_t<decltype(first)>> worker(
        call, where, first, settings);
    for (std::size_t slab = 0; slab < axes.slabs(); ++slab) {
      worker.run(slab == 0 ? first : oriented(slab_at(slab)));
    }
  };
  // A back end wants a thin factor on the right, and otherwise the outputs of a row side by side.
  const product_shape shape = axes.shape();
  if (smaller(shape.rows, shape.columns) <= tuning::thin_lines
          ? shape.rows < shape.columns
          : !axes.steps<1>(arrays.size() - 1, 0).runs_along_lines()) {
    run([](const auto& product) { return product.transposed(); });
  } else {
    run([](const auto& product) { return product; });
  }
}

/// Throws if an input reaches among the output's elements. An addend may be the output itself.
template <class View, class T, class Backend>
void check_apart_from(call_name call, const View& input,
                      const tensor_leaf<whole_leaf<array_source<T>, Backend>>& out,
                      const product_extents* as_addend = nullptr) {
  const T* const written = out.array.source.data;
  const auto check = [&](const auto& leaf) {
    if constexpr (requires { leaf.array.source.data; }) {
      const auto* const read = leaf.array.source.data;
      if constexpr (std::same_as<decltype(leaf.array.source), array_source<T>>) {
        if (as_addend != nullptr && read + leaf.shape.offset == written + out.shape.offset &&
            array_steps(*as_addend, operand_role::result, leaf.shape).steps ==
                array_steps(*as_addend, operand_role::result, out.shape).steps) {
          return;
        }
      }
      check_apart(call, detail::addresses_reached(read, leaf.shape),
                  detail::addresses_reached(written, out.shape));
    }
  };
  std::apply([&](const auto&... leaves) { (check(leaves), ...); }, input.leaves);
}

/// Sets out = a b, plus c if `has_addend`. The arguments have passed require_product().
template <class Left, class Right, class Addend, class Out>
void run_product(call_name call, Left& left, Right& right, Addend& addend, bool has_addend,
                 Out& output, const product_settings& settings = {}) {
  const auto a = detail::as_tensors(detail::view_of(left));
  const auto b = detail::as_tensors(detail::view_of(right));
  const auto c = detail::as_tensors(detail::view_of(addend));
  const auto out = detail::as_tensors(detail::view_of(output));
  const auto& written = out.first();
  const product_extents extents(call, a.first().shape, b.first().shape);
  extents.check_output(call, written.shape);
  extents.check_addend(call, has_addend ? c.first().shape : extents.result);
  if (written.shape.size() == 0) {
    return;
  }
  check_distinct_outputs(call, written.shape);
  detail::check_apart_from(call, a, written);
  detail::check_apart_from(call, b, written);
  detail::check_apart_from(call, c, written, &extents);

  const auto& memory = written.array.memory;
  if (memory.copies != nullptr) {
    memory.await_copies(call, memory.copies, memory.addresses, true);
  }
  const auto all = detail::make_view<typename decltype(out)::home>(
      out.formula, std::tuple_cat(a.leaves, b.leaves, c.leaves));
  auto streams = detail::begin_call_for_device(call, all, memory.where);
  const auto multiply = [&](const auto&... parts) {
    detail::multiply_tensors(call, memory.where, settings, parts...);
  };
  if constexpr (complex_number<input_value<Out>>) {
    detail::multiply_as_real(call, memory.where, extents, a, b, c, has_addend, out, multiply);
  } else {
    multiply(a, b, c, has_addend, out);
  }
  streams.finish();
}

} // namespace reckon::detail
#pragma GCC visibility pop
