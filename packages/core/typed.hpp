// What the kernels for one type of elements share: the choice of a reduction, and their filter.
#pragma once

#include "operations.hpp"
#include "views.hpp"

#include <reckon/reduction/extreme.hpp>
#include <reckon/reduction/sum.hpp>
#include <reckon/reduction/variance.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace reckon_core {

template <class T>
using sum_of = std::conditional_t<std::integral<T>, detail::widest_like<T>, T>;

/// Leaves out NaNs, takes magnitudes, or makes 1 of what is not zero. These are run-time choices,
/// so they share their kernels.
template <floating T>
struct filtered_term {
  using term = detail::term_type<T>;
  using bits = detail::bits_of<term>;
  using record = detail::record<term, 1>;

  bits kept_bits;
  bits highest; ///< the bits of the greatest magnitude that is kept
  bool counts;

  static filtered_term of(const job& work) {
    const bool drops_sign = family_of(work.what) == family::magnitudes;
    return {drops_sign ? ~detail::ieee<term>::sign_bit : ~bits{0},
            work.omit_nan ? detail::ieee<term>::infinity : ~bits{0},
            work.what == operation::norm_0};
  }

  RECKON_HOST_DEVICE detail::maybe<record> operator()(T x) const {
    const term wider = detail::as_term(x);
    const bits own = detail::to_bits(wider) & kept_bits;
    return {{{counts && own != 0 ? term{1} : detail::from_bits<term>(own)}},
            detail::magnitude_bits(wider) <= highest};
  }

  RECKON_HOST_DEVICE detail::maybe<record> operator()(T x, unsigned char keeps) const {
    detail::maybe<record> got = (*this)(x);
    got.kept = got.kept && keeps != 0;
    return got;
  }
};

/// Calls use(reduction) if the job's results have the reduction's type, and returns whether it has.
template <detail::reduction R, class Use>
bool use_if_fits(const job& work, const R& reduction, const Use& use) {
  const bool fits = work.out.element == type_of<typename R::result>;
  if (fits) {
    use(reduction);
  }
  return fits;
}

// Each of these calls use(reduction) with the job's reduction for elements of type T, if that is
// one of its own, and returns whether it is.

template <class T, class Result = T, class Use>
bool with_sum(const job& work, const Use& use) {
  using term = detail::term_type<T>;
  const bool is_norm = work.what == operation::norm_1 || work.what == operation::norm_0;
  if (work.what == operation::sum || (is_norm && floating<T>)) {
    return use_if_fits(work, detail::sum_reduction<term, Result>{}, use);
  }
  return work.what == operation::mean &&
         use_if_fits(work, detail::mean_reduction<term, Result>{}, use);
}

template <class T, class Use>
bool with_spread(const job& work, const Use& use) {
  const detail::spread_options options{work.correction == 0, work.what == operation::stddev};
  return is_spread(work.what) &&
         use_if_fits(work, detail::variance_reduction<detail::term_type<T>, T>{options}, use);
}

template <class T, class Use>
bool with_extreme(const job& work, const Use& use) {
  using enum operation;
  using term = detail::term_type<T>;
  if (work.what == min || (work.what == norm_minus_inf && floating<T>)) {
    return use_if_fits(work, detail::min_reduction<term, T>{}, use);
  }
  return (work.what == max || (work.what == norm_inf && floating<T>)) &&
         use_if_fits(work, detail::max_reduction<term, T>{}, use);
}

/// The reductions that every grouping has.
template <class T, class Use>
bool with_common(const job& work, const Use& use) {
  if (with_sum<T>(work, use) || with_spread<T>(work, use)) {
    return true;
  }
  if constexpr (std::same_as<T, bool>) {
    return false;
  } else {
    return with_extreme<T>(work, use);
  }
}

} // namespace reckon_core
