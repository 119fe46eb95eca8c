// The CPU's softmax of contiguous rows. One thread takes each row, with its weights in vector
// lanes.
#pragma once

#include <reckon/cpu/kernels/kernels.hpp>
#include <reckon/elementary/softmax/formulas.hpp>
#include <reckon/elementary/tuning.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

template <softmax_form Form, class Element, class Out>
void softmax_of_row(const softmax_rows<Form, Element, Out>& rows, std::size_t row) {
  using term = term_type<Element>;
  constexpr bool keeps_weights = softmax_rows<Form, Element, Out>::keeps_weights;
  const Element* const x = rows.first + row * rows.step;
  Out* const out = rows.out + (Form == softmax_form::log_total ? row : row * rows.length);
  auto highest = top_tally<term>::empty();
  for (std::size_t i = 0; i < rows.length; ++i) {
    highest.add(as_term(x[i]), i);
  }
  const auto top = highest.template value<term>();

  term steps[tuning::weights_in_block];
  const auto for_each_block = [&](bool are_weights, const auto& use) {
    for (std::size_t begin = 0; begin < rows.length; begin += tuning::weights_in_block) {
      const std::size_t count = smaller(rows.length - begin, tuning::weights_in_block);
      for (std::size_t i = 0; i < count; ++i) {
        steps[i] = elementary::subtracted(as_term(x[begin + i]), top);
      }
      if (are_weights) {
        elementary::on_arrays<exp_function>(&steps[0], count, &steps[0]);
      }
      for (std::size_t i = 0; i < count; ++i) {
        use(begin + i, steps[i]);
      }
    }
  };
  long_accumulator<fixed_point<term, 1>> sum{};
  auto limbs = sum.span();
  for_each_block(true, [&](std::size_t i, term weight) {
    limbs.reserve(1);
    limbs.add(weight);
    if constexpr (keeps_weights) {
      out[i] = weight;
    }
  });
  const term scale = elementary::scale_of<Form>(elementary::exact_total<Form, term>(limbs));

  if constexpr (Form == softmax_form::log_total) {
    *out = elementary::log_total<Out>(top, scale);
  } else if constexpr (keeps_weights) {
    for (std::size_t i = 0; i < rows.length; ++i) {
      out[i] = elementary::share_from<Form, Out>(out[i], scale);
    }
  } else {
    for_each_block(Form == softmax_form::shares, [&](std::size_t i, term step) {
      out[i] = elementary::share_from<Form, Out>(step, scale);
    });
  }
}

template <>
struct RECKON_DETAIL_LOCAL row_loop<cpu> {
  /// Even with one thread at work, this is quicker than weights that are not in vector lanes.
  static constexpr std::size_t longest = npos;

  template <class Rows>
  static void run(call_name /*call*/, const place<cpu>& /*where*/, const Rows& rows) {
    parallel_for(rows.count, divide_up(tuning::weights_in_task, rows.length),
                 [&rows](std::size_t begin, std::size_t end) {
                   in_default_environment([&] {
                     for (std::size_t row = begin; row < end; ++row) {
                       elementary::softmax_of_row(rows, row);
                     }
                   });
                 });
  }
};

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
