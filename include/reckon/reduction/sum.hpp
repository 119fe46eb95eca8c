#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/exact/ieee.hpp>
#include <reckon/reduction/reduction.hpp>

namespace reckon::detail {

template <real T>
struct sum_reduction : rounded_total<T, 1> {
  static constexpr const char* name = "sum";

  RECKON_DETAIL_ANY_SPACE
  template <class Total, class Value>
  RECKON_HOST_DEVICE static void add(Total& total, const Value& x) {
    total.add(x);
  }
};

} // namespace reckon::detail
