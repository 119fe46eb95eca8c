// Copies of elements, whatever their type: packed, or to and from the places that indices name.
#pragma once

#include "elementwise.hpp"
#include "views.hpp"

#include <reckon/transform.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace reckon_core {

/// The bits of an element. One type serves all elements of its size and alignment.
template <class Word, std::size_t Count = 1>
struct words {
  Word all[Count];
};

struct nan_as_whole {
  template <std::floating_point T>
  RECKON_HOST_DEVICE words<T, 2> operator()(words<T, 2> x) const {
    const T nan = detail::canonical_nan<T>();
    return detail::is_nan(x.all[0]) || detail::is_nan(x.all[1]) ? words<T, 2>{{nan, nan}} : x;
  }
};

template <class Backend>
void spread_nans(const array& from, const array& to, const stream<Backend>& on) {
  const auto spread = [&]<class T>(T) {
    reckon::transform(span_of<const T>(from, on), span_of<T>(to, on), nan_as_whole{});
  };
  from.element == type::complex64 ? spread(words<float, 2>{}) : spread(words<double, 2>{});
}

struct same {
  template <class T>
  RECKON_HOST_DEVICE T operator()(T x) const {
    return x;
  }
};

template <class Backend>
void pack(const array& from, void* to, const stream<Backend>& on) {
  const auto copy = [&]<class T>(T) {
    reckon::transform(view_of<T>(from, on),
                      span_of<T>(array::packed(to, from.element, from.shape), on), same{});
  };
  const std::size_t bytes = bytes_of(from.element);
  from.element == type::complex64 ? copy(words<std::uint32_t, 2>{})
  : bytes == 16                   ? copy(words<std::uint64_t, 2>{})
  : bytes == 8                    ? copy(std::uint64_t{})
  : bytes == 4                    ? copy(std::uint32_t{})
  : bytes == 2                    ? copy(std::uint16_t{})
                                  : copy(std::uint8_t{});
}

/// Each index copies up to `Run` elements along the inner axis.
template <std::size_t Run>
struct indexed_copy {
  copy_job work;
  std::size_t runs; ///< along that axis

  RECKON_HOST_DEVICE void operator()(std::size_t index) const {
    const std::size_t j = work.outer.count == 1 ? 0 : index / runs;
    const std::size_t first = (index - j * runs) * Run;
    work.bytes == 8   ? copy<std::uint64_t>(first, j)
    : work.bytes == 4 ? copy<std::uint32_t>(first, j)
    : work.bytes == 2 ? copy<std::uint16_t>(first, j)
    : work.bytes == 1 ? copy<std::uint8_t>(first, j)
                      : copy<words<std::uint64_t, 2>>(first, j);
  }

private:
  RECKON_HOST_DEVICE static std::ptrdiff_t offset(const offsets& along, std::size_t i) {
    return along.table != nullptr ? along.table[i] : static_cast<std::ptrdiff_t>(i) * along.step;
  }

  template <class T>
  RECKON_HOST_DEVICE void copy(std::size_t first, std::size_t j) const {
    const copy_job own = work; // which no store can change, so it stays in registers
    const std::ptrdiff_t base = offset(own.outer, j);
    T constant;
    std::memcpy(&constant, &own.constant[0], sizeof constant);
    const std::size_t end = detail::smaller(first + Run, own.inner.count);
    for (std::size_t i = first; i < end && (own.outer.table == nullptr || base >= 0); ++i) {
      const std::ptrdiff_t along = offset(own.inner, i);
      const std::size_t position = i + j * own.inner.count;
      if ((own.inner.table != nullptr && along < 0) ||
          (own.mask != nullptr && !own.mask[position])) {
        continue;
      }
      T& indexed = static_cast<T*>(own.indexed)[base + along];
      if (!own.writes_indexed) {
        static_cast<T*>(own.packed)[position] = indexed;
      } else {
        indexed = own.packed != nullptr ? static_cast<const T*>(own.packed)[position] : constant;
      }
    }
  }
};

template <class Backend>
void copy_elements(const copy_job& work, const stream<Backend>& on) {
  constexpr std::size_t run = std::same_as<Backend, reckon::cpu> ? 256 : 1;
  const std::size_t runs = detail::divide_up(work.inner.count, run);
  if (runs != 0 && work.outer.count != 0) {
    detail::kernels<Backend>::for_each_index(call, place_of(on), runs * work.outer.count,
                                             indexed_copy<run>{work, runs});
  }
}

} // namespace reckon_core
