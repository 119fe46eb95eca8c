// The CPU's direct route, and its redoing of undecided outputs.
#pragma once

#include <reckon/cpu/kernels/lane_bounds.hpp>
#include <reckon/cpu/kernels/totals.hpp>
#include <reckon/exact/exact_sums.hpp>
#include <reckon/product/bounded_sum.hpp>
#include <reckon/product/cpu/reading.hpp>
#include <reckon/product/tuning.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Computes one output with the loops of `dot`, which share a long one among threads.
template <floating Out>
[[gnu::noinline]] Out dot_of_output(const any_product<Out>& product, const output_index& at,
                                    bool skips_pass_one) {
  using term = product_term<Out>;
  using pair = record<term, 2>;
  using parts = product_parts<Out>;
  const std::pair input(&product, &at);
  const auto read = [](const void* erased, std::size_t /*line*/, std::size_t begin, std::size_t end,
                       record_buffer<pair>& buffer) {
    const auto [own, index] = *static_cast<const decltype(input)*>(erased);
    const bool in_place = own->left.has_lines_in_place() && own->right.has_lines_in_place();
    const std::size_t size =
        smaller(end - begin, in_place ? tuning::direct_records : tuning::copied_records);
    return record_block<pair>{
        {own->left.line({index->matrix, index->row, 1, begin, size}, &buffer.fields[0][0]),
         own->right.line({index->matrix, index->column, 1, begin, size}, &buffer.fields[1][0])},
        size,
        begin,
        nullptr,
        begin + size};
  };
  const record_reader<pair> reader{&input, read};
  const panel line{0, 1, product.shape.inner, &product.shape.inner};
  const auto addend = converted<term>(product.addend_at(at));

  if (!skips_pass_one) {
    typename parts::estimate bounds;
    on_cpu::compute_totals<parts>(&bounds, reader, line);
    member<0>(bounds).add(addend);
    if (const Out value = rounded<Out>(member<0>(bounds)); !is_undecided(value)) {
      return value;
    }
  }
  typename parts::exact exact;
  on_cpu::compute_totals<parts>(&exact, reader, line);
  auto limbs = member<0>(exact).span();
  limbs.add_product(addend, 1);
  return rounded<Out>(limbs);
}

/// The sums of one output in each lane, as lane_total keeps them.
template <real Term>
struct lane_outputs {
  lanes heads; ///< only for doubles
  tracked_sum<lanes> rest;

  RECKON_DETAIL_VECTOR_INLINE void add(lanes a, lanes b) {
    const lanes product = multiply_nearest(a, b);
    if constexpr (std::same_as<Term, float>) {
      rest.add(product);
    } else {
      rest.add(add_with_error(heads, product));
      rest.add(multiply_subtract(a, b, product));
    }
  }

  /// Returns each sum plus its addend as on_cpu::rounded() does, which doubles `lost`. The slack
  /// leaves every zero undecided.
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lanes rounded_with(lanes addends) const {
    const lanes lost =
        multiply_add(rest.mass, in_every_lane(0x1p-53), in_every_lane(underflow_slack));
    lane_enclosures<1> sum{heads, {rest.value, {lost}}};
    if constexpr (std::same_as<Term, float>) {
      sum.rest.add(addends);
      return on_cpu::rounded<Term>(sum.rest);
    } else {
      sum.add(addends);
      return on_cpu::rounded<Term>(sum);
    }
  }

  /// The slack covers the errors of products that underflow.
  RECKON_DETAIL_VECTOR_INLINE bounded_sum operator[](std::size_t lane) const {
    const double radius = multiply_nearest(rest.mass[lane], 0x1p-52);
    return std::same_as<Term, float> ? bounded_sum{rest.value[lane], 0, 0, radius}
                                     : bounded_sum{heads[lane], rest.value[lane], 0,
                                                   add_nearest(radius, underflow_slack)};
  }
};

