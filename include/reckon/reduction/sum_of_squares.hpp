#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/exact/ieee.hpp>
#include <reckon/reduction/reduction.hpp>

namespace reckon::detail {

template <real T>
struct sum_of_squares_reduction : rounded_total<T, 2> {
  static constexpr const char* name = "sum_of_squares";

  RECKON_DETAIL_ANY_SPACE
  template <class Total, class Value>
  RECKON_HOST_DEVICE static void add(Total& total, const Value& x) {
    total.add_product(x, x);
  }
};

} // namespace reckon::detail
