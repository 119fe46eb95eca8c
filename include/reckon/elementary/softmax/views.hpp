// Views that put each line's own value beside each of its elements.
#pragma once

#include <reckon/dispatch/request.hpp>
#include <reckon/input/table.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

/// Makes terms of another formula's values, with -inf for those that a filter leaves out.
template <class Formula>
struct logits_formula {
  using value_type = term_type<typename Formula::value_type>;
  static constexpr std::size_t leaves = Formula::leaves;
  static constexpr bool filters = false;

  Formula formula;

  RECKON_DETAIL_ANY_SPACE
  template <std::size_t First, class Sink, class Elements>
  RECKON_HOST_DEVICE void emit(const Sink& sink, const Elements& elements) const {
    maybe<typename Formula::value_type> got{};
    formula.template emit<First>(maybe_sink<typename Formula::value_type>{&got}, elements);
    sink(got.kept ? detail::as_term(got.value)
                  : from_bits<value_type>(ieee<value_type>::infinity | ieee<value_type>::sign_bit));
  }
};

/// Reads, at each position of an array, the value of the segment that it lies in. If there is none,
/// it reads no_value.
template <class T, class Offset>
struct segment_source {
  using value_type = T;
  const T* values;
  const Offset* offsets;
  std::size_t count;
  std::size_t first;

  RECKON_HOST_DEVICE T operator[](std::size_t i) const {
    std::size_t low = 0; // in the end, how many offsets are at most the position
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t high = count + 1; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (static_cast<std::size_t>(+offsets[middle]) <= first + i) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1 < count ? values[low - 1] : no_value<T>;
  }

  [[nodiscard]] RECKON_HOST_DEVICE segment_source from(std::size_t i) const {
    return {values, offsets, count, first + i};
  }
};

// Each beside() returns a leaf with the shape of its first argument. `values` has one for each
// line.

template <class Whole, class T, class Backend>
auto beside(const axes_leaf<Whole>& like, const T* values, const place<Backend>& where) {
  tensor_shape shape = like.shape;
  for (unsigned k = 0; k < shape.rank; ++k) {
    shape.extents[k] = has_axis(like.reduced, k) ? smaller(shape.extents[k], 1) : shape.extents[k];
  }
  shape = shape.packed();
  std::memcpy(&shape.extents[0], &like.shape.extents[0], sizeof shape.extents);
  return axes_leaf<whole_leaf<array_source<T>, Backend>>{
      {{{{values}, like.count()}, {{}, where}}, shape}, like.reduced};
}

template <class Whole, class T, class Backend>
tensor_leaf<whole_leaf<array_source<T>, Backend>>
beside(const tensor_leaf<Whole>& like, const T* values, const place<Backend>& where) {
  return elementary::beside(axes_leaf<Whole>{like, every_axis}, values, where);
}

template <class Whole, class Offsets, class T, class Backend>
auto beside(const segments_leaf<Whole, Offsets>& like, const T* values,
            const place<Backend>& where) {
  using source = segment_source<T, typename Offsets::source_type::value_type>;
  return segments_leaf<whole_leaf<source, Backend>, Offsets>{
      {{{values, like.offsets.source.data, like.count(), 0}, like.array.size}, {{}, where}},
      like.offsets};
}

template <class View, class T, class Backend>
auto view_beside(const View& input, const T* values, const place<Backend>& where) {
  return detail::make_view<typename View::home>(
      element_formula<T>{}, std::tuple(elementary::beside(input.first(), values, where)));
}

template <class Leaf, class Like>
auto leaf_without_lines(const Leaf& leaf, [[maybe_unused]] const Like& like) {
  if constexpr (Leaf::kind == input_kind::axes) {
    return tensor_leaf<decltype(leaf.array)>{leaf.array, leaf.shape_beside(like.reduced)};
  } else if constexpr (Leaf::kind == input_kind::segments) {
    return leaf.array;
  } else {
    return leaf;
  }
}

/// Returns a view of the same elements with no lines, as transform takes it. Its axes are in the
/// order of the leaf `like`.
template <class View, class Like>
auto without_lines(const View& input, const Like& like) {
  return detail::with_leaves(
      input, [&like](const auto& leaf) { return elementary::leaf_without_lines(leaf, like); });
}

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
