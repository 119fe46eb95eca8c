// Reductions along axes, for one type of elements. A whole array is one line, so it needs no
// kernels of its own.
#pragma once

#include "groupings.hpp"
#include "typed.hpp"

#include <reckon/reduction/covariance.hpp>
#include <reckon/statistics.hpp>
#include <reckon/sum.hpp>

#include <concepts>

namespace reckon_core {

template <class T, class Use>
bool with_common_or_position(const job& work, const Use& use) {
  if constexpr (!std::same_as<T, bool>) {
    if (family_of(work.what) == family::position) {
      using term = detail::term_type<T>;
      work.what == operation::argmin ? use(detail::argmin_reduction<term, T>{})
                                     : use(detail::argmax_reduction<term, T>{});
      return true;
    }
  }
  return with_common<T>(work, use);
}

/// The reductions that only floating-point numbers with no filter have.
template <floating T, class Use>
bool with_squares_or_wider_sum(const job& work, const Use& use) {
  using term = detail::term_type<T>;
  if (work.what == operation::norm) {
    return use_if_fits(work, detail::norm_reduction<term, T>{}, use);
  }
  if (work.what == operation::sum_of_squares) {
    return use_if_fits(work, detail::sum_of_squares_reduction<term, T>{}, use);
  }
  if constexpr (std::same_as<T, double>) {
    return false;
  } else {
    return with_sum<T, std::conditional_t<std::same_as<T, float>, double, float>>(work, use);
  }
}

template <floating T, class Use>
bool with_pair(const job& work, const Use& use) {
  if (work.what == operation::dot) {
    return use_if_fits(work, detail::dot_reduction<detail::term_type<T>, T>{}, use);
  }
  if constexpr (std::floating_point<T>) {
    if (work.what == operation::covariance) {
      return use_if_fits(work, detail::covariance_reduction<T, T>{{work.correction == 0, false}},
                         use);
    }
    return work.what == operation::correlation
               ? use_if_fits(work, detail::correlation_reduction<T, T>{}, use)
               : use_if_fits(work, detail::weighted_mean_reduction<T, T>{}, use);
  } else {
    return false;
  }
}

/// Other jobs take complex numbers as pairs of real ones.
template <complex T, class Backend>
bool reduce_complex(const job& work, const stream<Backend>& on) {
  const auto lines_of = [&](const array& x) {
    return detail::with_axes(view_of<T>(x, on), work.reduced);
  };
  if (work.mask || work.omit_nan || work.out.element != work.x.element) {
    return false;
  }
  const auto out = reckon::into(span_of<T>(work.out, on));
  if (work.what == operation::sum) {
    reckon::sum(lines_of(work.x), out);
  } else if (work.what == operation::mean) {
    reckon::mean(lines_of(work.x), out);
  } else if (work.what == operation::dot) {
    reckon::dot(lines_of(work.x), lines_of(work.second()), out);
  } else {
    return false;
  }
  return true;
}

template <class T, class Backend>
bool reduce_numbers(const job& work, const stream<Backend>& on) {
  const auto leaf = [&on](const array& x) { return tensor_of<detail::array_source<T>>(x, on); };
  const auto plainly = [&](const auto& reduction) {
    along_axes(work, reduction, view_with<Backend>(plain_records<T>{}, leaf(work.x)), work.out.data,
               on);
  };
  if (work.mask) {
    // A CPU's loops do not depend on how they read, so this adds little to compile.
    if constexpr (floating<T> && std::same_as<Backend, reckon::cpu>) {
      const picked_records<filtered_term<T>, 2> filtered{filtered_term<T>::of(work)};
      const auto mask = tensor_of<detail::array_source<unsigned char>>(*work.mask, on);
      return with_common_or_position<T>(work, [&](const auto& reduction) {
        along_axes(work, reduction, view_with<Backend>(filtered, leaf(work.x), mask), work.out.data,
                   on);
      });
    }
    return false;
  }
  if constexpr (std::integral<T>) {
    return with_common_or_position<T>(work, plainly);
  } else {
    if (family_of(work.what) == family::pair) {
      return !work.omit_nan && with_pair<T>(work, [&](const auto& reduction) {
        along_axes(work, reduction,
                   view_with<Backend>(plain_records<T, T>{}, leaf(work.x), leaf(work.second())),
                   work.out.data, on);
      });
    }
    if (work.omit_nan || family_of(work.what) == family::magnitudes) {
      const picked_records<filtered_term<T>, 1> filtered{filtered_term<T>::of(work)};
      return with_common_or_position<T>(work, [&](const auto& reduction) {
        along_axes(work, reduction, view_with<Backend>(filtered, leaf(work.x)), work.out.data, on);
      });
    }
    return with_common_or_position<T>(work, plainly) || with_squares_or_wider_sum<T>(work, plainly);
  }
}

template <class Backend, type Element>
bool reduce_axes(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  if constexpr (complex<T>) {
    return reduce_complex<T>(work, on);
  } else {
    return reduce_numbers<T>(work, on);
  }
}

} // namespace reckon_core
