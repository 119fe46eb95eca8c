// The table of element types: each one's name, its C++ type, and what follows from that.
#pragma once

#include "core.hpp"

#include <reckon/float16.hpp>

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace reckon_core {

template <class T>
struct type_row {
  using element = T;
  type id;
  std::string_view name;
};

/// In the order of `type`.
inline constexpr std::tuple type_table{
    type_row<bool>{type::boolean, "bool"},
    type_row<std::int8_t>{type::int8, "int8"},
    type_row<std::int16_t>{type::int16, "int16"},
    type_row<std::int32_t>{type::int32, "int32"},
    type_row<std::int64_t>{type::int64, "int64"},
    type_row<std::uint8_t>{type::uint8, "uint8"},
    type_row<std::uint16_t>{type::uint16, "uint16"},
    type_row<std::uint32_t>{type::uint32, "uint32"},
    type_row<std::uint64_t>{type::uint64, "uint64"},
    type_row<reckon::float16>{type::float16, "float16"},
    type_row<reckon::bfloat16>{type::bfloat16, "bfloat16"},
    type_row<float>{type::float32, "float32"},
    type_row<double>{type::float64, "float64"},
    type_row<std::complex<float>>{type::complex64, "complex64"},
    type_row<std::complex<double>>{type::complex128, "complex128"}};

using type_rows = std::remove_const_t<decltype(type_table)>;

inline constexpr std::size_t type_count = std::tuple_size_v<type_rows>;

template <type Element>
using element_of = std::tuple_element_t<static_cast<std::size_t>(Element), type_rows>::element;

template <class T>
inline constexpr type type_of = std::get<type_row<T>>(type_table).id;

template <class T>
concept complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept floating = !std::integral<T> && !complex<T>;

template <class T>
concept narrow_integer = std::integral<T> && sizeof(T) < 8;

/// Holds any sum of 64-bit integers.
using whole_number = reckon::detail::int128;

enum class kind : std::uint8_t { boolean, integer, floating, complex };

struct type_facts {
  type id;
  std::string_view name;
  std::size_t bytes;
  kind sort = kind::floating;
  int digits = 0;           ///< the bits of a magnitude or a significand
  whole_number lowest = 0;  ///< of an integer or a bool
  whole_number highest = 0; ///< of an integer or a bool
};

template <class T>
consteval type_facts facts_from(const type_row<T>& row) {
  type_facts facts{row.id, row.name, sizeof(T)};
  if constexpr (std::integral<T>) {
    facts.sort = std::same_as<T, bool> ? kind::boolean : kind::integer;
    facts.digits = std::numeric_limits<T>::digits;
    facts.highest = (whole_number{1} << facts.digits) - 1;
    facts.lowest = std::is_signed_v<T> ? -facts.highest - 1 : 0;
  } else if constexpr (complex<T>) {
    facts.sort = kind::complex;
    facts.digits = reckon::detail::precision_of<typename T::value_type>;
  } else {
    facts.digits = reckon::detail::precision_of<T>;
  }
  return facts;
}

template <std::size_t... All>
consteval std::array<type_facts, type_count> facts_from(std::index_sequence<All...> /*all*/) {
  static_assert(((std::get<All>(type_table).id == type{All}) && ...));
  return {facts_from(std::get<All>(type_table))...};
}

inline constexpr auto all_types = facts_from(std::make_index_sequence<type_count>{});

inline const type_facts& facts_of(type element) {
  return all_types[static_cast<std::size_t>(element)];
}

/// Whether it is an integer type or bool.
inline bool is_whole(type element) { return facts_of(element).highest != 0; }
inline bool is_signed_integer(type element) { return facts_of(element).lowest != 0; }
inline bool is_complex(type element) { return facts_of(element).sort == kind::complex; }

/// Returns the type of a complex number's parts, and any other type as it is.
inline type part_of(type element) {
  return element == type::complex64    ? type::float32
         : element == type::complex128 ? type::float64
                                       : element;
}

/// Whether a floating or complex type holds every value of `element`.
inline bool holds(type wide, type element) {
  const bool has_range = is_whole(element) || part_of(wide) == part_of(element) ||
                         facts_of(part_of(wide)).bytes > facts_of(part_of(element)).bytes;
  return !is_whole(wide) && has_range && facts_of(wide).digits >= facts_of(element).digits;
}

/// Returns the type of 64 bits that holds every integer of this type.
inline type widest(type element) { return is_signed_integer(element) ? type::int64 : type::uint64; }

/// Calls a lambda with `element` as its template argument.
template <class Visit>
void with_constant(type element, const Visit& visit) {
  [&]<std::size_t... All>(std::index_sequence<All...>) {
    ((element == type{All} ? visit.template operator()<type{All}>() : void()), ...);
  }(std::make_index_sequence<type_count>{});
}

} // namespace reckon_core
