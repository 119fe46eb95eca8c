// Reductions of windows along one axis, for one type of elements.
#pragma once

#include "groupings.hpp"
#include "typed.hpp"

#include <concepts>
#include <cstddef>

namespace reckon_core {

/// A reduction that has no result for fewer than `least` elements.
template <detail::reduction R>
struct at_least : R {
  std::size_t least;

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t fewest() const {
    return detail::larger(least, R::fewest());
  }
};

template <class Backend, type Element>
bool reduce_windows(const job& work, const stream<Backend>& on) {
  using T = element_of<Element>;
  const auto leaf = tensor_of<detail::array_source<T>>(work.x, on);
  if (!work.min_count && (!work.omit_nan || std::integral<T>)) {
    return with_common<T>(work, [&](const auto& reduction) {
      in_windows(work, reduction, view_with<Backend>(plain_records<T>{}, leaf), work.out.data, on);
    });
  }
  if constexpr (std::floating_point<T>) {
    const picked_records<filtered_term<T>, 1> filtered{filtered_term<T>::of(work)};
    const auto least = static_cast<std::size_t>(work.min_count.value_or(0));
    return with_common<T>(work, [&]<class R>(const R& reduction) {
      in_windows(work, at_least<R>{reduction, least}, view_with<Backend>(filtered, leaf),
                 work.out.data, on);
    });
  } else {
    return false;
  }
}

} // namespace reckon_core

template <class R>
inline constexpr bool reckon::detail::slides<reckon_core::at_least<R>> = reckon::detail::slides<R>;
