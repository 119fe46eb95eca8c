// Reductions by key for one type of elements, and scatter_add of floating-point numbers.
#pragma once

#include "groupings.hpp"
#include "typed.hpp"

#include <reckon/by_key.hpp>
#include <reckon/device_vector.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// Leaves out the elements whose key is -1, and NaNs. A NaN with a bad key is kept, because the
/// library does not look at the key of an element that is left out.
template <class T>
struct keyed_term {
  using record = detail::record<detail::term_type<T>, 1>;

  std::uint64_t bins;
  bool skips_minus_one;
  bool omit_nan;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(T x, std::int64_t key) const {
    const auto term = detail::as_term(x);
    bool is_left_out = skips_minus_one && key == -1;
    if constexpr (floating<T>) {
      is_left_out |= omit_nan && detail::is_nan(term) && static_cast<std::uint64_t>(key) < bins;
    }
    return {{{term}}, !is_left_out};
  }
};

template <floating T, class Values, class Backend>
void add_by_key(const job& work, const Values& values, const stream<Backend>& on) {
  reckon::device_vector<std::size_t, Backend> first_bad(1, reckon::uninitialized, on);
  const auto keys = keys_of(work, on);
  reckon::scatter_add(view_with<Backend>(detail::element_formula<T>{}, values), keys,
                      span_of<T>(work.out, on), reckon::into(first_bad));
  if (const std::size_t position = first_bad.get(0); position != reckon::npos) {
    refuse_key(work, position, on);
  }
}

template <class T, class Values, class Keys, class Backend>
bool reduce_leaves(const job& work, const Values& values, const Keys& keys,
                   const stream<Backend>& on) {
  if constexpr (floating<T>) {
    if (work.what == operation::scatter_add) {
      add_by_key<T>(work, values, on);
      return true;
    }
  }
  const picked_records<keyed_term<T>, 2> records{
      {work.out.shape[0], skips_keys(work), work.omit_nan}};
  const auto use = [&](const auto& reduction) {
    if constexpr (std::same_as<Backend, reckon::cpu> && std::floating_point<T>) {
      if (!work.skips_minus_one &&
          !work.omit_nan) { // a GPU hides the filter's time, but a CPU does not
        in_bins(work, reduction, view_with<Backend>(plain_records<T>{}, values), work.out.data, on);
        return;
      }
    }
    in_bins(work, reduction, view_with<Backend>(records, values, keys), work.out.data, on);
  };
  if constexpr (detail::shorter_than_float<T>) {
    return with_sum<T>(work, use);
  } else {
    return with_common<T>(work, use);
  }
}

template <class Backend, type Element>
bool reduce_keys(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  const auto values = tensor_of<detail::array_source<T>>(work.x, on);
  const auto keys = key_of_each(work, on);
  return work.x.shape[1] == 1 ? reduce_leaves<T>(work, column_of(values), column_of(keys), on)
                              : reduce_leaves<T>(work, values, keys, on);
}

} // namespace reckon_core
