// A product of complex matrices, as one of real matrices with twice the inner size. Each element
// a + bi of one factor becomes {a, b}, which may need no copy. The other factor is *turned*: each
// c + di becomes {c, -d} for the output's real part, and {d, c} for its imaginary part. So each
// part of an output is one exact sum.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/dispatch/transform_views.hpp>
#include <reckon/product/axes.hpp>
#include <reckon/product/tuning.hpp>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Returns the parts of z, or those of i z.
template <real T>
struct parts_of_complex {
  template <complex_number Z>
  RECKON_HOST_DEVICE record<T, 2> operator()(const Z& z, std::size_t times_i) const {
    const auto parts = detail::components_of(z);
    const T real_part = converted<T>(parts.fields[0]);
    const T imaginary_part = converted<T>(parts.fields[1]);
    return times_i == 0 ? record<T, 2>{{real_part, imaginary_part}}
                        : record<T, 2>{{negated(imaginary_part), real_part}};
  }
};

/// Returns the shape with one more axis before its last `after`.
inline tensor_shape with_axis(call_name call, tensor_shape shape, unsigned after,
                              std::size_t extent, std::ptrdiff_t stride = 0) {
  if (shape.rank == most_axes) {
    fail<size_error>(call, "a complex product has at most ", most_axes - 1, " axes");
  }
  for (unsigned k = shape.rank; k > shape.rank - after; --k) {
    shape.extents[k] = shape.extents[k - 1];
    shape.strides[k] = shape.strides[k - 1];
  }
  shape.extents[shape.rank - after] = extent;
  shape.strides[shape.rank - after] = stride;
  ++shape.rank;
  shape.first_is_fastest = false;
  return shape;
}

inline tensor_shape with_last_axes_swapped(tensor_shape shape) {
  std::swap(shape.extents[shape.rank - 2], shape.extents[shape.rank - 1]);
  std::swap(shape.strides[shape.rank - 2], shape.strides[shape.rank - 1]);
  return shape;
}

/// Returns a shape of complex numbers in units of their parts. It has a new axis before its last
/// two, whose extent is 2 to reach both parts, or 1.
inline tensor_shape in_parts(call_name call, tensor_shape shape, std::size_t parts) {
  shape.offset *= 2;
  for (std::ptrdiff_t& stride : shape.strides) {
    stride *= 2;
  }
  return with_axis(call, shape, 2, parts, parts == 2 ? 1 : 0);
}

/// Real numbers in temporary memory, with the last axis fastest. A matrix that a batch repeats is
/// held once.
template <real T, class Backend>
struct real_copy {
  temporary_array<record<T, 2>, Backend> parts;
  tensor_shape shape;

  real_copy() = default;

  /// Copies a view of complex numbers. Each leaf's shape first goes through reshape(), which may
  /// add an axis of extent 2 that is number `turning` from the end. Along it, z is followed by i z.
  template <class View, class Reshape>
  real_copy(call_name call, const place<Backend>& where, const View& input, const Reshape& reshape,
            int turning = -1) {
    const tensor_shape whole = reshape(input.first().shape);
    tensor_shape held = whole;
    for (unsigned k = 0; k + (turning < 0 ? 2 : 3) < whole.rank; ++k) {
      const bool repeats =
          std::apply([k](const auto&... leaves) { return ((leaves.shape.strides[k] == 0) && ...); },
                     input.leaves);
      held.extents[k] = repeats ? smaller(whole.extents[k], 1) : whole.extents[k];
    }
    const auto reshaped = detail::with_leaves(input, [&reshape, &held](auto leaf) {
      leaf.shape = reshape(leaf.shape);
      leaf.shape.first_is_fastest = false;
      std::memcpy(&leaf.shape.extents[0], &held.extents[0], sizeof held.extents);
      return leaf;
    });
    shape = reshaped.first().shape.packed();
    tensor_shape turns{shape.rank};
    for (unsigned k = 0; k < shape.rank; ++k) {
      turns.extents[k] = shape.extents[k];
      turns.strides[k] = static_cast<int>(shape.rank - 1 - k) == turning ? 1 : 0;
    }
    const auto counter = detail::make_view<typename View::home>(
        element_formula<std::size_t>{},
        std::tuple(tensor_leaf<whole_leaf<index_source, Backend>>{{{{0, 1}, 2}, {}}, turns}));
    parts = {call, shape.size(), where};
    detail::transform_views(
        call, operand<record<T, 2>, typename View::home>{parts.data(), shape.size(), where},
        parts_of_complex<T>{}, reshaped, counter);
    std::memcpy(&shape.extents[0], &whole.extents[0], sizeof whole.extents);
  }

  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(parts.data()); }
};

