// The temporary arrays of one job.
#pragma once

#include "back_end.hpp"
#include "core.hpp"

#include <reckon/device_vector.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <new>
#include <vector>

namespace reckon_core {

/// Returns the axes along which `x` has different elements, with the slowest in memory first.
inline extents stored_axes(const array& x) {
  extents order;
  for (std::size_t k = 0; k < x.rank(); ++k) {
    if (x.strides[k] != 0 || x.shape[k] == 0) {
      order.push_back(k);
    }
  }
  std::ranges::sort(order, std::greater(), [&x](std::size_t k) { return std::abs(x.strides[k]); });
  return order;
}

/// Returns the array that has these axes of `x`, in this order.
inline array with_axes(const array& x, const extents& order) {
  array made{x.data, x.element, {}, {}};
  for (const std::size_t k : order) {
    made.add_axis(x.shape[k], x.strides[k]);
  }
  return made;
}

/// Makes arrays on a stream, and owns them until the job has been enqueued.
template <class Backend>
class workspace {
public:
  explicit workspace(const stream<Backend>& on) : on_(&on) {}

  [[nodiscard]] const stream<Backend>& on() const { return *on_; }

  array temporary(type element, const extents& shape) {
    array made = array::packed(nullptr, element, shape);
    made.data = memory_for(made.size(), bytes_of(element));
    return made;
  }

  void* memory_for(std::size_t count, std::size_t bytes_of_each) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, bytes_of_each, &bytes)) {
      throw std::bad_alloc();
    }
    return owners_.emplace_back(bytes, reckon::uninitialized, on()).data();
  }

  array packed(const array& x) {
    if (x.is_packed()) {
      return x;
    }
    array copy = temporary(x.element, x.shape);
    pack(x, copy.data, on());
    return copy;
  }

  /// Returns an array of the shape of `x`, which step(from, to) has filled from a packed array. It
  /// keeps the order of the axes in memory, and what `x` repeats is stored only once.
  template <std::invocable<array, array> Step>
  array mapped(const array& x, type element, const Step& step) {
    const extents order = stored_axes(x);
    const array stored = with_axes(x, order);
    const array made = temporary(element, stored.shape);
    step(packed(stored), made);
    array result{made.data, element, x.shape, x.strides};
    for (std::size_t j = 0; j < order.size(); ++j) {
      result.strides[order[j]] = made.strides[j];
    }
    return result;
  }

  /// Returns `x` itself if it has that type already.
  array converted(const array& x, type element) {
    if (x.element == element) {
      return x;
    }
    return mapped(x, element, [this](const array& from, const array& to) {
      convert_numbers(conversion::between(from, to), on());
    });
  }

private:
  const stream<Backend>* on_;
  std::vector<reckon::device_vector<std::byte, Backend>> owners_;
};

} // namespace reckon_core
