// The work on each element that the packages need around their reductions.
#pragma once

#include "views.hpp"

#include <reckon/elementwise.hpp>
#include <reckon/transform.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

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

template <class T>
struct plus {
  T factor;

  RECKON_HOST_DEVICE T operator()(T x) const { return x + factor; }
  RECKON_HOST_DEVICE T operator()(T x, T y) const { return std::fma(factor, y, x); }
};

template <class T>
struct unless_missing {
  T otherwise;

  RECKON_HOST_DEVICE T operator()(T x) const { return (*this)(x, otherwise); }

  RECKON_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::integral<T>) {
      return x == reckon::no_value<T> ? y : x;
    } else {
      return std::isnan(x) ? y : x;
    }
  }
};

template <class T, class Backend>
void map_as(const job& work, const stream<Backend>& on) {
  const auto x = span_of<const T>(work.x, on);
  const auto out = span_of<T>(work.out, on);
  const auto factor = static_cast<T>(work.factor);
  const bool has_y = work.y && work.second().data != nullptr;
  if (work.what == operation::fill_missing) {
    has_y ? reckon::transform(x, span_of<const T>(work.second(), on), out, unless_missing<T>{})
          : reckon::transform(x, out, unless_missing<T>{factor});
  } else if constexpr (std::integral<T>) {
    refuse(work);
  } else if (work.what == operation::scale) {
    reckon::scale(x, factor, out);
  } else if (has_y) {
    reckon::transform(x, span_of<const T>(work.second(), on), out, plus<T>{factor});
  } else {
    reckon::transform(x, out, plus<T>{factor});
  }
}

template <class Backend>
void map_elements(const job& work, const stream<Backend>& on) {
  if (work.what == operation::nan_as_whole) {
    const auto spread = [&]<class T>(T) {
      reckon::transform(span_of<const T>(work.x, on), span_of<T>(work.out, on), nan_as_whole{});
    };
    work.x.element == type::complex64 ? spread(words<float, 2>{}) : spread(words<double, 2>{});
  } else if (work.x.element == type::float32) {
    map_as<float>(work, on);
  } else if (work.x.element == type::float64) {
    map_as<double>(work, on);
  } else if (work.x.element == type::int64) {
    map_as<std::int64_t>(work, on);
  } else {
    refuse(work);
  }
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

} // namespace reckon_core
