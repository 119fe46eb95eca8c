// What the back ends ask of a reduction.
#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/exact/enclosure.hpp>
#include <reckon/exact/fixed_point.hpp>
#include <reckon/exact/ieee.hpp>
#include <reckon/exact/long_accumulator.hpp>

#include <concepts>
#include <type_traits>

namespace reckon::detail {

/// A reduction says what to add for each element, and how to get a result from the total.
///
/// The back ends own the loops. They first add everything to an `estimate`, and ask `decide`. If
/// that cannot tell, they add everything again to an exact total in `format`, and ask `finish`.
/// `add` is written once, for any kind of total, and for single values as for vectors of them.
template <class R>
concept reduction = requires(typename R::estimate estimate, typename R::element element,
                             long_accumulator<typename R::format> exact) {
  requires std::is_trivial_v<typename R::estimate>;
  { R::estimate::empty() } -> std::same_as<typename R::estimate>;
  R::add(estimate, element);
  estimate.merge(estimate);
  { R::decide(estimate) } -> std::same_as<verdict<typename R::result>>;
  { R::finish(exact) } -> std::same_as<typename R::result>;
};

/// The common part of the reductions whose result is their total, rounded once.
template <real T, int Degree>
struct rounded_total {
  using element = T;
  using result = T;
  using estimate = enclosure<T>;
  using format = fixed_point<T, Degree>;

  RECKON_HOST_DEVICE static verdict<T> decide(const estimate& total) { return total.round(); }

  RECKON_HOST_DEVICE static T finish(long_accumulator<format>& total) {
    return total.template round<T>();
  }
};

} // namespace reckon::detail
