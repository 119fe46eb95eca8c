// The general kernels. They take elements of any real type, a mask, and every option.
#pragma once

#include "any_records.hpp"

#include <cstdint>

namespace reckon_core {

template <grouping Groups, detail::reduction R, class Pick, class Backend>
void reduce_one_input(const job& work, const R& reduction, const Pick& pick, void* results,
                      const stream<Backend>& on) {
  if constexpr (Groups == grouping::axes) {
    along_axes(work, reduction, any_records(work, pick, on), results, on);
  } else if constexpr (Groups == grouping::keys) {
    const unless_keyless<Pick> keyed{pick, skips_keys(work)};
    in_bins(work, reduction, any_records(work, keyed, on, key_of_each(work, on)), results, on);
  } else {
    in_windows(work, reduction, any_records(work, not_inlined<Pick>{pick}, on), results, on);
  }
}

template <detail::reduction R, class Pick, class Backend>
void reduce_two_inputs(const job& work, const R& reduction, const Pick& pick, void* results,
                       const stream<Backend>& on) {
  along_axes(work, reduction, any_records(work, pick, on, tensor_of<any_source>(work.second(), on)),
             results, on);
}

template <class Backend, grouping Groups, general_form Form>
void reduce_any(const job& work, void* results, const stream<Backend>& on) {
  using enum operation;
  const statistic options = statistic::of(work);
  const any_terms terms = any_terms::of(work);
  const family group = family_of(work.what);

  if constexpr (Groups == grouping::axes && Form != general_form::ordered) {
    if (group == family::pair) {
      if constexpr (Form == general_form::whole) {
        is_whole(work.out.element)
            ? reduce_two_inputs(work, integer_dot{}, whole_pair{terms}, results, on)
            : reduce_two_inputs(work, any_whole<2>{options}, whole_pair{terms}, results, on);
      } else if (work.what == dot || work.what == weighted_mean) {
        reduce_two_inputs(work, any_products{options}, real_pair{terms}, results, on);
      } else {
        reduce_two_inputs(work, any_covariance{options}, real_pair{terms}, results, on);
      }
      return;
    }
  }
  if constexpr (Form == general_form::whole) {
    reduce_one_input<Groups>(work, any_whole<1>{options}, whole_term{terms}, results, on);
  } else if constexpr (Form == general_form::ordered) {
    const any_order order{terms.x.is_whole, terms.x.is_signed && terms.term == term_is::itself,
                          work.what == min || work.what == argmin || work.what == norm_minus_inf};
    if constexpr (Groups == grouping::axes) {
      if (group == family::position) {
        reduce_one_input<Groups>(work, detail::argmax_reduction<std::uint64_t, void>{},
                                 ordered_term{terms, order}, results, on);
        return;
      }
    }
    reduce_one_input<Groups>(work, any_extreme{order, options.least}, ordered_term{terms, order},
                             results, on);
  } else if (is_spread(work.what) || group == family::squares) {
    reduce_one_input<Groups>(work, any_squares{options}, real_term{terms}, results, on);
  } else {
    reduce_one_input<Groups>(work, any_sum{options}, real_term{terms}, results, on);
  }
}

} // namespace reckon_core
