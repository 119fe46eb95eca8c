// Views that treat an array as a matrix, so that a reduction gives one result for each row or
// column.
#pragma once

#include <reckon/base/prologue.hpp>

#include <reckon/view/view.hpp>

namespace reckon {

namespace detail {

/// Throws size_error unless the matrix fits an array of `size` elements. Returns the leading
/// dimension, which is `*given` if that is not null.
inline std::size_t check_matrix(call_name call, std::size_t size, std::size_t rows,
                                std::size_t columns, bool row_major, const count* given) {
  const std::size_t lines = row_major ? rows : columns;
  const std::size_t length = row_major ? columns : rows;
  const std::size_t leading = given != nullptr ? given->get(call, "leading dimension") : length;
  if (leading < length) {
    fail<size_error>(call, "the leading dimension is ", leading, ", but a ",
                     row_major ? "row" : "column", " has ", length,
                     " elements; for a tensor with three axes, put the shape in braces");
  }
  const uint128 needed = lines == 0 || length == 0 ? 0 : uint128{lines - 1} * leading + length;
  if (given != nullptr ? needed > size : needed != size) {
    fail<size_error>(call, "a matrix of ", rows, " x ", columns,
                     given != nullptr ? text(" with a leading dimension of ", leading) : "",
                     " does not fit an array of ", size, " elements",
                     needed < size ? "; take first(n) of it, or give a leading dimension" : "");
  }
  return leading;
}

template <bool RowMajor, class Input>
auto matrix_of(Input&& input, count row_count, count column_count, const count* given) {
  if constexpr (require_shapeless<Input>()) {
    constexpr call_name call = RowMajor ? "row_major" : "column_major";
    const auto whole = detail::view_of(input);
    const std::size_t rows = row_count.get(call, "number of rows");
    const std::size_t columns = column_count.get(call, "number of columns");
    const std::size_t leading =
        check_matrix(call, whole.first().size, rows, columns, RowMajor, given);
    return detail::writable_as<Input>(
        detail::with_leaves(whole, [&]<class Whole>(const Whole& array) {
          return matrix_leaf<Whole, RowMajor>{array, rows, columns, leading};
        }));
  } else {
    return refused{};
  }
}

template <class Matrix>
concept matrix_view = lazy_input<Matrix> && Matrix::kind == input_kind::matrix;

template <class Tensor>
concept tensor_view = lazy_input<Tensor> && Tensor::kind == input_kind::tensor;

template <bool Rows, class Matrix>
auto lines_of(const Matrix& matrix) {
  if constexpr (matrix_view<Matrix>) {
    return detail::with_leaves(matrix, []<class Leaf>(const Leaf& m) {
      constexpr auto arranged =
          Leaf::is_row_major == Rows ? arrangement::consecutive : arrangement::interleaved;
      return matrix_lines_leaf<decltype(Leaf::array), arranged>{
          m.array, Rows ? m.rows : m.columns, Rows ? m.columns : m.rows, m.leading};
    });
  } else if constexpr (tensor_view<Matrix>) {
    detail::matrix_shape_of(Rows ? "rows" : "columns", matrix.first());
    return detail::with_axes(matrix, Rows ? 2 : 1);
  } else {
    static_assert(already_refused<Matrix>,
                  "reckon: rows and columns take a matrix; say how the array "
                  "is laid out, with row_major(x, r, c) or column_major");
    return refused{};
  }
}

} // namespace detail

/// Returns a matrix view whose element (i, j) is input[i * columns + j], as in C. The input is an
/// array, or a map or filter of one. Throws size_error unless it has exactly rows * columns
/// elements. The view has the members rows() and columns().
template <class Input>
[[nodiscard]] auto row_major(Input&& input, detail::count rows, detail::count columns) {
  return detail::matrix_of<true>(std::forward<Input>(input), rows, columns, nullptr);
}

/// Returns a matrix view whose element (i, j) is input[i * leading + j]. The input may be longer
/// than the matrix needs. Throws size_error if it is too short, or if leading < columns. For three
/// axes, write row_major(input, {a, b, c}), which is in tensor.hpp.
template <class Input>
[[nodiscard]] auto row_major(Input&& input, detail::count rows, detail::count columns,
                             detail::count leading) {
  return detail::matrix_of<true>(std::forward<Input>(input), rows, columns, &leading);
}

/// Like row_major, but element (i, j) is input[i + j * rows], as in MATLAB and Fortran.
template <class Input>
[[nodiscard]] auto column_major(Input&& input, detail::count rows, detail::count columns) {
  return detail::matrix_of<false>(std::forward<Input>(input), rows, columns, nullptr);
}

/// Like row_major, but element (i, j) is input[i + j * leading], and `leading` is at least `rows`.
template <class Input>
[[nodiscard]] auto column_major(Input&& input, detail::count rows, detail::count columns,
                                detail::count leading) {
  return detail::matrix_of<false>(std::forward<Input>(input), rows, columns, &leading);
}

/// Returns a view that gives one result for each row of a matrix, or of a tensor with two axes.
template <class Matrix>
[[nodiscard]] auto rows(const Matrix& matrix) {
  return detail::lines_of<true>(matrix);
}

/// Returns a view that gives one result for each column of a matrix, or of a tensor with two axes.
template <class Matrix>
[[nodiscard]] auto columns(const Matrix& matrix) {
  return detail::lines_of<false>(matrix);
}

} // namespace reckon

#include <reckon/base/epilogue.hpp>
