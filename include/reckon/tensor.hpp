// Tensors: views with up to 32 axes and any strides. No view copies its input.
//
// A tensor alone gives one result, and axes(t, {...}) gives one for each position along the other
// axes. Results, and the positions that argmin and argmax count, run with the last axis fastest, or
// the first for column_major. Inputs that are read together pair by coordinates, and their results
// follow the first. A tensor with two axes serves as a matrix, and a matrix as such a tensor. So if
// one is reduced along axis 0 and another along axis 1, column k pairs with row k.
//
// A shape, its strides and a set of axes are each a braced list or a range of integers. A shape
// throws size_error if it has more than 32 axes or a negative extent, or if the extents other than
// 0 multiply to 2^63 or more. A tensor has the member shape(), which returns a std::vector.
#pragma once

#include <reckon/base/prologue.hpp>

#include <reckon/matrix.hpp>

namespace reckon {

namespace detail {

/// Gives an array the shape that shape_for(its size) returns.
template <class Input, class ShapeFor>
auto tensor_of(Input&& input, const ShapeFor& shape_for) {
  if constexpr (require_shapeless<Input>()) {
    const auto whole = detail::view_of(input);
    return detail::writable_as<Input>(detail::with_shape(whole, shape_for(whole.first().size)));
  } else {
    return refused{};
  }
}

template <class Input>
consteval bool require_tensor() {
  if constexpr (!require_viewable<Input>()) {
    return false;
  } else {
    static_assert(has_one_result(view_type<Input>::kind),
                  "reckon: axes and broadcast take an array, a matrix or a tensor, or a map or "
                  "filter of one; not an input that is divided into results already");
    return has_one_result(view_type<Input>::kind);
  }
}

/// The layout mapping of a std::mdspan or a cuda::std::mdspan.
template <class Mapping>
concept strided_mapping = requires(const Mapping& mapping) {
  mapping.extents().extent(0);
  { mapping.is_strided() } -> std::same_as<bool>;
};

template <strided_mapping Mapping, std::size_t... Axes>
tensor_shape shape_of_mapping(std::size_t size, const Mapping& mapping,
                              std::index_sequence<Axes...> /*all*/) {
  if (!mapping.is_strided()) {
    fail<std::invalid_argument>("strided", "the mdspan's layout does not have strides");
  }
  const bool is_empty = ((mapping.extents().extent(Axes) == 0) || ...);
  // The last argument is mapping(0, 0, ...): the offset of the first element.
  return strided_shape("strided", size, {count(mapping.extents().extent(Axes))...},
                       {count(mapping.stride(Axes))...}, is_empty ? 0 : mapping((0 * Axes)...));
}

} // namespace detail

/// Returns a tensor whose last axis is contiguous, as in C and NumPy. The input is an array, or a
/// map or filter of one. Throws size_error unless it has exactly as many elements as the shape.
template <class Input>
[[nodiscard]] auto row_major(Input&& input, const detail::integer_list& shape) {
  return detail::tensor_of(std::forward<Input>(input), [&shape](std::size_t size) {
    return detail::packed_shape("row_major", size, shape, false);
  });
}

/// Like row_major, but the first axis is contiguous, as in MATLAB and Fortran.
template <class Input>
[[nodiscard]] auto column_major(Input&& input, const detail::integer_list& shape) {
  return detail::tensor_of(std::forward<Input>(input), [&shape](std::size_t size) {
    return detail::packed_shape("column_major", size, shape, true);
  });
}

} // namespace reckon

namespace reckon::detail::functions {

/// Returns a tensor whose element (i, j, ...) is input[offset + i * strides[0] + j * strides[1] +
/// ...]. Strides count elements, and may be zero or negative. Throws size_error if an element would
/// lie outside the input. The stride of an axis of extent 1 is not looked at.
template <class Input>
[[nodiscard]] auto strided(Input&& input, const integer_list& shape, const integer_list& strides,
                           detail::count offset = 0) {
  return detail::tensor_of(std::forward<Input>(input), [&](std::size_t size) {
    return strided_shape("strided", size, shape, strides, offset);
  });
}

/// This overload takes the shape and strides from an mdspan's mapping().
template <class Input, strided_mapping Mapping>
[[nodiscard]] auto strided(Input&& input, const Mapping& mapping) {
  return detail::tensor_of(std::forward<Input>(input), [&mapping](std::size_t size) {
    return detail::shape_of_mapping(size, mapping,
                                    std::make_index_sequence<Mapping::extents_type::rank()>{});
  });
}

/// Returns a view that reduces the listed axes of a tensor. An array counts as a tensor with one
/// axis. A negative axis counts back from the last, and an empty list reduces nothing. Throws
/// size_error for an axis that the tensor lacks, and std::invalid_argument for a repeated one.
template <class Input>
[[nodiscard]] auto axes(Input&& tensor, const integer_list& reduced) {
  if constexpr (require_tensor<Input>()) {
    const auto all = detail::as_tensors(detail::view_of(tensor));
    return detail::with_axes(all, checked_axes("axes", all.first().shape, reduced));
  } else {
    return refused{};
  }
}

/// This overload reduces one axis.
template <class Input, integer Axis>
[[nodiscard]] auto axes(Input&& tensor, Axis reduced) {
  return functions::axes(std::forward<Input>(tensor), {reduced});
}

template <class Input, integer... Axes>
  requires(sizeof...(Axes) > 1)
[[nodiscard]] auto axes(Input&& /*tensor*/, Axes... /*reduced*/) {
  static_assert(never<Input>, "reckon: several axes go in braces, as in axes(t, {1, 2})");
  return refused{};
}

/// Returns a tensor that repeats an array or a tensor to fill `shape`, by NumPy's rules. The last
/// axes line up, and each of the input's extents must be the shape's or 1, else size_error.
template <class Input>
[[nodiscard]] auto broadcast(Input&& tensor, const integer_list& shape) {
  if constexpr (require_tensor<Input>()) {
    return detail::with_leaves(detail::view_of(tensor), [&shape](const auto& leaf) {
      auto wider = detail::as_tensor(leaf);
      wider.shape = broadcast_shape("broadcast", wider.shape, shape);
      return wider;
    });
  } else {
    return refused{};
  }
}

} // namespace reckon::detail::functions

#include <reckon/base/epilogue.hpp>