/// Computes a block of outputs, with a row in each vector lane. The rows are wide and shallow,
/// since a matrix whose columns are contiguous is then read in long runs.
template <floating Out>
[[gnu::flatten]] RECKON_DETAIL_VECTOR_CODE void outputs_in_lanes(const any_product<Out>& product,
                                                                 const line_block& outputs) {
  using sums = lane_outputs<product_term<Out>>;
  constexpr std::size_t most_rows = tuning::lane_rows;
  constexpr std::size_t most_columns = tuning::lane_columns;
  constexpr std::size_t depth = tuning::lane_depth;
  const auto& [matrix, first_row, rows, first_column, columns] = outputs;
  const std::size_t vectors = divide_up(rows, lane_count);
  const std::size_t pitch = vectors * lane_count;
  const std::size_t inner = product.shape.inner;

  sums totals[most_columns][most_rows / lane_count];
  double left[depth * most_rows];
  double right[most_columns * depth];
  for (std::size_t j = 0; j < columns; ++j) {
    for (std::size_t v = 0; v < vectors; ++v) {
      totals[j][v] = {negative_zeros(), {negative_zeros(), lanes{}}};
    }
  }
  for (std::size_t l = 0; l < smaller(depth, inner); ++l) { // for the lanes beyond the last row
    store_lanes(&left[(l + 1) * pitch - lane_count], lanes{});
  }
  for (std::size_t begin = 0; begin < inner; begin += depth) {
    const std::size_t length = smaller(depth, inner - begin);
    product.left.read({matrix, first_row, rows, begin, length}, {&left[0], 1, pitch});
    product.right.read({matrix, first_column, columns, begin, length}, {&right[0], depth, 1});
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t v = 0; v < vectors; ++v) {
        sums own = totals[j][v];
        for (std::size_t l = 0; l < length; ++l) {
          own.add(load_lanes(&left[l * pitch + v * lane_count]),
                  in_every_lane(right[j * depth + l]));
        }
        totals[j][v] = own;
      }
    }
  }

  static_assert(2 * most_columns <= depth);
  double* const addends = &left[0];
  double* const quick = &left[most_columns * most_rows];
  for (std::size_t j = 0; j < columns; ++j) {
    store_lanes(&addends[(j + 1) * pitch - lane_count], lanes{});
  }
  product.read_addends(outputs, {addends, 1, pitch});
  constexpr bool rounds_in_lanes = std::same_as<Out, product_term<Out>>;
  for (std::size_t j = 0; rounds_in_lanes && j < columns; ++j) {
    for (std::size_t v = 0, at = j * pitch; v < vectors; ++v, at += lane_count) {
      store_lanes(quick + at, totals[j][v].rounded_with(load_lanes(addends + at)));
    }
  }
  const auto step = static_cast<std::ptrdiff_t>(product.out_steps.inner.in[0]);
  for (std::size_t i = 0; i < rows; ++i) {
    Out* const row = &product[{matrix, first_row + i, first_column}];
    for (std::size_t j = 0, at = i; j < columns; ++j, at += pitch) {
      Out& out = row[static_cast<std::ptrdiff_t>(j) * step];
      if constexpr (rounds_in_lanes) {
        if (is_finite(quick[at])) [[likely]] {
          out = static_cast<Out>(quick[at]);
          continue;
        }
      }
      const bounded_sum sum = totals[j][i / lane_count][i % lane_count];
      const Out value = rounded<Out>(sum, addends[at], has_sign(sum.head));
      out = is_undecided(value)
                ? on_cpu::dot_of_output(product, {matrix, first_row + i, first_column + j}, true)
                : value;
    }
  }
}

template <floating Out>
void multiply_directly(const any_product<Out>& product) {
  const product_shape& shape = product.shape;
  const bool suits_dot =
      shape.inner >= tuning::least_terms_for_dot &&
      (shape.rows < lane_count ||
       (product.left.runs_along_lines && (shape.columns == 1 || product.right.runs_along_lines)));
  if (suits_dot || !has_vector_instructions()) {
    on_cpu::for_each_task(shape.outputs(), shape.inner, [&product](std::size_t number) {
      const output_index at = product.shape.output(number);
      product[at] = on_cpu::dot_of_output(product, at, false);
    });
    return;
  }
  const std::size_t down = divide_up(shape.rows, tuning::lane_rows);
  const std::size_t across = divide_up(shape.columns, tuning::lane_columns);
  const std::size_t tasks = shape.matrices * down * across;
  on_cpu::for_each_task(tasks, shape.outputs() / tasks * (shape.inner + tuning::cost_of_a_result),
                        [&](std::size_t task) {
                          const std::size_t row = task / across % down * tuning::lane_rows;
                          const std::size_t column = task % across * tuning::lane_columns;
                          on_cpu::outputs_in_lanes(
                              product, {shape.matrix(task / across / down), row,
                                        smaller(tuning::lane_rows, shape.rows - row), column,
                                        smaller(tuning::lane_columns, shape.columns - column)});
                        });
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