/// A complex factor as real numbers. Its last axes are the output's part, the line and the inner
/// axis.
template <real T, class Backend>
struct real_factor {
  real_copy<T, Backend> copy;
  const T* data = nullptr;
  tensor_shape shape;

  /// as_lines() must give each leaf's shape a line and the inner axis as its last two.
  template <class View, class AsLines>
  real_factor(call_name call, const place<Backend>& where, const View& input,
              const AsLines& as_lines, bool is_turned) {
    if (is_turned) {
      const auto with_turns = [&](const tensor_shape& own) {
        return with_axis(call, with_last_axes_swapped(as_lines(own)), 1, 2);
      };
      copy = {call, where, input, with_turns, 1};
      data = copy.data();
      shape = copy.shape; // its last axes are inner, turning and line
      const unsigned line = --shape.rank;
      shape.extents[line - 2] *= 2;
      shape.strides[line - 2] = shape.strides[line - 1];
      shape.extents[line - 1] = shape.extents[line];
      shape.strides[line - 1] = shape.strides[line];
      shape = in_parts(call, with_last_axes_swapped(shape), 2);
      return;
    }
    shape = as_lines(input.first().shape);
    if constexpr (std::same_as<decltype(input.formula),
                               element_formula<typename View::value_type>> &&
                  requires { input.first().array.source.data; }) {
      if (shape.strides[shape.rank - 1] == 1) {
        data = reinterpret_cast<const T*>(input.first().array.source.data);
      }
    }
    if (data == nullptr) {
      copy = {call, where, input, as_lines};
      data = copy.data();
      shape = copy.shape;
    }
    shape = in_parts(call, shape, 1);
    shape.extents[shape.rank - 1] *= 2;
    shape.strides[shape.rank - 1] = 1;
  }
};

template <class Backend, real T>
auto view_of_parts(const T* data, const tensor_shape& shape) {
  return detail::make_view<Backend>(
      element_formula<T>{},
      std::tuple(tensor_leaf<whole_leaf<array_source<T>, Backend>>{{{{data}, 0}, {}}, shape}));
}

/// Calls multiply(a, b, c, has_addend, out) with real views. The result's parts are the last axis
/// of the batch, so that the output can have any strides.
template <class Backend, class Left, class Right, class Addend, class Out, class Multiply>
void multiply_as_real(call_name call, const place<Backend>& where, const product_extents& extents,
                      const Left& a, const Right& b, const Addend& c, bool has_addend,
                      const Out& out, const Multiply& multiply) {
  using element = Left::value_type::value_type;
  using result = Out::value_type::value_type;
  // Vectors become matrices, so that the parts' axis can go before the last two.
  const auto as_result = [&](tensor_shape shape) {
    shape.rank = extents.result.rank != 0 ? shape.rank : 0;
    while (shape.rank < extents.result.rank - extents.batch_rank) {
      shape = with_axis(call, shape, shape.rank, 1);
    }
    shape = extents.has_columns ? shape : with_axis(call, shape, 0, 1);
    return extents.has_rows ? shape : with_axis(call, shape, 1, 1);
  };
  const tensor_shape out_shape = in_parts(call, as_result(out.first().shape), 2);

  // Turning doubles a factor. If their sizes are alike, it is the one whose lines' outputs are
  // neighbours, since the parts' axis then merges with its lines.
  const std::size_t left_size = a.first().shape.size();
  const std::size_t right_size = b.first().shape.size();
  const bool turns_left = out_shape.strides[out_shape.rank - 2] == 2
                              ? left_size / tuning::sizes_alike < right_size
                              : left_size < right_size / tuning::sizes_alike;
  const real_factor<element, Backend> left(
      call, where, a,
      [&](const tensor_shape& shape) {
        return extents.has_rows ? shape : with_axis(call, shape, 1, 1);
      },
      turns_left);
  const real_factor<element, Backend> right(
      call, where, b,
      [&](const tensor_shape& shape) {
        return with_last_axes_swapped(extents.has_columns ? shape : with_axis(call, shape, 0, 1));
      },
      !turns_left);
  const real_copy<result, Backend> addend(call, where, c, [&](const tensor_shape& shape) {
    return has_addend ? as_result(shape) : tensor_shape{2, false, 0, {0, 0}};
  });
  multiply(detail::view_of_parts<Backend>(left.data, left.shape),
           detail::view_of_parts<Backend>(right.data, with_last_axes_swapped(right.shape)),
           detail::view_of_parts<Backend>(addend.data(),
                                          in_parts(call, addend.shape, has_addend ? 2 : 1)),
           has_addend,
           detail::view_of_parts<Backend>(
               reinterpret_cast<const result*>(out.first().array.source.data), out_shape));
}

} // namespace reckon::detail
#pragma GCC visibility pop
