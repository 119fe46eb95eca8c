// A matrix product as the back ends see it: two factors, an addend and an output, with any strides.
//
// A *line* of a factor is a row of the left one or a column of the right one. Each output is the
// dot product of two lines, plus its addend.
#pragma once

#include <reckon/exact/rounded.hpp>
#include <reckon/input/axes.hpp>
#include <reckon/input/source.hpp>
#include <reckon/input/table.hpp>
#include <reckon/reduction/parts.hpp>

namespace reckon::detail {

/// Divides indices by a count, which may be 1.
struct divisor : axis {
  static divisor of(std::size_t count) { return {count > 1 ? axis::of(count, 0) : axis{1, 0, 0}}; }

  [[nodiscard]] RECKON_HOST_DEVICE split_index split(std::size_t index) const {
    return extent == 1 ? split_index{0, index} : axis::split(index);
  }
};

/// A back end takes this many axes of a batch at once. The host loops over any more.
inline constexpr unsigned batch_axes = 3;

/// Which matrix of a batch is meant.
struct matrix_index {
  std::size_t along[batch_axes];
};

struct output_index {
  matrix_index matrix;
  std::size_t row;
  std::size_t column;
};

struct product_shape {
  std::size_t matrices;
  std::size_t rows;
  std::size_t columns;
  std::size_t inner;
  divisor batch[batch_axes - 1]; ///< the extents of all but the slowest axis

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t outputs() const { return matrices * rows * columns; }

  [[nodiscard]] RECKON_HOST_DEVICE matrix_index matrix(std::size_t number) const {
    const split_index first = batch[0].split(number);
    const split_index second = batch[1].split(first.rest);
    return {{first.along, second.along, second.rest}};
  }

  /// Outputs are numbered with the column fastest.
  [[nodiscard]] RECKON_HOST_DEVICE output_index output(std::size_t number) const {
    return {matrix(number / columns / rows), number / columns % rows, number % columns};
  }
};

/// An offset in each of the arrays that a map reads. A negative one has wrapped around.
template <std::size_t Arrays>
struct offsets {
  std::size_t in[Arrays];

  RECKON_HOST_DEVICE offsets operator+(offsets other) const {
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < Arrays; ++i) {
      other.in[i] += in[i];
    }
    return other;
  }

  RECKON_HOST_DEVICE offsets operator*(std::size_t times) const {
    offsets all = *this;
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < Arrays; ++i) {
      all.in[i] *= times;
    }
    return all;
  }
};

/// Where the elements of a batch of matrices lie. For an addend or an output, a line is a row.
template <std::size_t Arrays>
struct matrix_steps {
  offsets<Arrays> first;
  offsets<Arrays> line;
  offsets<Arrays> inner; ///< from one element of a line to the next
  offsets<Arrays> batch[batch_axes];

  [[nodiscard]] RECKON_HOST_DEVICE offsets<Arrays>
  at(const matrix_index& matrix, std::size_t line_index, std::size_t position) const {
    return first + batch[0] * matrix.along[0] + batch[1] * matrix.along[1] +
           batch[2] * matrix.along[2] + line * line_index + inner * position;
  }

  /// Whether a line's elements lie closer together than the lines do, in the first array.
  [[nodiscard]] RECKON_HOST_DEVICE bool runs_along_lines() const {
    const auto distance = [](std::size_t step) { return smaller(step, 0 - step) - 1; };
    return distance(inner.in[0]) <= distance(line.in[0]); // a step of 0 counts as the longest
  }

  [[nodiscard]] matrix_steps transposed() const {
    matrix_steps other = *this;
    std::swap(other.line, other.inner);
    return other;
  }
};

/// A batch of matrices, or a map of some.
template <class Formula, class... Sources>
struct factor {
  using value_type = Formula::value_type;
  using position = offsets<sizeof...(Sources)>;
  /// The sources, moved on to one element. A kernel steps pointers more quickly than offsets.
  using cursor = tuple<Sources...>;

  Formula formula;
  cursor sources;
  matrix_steps<sizeof...(Sources)> steps;

  RECKON_HOST_DEVICE static cursor moved(cursor at, const position& by) {
    std::size_t i = 0;
    at.for_each([&i, &by](auto& source) { source = source.from(by.in[i++]); });
    return at;
  }

  [[nodiscard]] RECKON_HOST_DEVICE cursor at(const matrix_index& matrix, std::size_t line,
                                             std::size_t inner) const {
    return moved(sources, steps.at(matrix, line, inner));
  }

  [[nodiscard]] RECKON_HOST_DEVICE value_type element(const cursor& at) const {
    return read(at, std::index_sequence_for<Sources...>{});
  }

  RECKON_HOST_DEVICE term_type<value_type> operator[](const cursor& at) const {
    return detail::as_term(element(at));
  }

private:
  template <std::size_t... Indices>
  [[nodiscard]] RECKON_HOST_DEVICE value_type read(const cursor& at,
                                                   std::index_sequence<Indices...> /*all*/) const {
    maybe<value_type> got{};
    detail::evaluate(formula, maybe_sink<value_type>{&got}, member<Indices>(at)[0]...);
    return got.value;
  }
};

/// A factor that is an array's own elements, and not a map.
template <class T>
using plain_factor = factor<element_formula<T>, array_source<T>>;

/// The type that the elements are widened to, for outputs of this type.
template <floating Out>
using product_term = std::conditional_t<std::same_as<Out, double>, double, float>;

/// The sum that `dot` would total for one output.
template <floating Out>
using product_parts = part_list<sum_of_products<product_term<Out>, Out>>;

template <floating Out, class Left, class Right, class Addend>
struct matrix_product {
  using result = Out;
  using element = Left::value_type;
  using term = product_term<Out>;

  product_shape shape;
  Left left;
  Right right;
  Addend addend;
  bool has_addend;
  Out* out;
  matrix_steps<1> out_steps;

  /// With no addend this is the zero that changes no sum, and that makes a sum of nothing +0.
  [[nodiscard]] RECKON_HOST_DEVICE term addend_at(const output_index& at) const {
    if (has_addend) {
      return converted<term>(addend[addend.at(at.matrix, at.row, at.column)]);
    }
    return from_bits<term>(shape.inner != 0 ? ieee<term>::sign_bit : 0);
  }

  /// Stores an output, and returns true, unless it is undecided. The output may be the addend, so
  /// nothing else may be stored there.
  [[nodiscard]] RECKON_HOST_DEVICE bool store(const output_index& at, Out value) const {
    const bool is_decided = !is_undecided(value);
    if (is_decided) {
      out[out_steps.at(at.matrix, at.row, at.column).in[0]] = value;
    }
    return is_decided;
  }

  /// Returns the same work, with rows and columns exchanged.
  [[nodiscard]] matrix_product<Out, Right, Left, Addend> transposed() const {
    product_shape other = shape;
    std::swap(other.rows, other.columns);
    return {other,
            right,
            left,
            {addend.formula, addend.sources, addend.steps.transposed()},
            has_addend,
            out,
            out_steps.transposed()};
  }
};

} // namespace reckon::detail
