// Converts a view to the series that scans and windows read.
#pragma once

#include <reckon/base/message.hpp>
#include <reckon/base/tuple.hpp>
#include <reckon/input/series.hpp>
#include <reckon/view/leaves.hpp>
#include <reckon/view/view.hpp>

#include <cstddef>
#include <stdexcept>
#include <tuple>
#include <type_traits>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// The kinds of input whose lines have an order, and a position in an array of their own size.
constexpr bool is_series(input_kind kind) {
  return kind == input_kind::whole || kind == input_kind::matrix_lines ||
         kind == input_kind::segments;
}

template <class Input>
consteval bool require_series() {
  if constexpr (!require_inputs<Input>()) {
    return false;
  } else {
    constexpr input_kind kind = view_type<Input>::kind;
    static_assert(kind != input_kind::matrix,
                  "reckon: say which way to go through a matrix, with rows(m) or columns(m)");
    static_assert(kind == input_kind::matrix || is_series(kind),
                  "reckon: running sums and windows take an array, rows, columns or segments, or "
                  "a map or filter of one; not a batch, windows or by_key");
    return is_series(kind);
  }
}

template <class Source, class Backend>
series_shape shape_of(const whole_leaf<Source, Backend>& leaf) {
  return {1, leaf.size, leaf.size};
}

template <class Whole, arrangement Arrangement>
series_shape shape_of(const matrix_lines_leaf<Whole, Arrangement>& leaf) {
  if (Arrangement == arrangement::interleaved && leaf.line_count > 1 && leaf.length > 1) {
    return {leaf.line_count, leaf.length, leaf.length};
  }
  return {1, leaf.line_count * leaf.length, leaf.length};
}

template <class Whole, class Offsets>
series_shape shape_of(const segments_leaf<Whole, Offsets>& leaf) {
  using offset = Offsets::source_type::value_type;
  return {1,
          leaf.array.size,
          leaf.array.size,
          {leaf.offsets.source.data, leaf.count(), sizeof(offset), std::is_signed_v<offset>}};
}

template <class Source, class Backend>
series_leaf<Source> steps_of(const whole_leaf<Source, Backend>& leaf) {
  return {leaf.source, leaf.size, 1};
}

template <class Whole, arrangement Arrangement>
series_leaf<typename Whole::source_type>
steps_of(const matrix_lines_leaf<Whole, Arrangement>& leaf) {
  constexpr bool is_consecutive = Arrangement == arrangement::consecutive;
  return {leaf.array.source, is_consecutive ? leaf.leading : 1, is_consecutive ? 1 : leaf.leading};
}

template <class Whole, class Offsets>
auto steps_of(const segments_leaf<Whole, Offsets>& leaf) {
  return detail::steps_of(leaf.array);
}

/// Returns the shape of a view. Throws std::invalid_argument unless its segments, if it has any,
/// are at the same positions in every leaf.
template <class View>
series_shape checked_shape_of(call_name call, const View& input) {
  const series_shape shape = detail::shape_of(input.first());
  const auto check = [&](const series_shape& other) {
    if (other.offsets.data != shape.offsets.data || other.positions != shape.positions) {
      fail<std::invalid_argument>(call, "each result is at its element's position, so segments "
                                        "side by side must have one size, and share their offsets");
    }
  };
  if constexpr (View::kind == input_kind::segments) {
    std::apply([&](const auto&... leaves) { (check(detail::shape_of(leaves)), ...); },
               input.leaves);
  }
  return shape;
}

/// `formula` replaces the view's own.
template <class Formula, class View>
auto series_of(const Formula& formula, const View& input, const series_shape& shape) {
  const auto make = [&]<class... Sources>(const series_leaf<Sources>&... leaves) {
    const bool is_even = shape.line_length == shape.positions ||
                         ((leaves.line_step == shape.line_length * leaves.element_step) && ...);
    return series<Formula, Sources...>{formula, detail::tuple_of(leaves...),
                                       is_even ? 0 : shape.line_length};
  };
  return std::apply([&](const auto&... leaves) { return make(detail::steps_of(leaves)...); },
                    input.leaves);
}

/// How far a window reaches from its own position.
struct window_reach {
  std::size_t before;
  std::size_t after;
  bool is_cut_short; ///< at the ends of a line; if not, such a window has no result

  friend bool operator==(const window_reach&, const window_reach&) = default;
};

/// The windows along each line of another leaf.
template <class Lines>
struct windows_leaf {
  static constexpr input_kind kind = input_kind::windows;
  static constexpr input_kind lines_kind = Lines::kind;

  Lines lines;
  window_reach reach;

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    lines.for_each_array(visit);
  }

  template <class Other>
  void check_like(call_name call, const Other& other) const {
    static_assert(lines_kind == Other::lines_kind,
                  "reckon: the windows must be of one shape: all of whole arrays, all of rows or "
                  "columns, or all of segments");
    if constexpr (lines_kind == Other::lines_kind) {
      lines.check_like(call, other.lines);
    }
    if (reach != other.reach) {
      fail<size_error>(call, "the inputs have different windows; give them the same call of "
                             "windows or windows_around");
    }
  }
};

} // namespace reckon::detail
#pragma GCC visibility pop
