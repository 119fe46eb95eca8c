// The operands that the back ends' loops read: anything with a value for each index.
#pragma once

#include <reckon/detail/config.hpp>

#include <cstddef>

namespace reckon::detail {

template <class T>
struct array_source {
  using value_type = T;
  const T* data;

  RECKON_HOST_DEVICE const T& operator[](std::size_t i) const { return data[i]; }
};

/// The same value at every index: `*address` if there is one, which is on the device, else `value`.
template <class T>
struct scalar_source {
  using value_type = T;
  T value;
  const T* address;

  RECKON_HOST_DEVICE T operator[](std::size_t /*i*/) const {
    return address != nullptr ? *address : value;
  }
};

RECKON_HOST_DEVICE constexpr std::size_t divide_up(std::size_t count, std::size_t divisor) {
  return count / divisor + (count % divisor != 0 ? 1 : 0);
}

} // namespace reckon::detail
