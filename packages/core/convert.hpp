// Conversions between element types. The types are run-time values, so one kernel serves all pairs.
#pragma once

#include "find.hpp"
#include "views.hpp"

#include <reckon/base/ieee.hpp>
#include <reckon/exact/leading_bits.hpp>
#include <reckon/exact/rounded.hpp>
#include <reckon/transform.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace reckon_core {

/// Holds any real element, or a sum of integers, exactly.
struct any_number {
  bool is_whole;
  whole_number whole;
  double real;

  template <floating T>
  [[nodiscard]] RECKON_HOST_DEVICE T rounded() const {
    if (!is_whole) {
      return detail::converted<T>(real);
    }
    const auto magnitude = static_cast<detail::uint128>(whole < 0 ? -whole : whole);
    if (magnitude >> 53 == 0) { // a double holds it
      return detail::converted<T>(static_cast<double>(static_cast<std::int64_t>(whole)));
    }
    return detail::rounded<T>(detail::leading_bits<2>{
        {static_cast<std::uint64_t>(magnitude >> 64), static_cast<std::uint64_t>(magnitude)},
        0,
        false,
        whole < 0,
        detail::category::ordinary});
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool is_nan() const { return !is_whole && detail::is_nan(real); }

  /// Rounds toward zero. NaN gives 0, and what no integer type holds gives a number that none
  /// holds.
  [[nodiscard]] RECKON_HOST_DEVICE whole_number truncated() const {
    if (is_whole || is_nan()) {
      return whole;
    }
    const double magnitude = real < 0 ? -real : real;
    const whole_number cut =
        magnitude < 0x1p64 ? static_cast<std::uint64_t>(magnitude) : whole_number{1} << 64;
    return real < 0 ? -cut : cut;
  }
};

/// Converts real numbers, which may become complex ones.
class converter {
public:
  explicit converter(const conversion& numbers)
      : numbers_(numbers), lowest_(facts_of(numbers.to_type).lowest),
        highest_(facts_of(numbers.to_type).highest) {}

  template <class Span>
  RECKON_HOST_DEVICE void operator()(std::size_t i, const Span& /*for_its_stream*/) const {
    any_number x = number(i);
    if (numbers_.is_wide && x.is_nan() && highest_ != 0) {
      x = {true, lowest_ != 0 ? lowest_ : highest_, 0};
    }
    store(i, x, every_type{});
  }

  /// Returns whether number i is a misfit.
  RECKON_HOST_DEVICE bool operator()(std::size_t i) const {
    const any_number x = number(i);
    if (numbers_.to_type == type::float64) {
      return x.is_whole && any_number{false, 0, x.rounded<double>()}.truncated() != x.whole;
    }
    return x.is_nan() ? !numbers_.omit_nan : x.truncated() < lowest_ || x.truncated() > highest_;
  }

private:
  using every_type = std::make_index_sequence<type_count>;

  [[nodiscard]] RECKON_HOST_DEVICE any_number number(std::size_t i) const {
    if (numbers_.is_wide) {
      const auto [low, high] = static_cast<const wide_number*>(numbers_.from)[i];
      return high == wide_number::is_real ? any_number{false, 0, detail::from_bits<double>(low)}
                                          : any_number{true, whole_number{high} << 64 | low, 0};
    }
    any_number x = load(numbers_.from, numbers_.from_type, i, every_type{});
    for (std::size_t plane = 1; plane < numbers_.planes; ++plane) {
      x.whole += static_cast<const std::int64_t*>(numbers_.from)[plane * numbers_.size + i] *
                 (whole_number{1} << (plane * numbers_.plane_bits));
    }
    if (numbers_.adds) {
      x.whole += load(numbers_.to, numbers_.to_type, i, every_type{}).whole;
    }
    return x;
  }

  template <std::size_t... All>
  RECKON_HOST_DEVICE static any_number load(const void* from, type element, std::size_t i,
                                            std::index_sequence<All...> /*all*/) {
    any_number x{};
    (void)((element == type{All} && (x = load_as<element_of<type{All}>>(from, i), true)) || ...);
    return x;
  }

  template <class T>
  RECKON_HOST_DEVICE static any_number load_as([[maybe_unused]] const void* from,
                                               [[maybe_unused]] std::size_t i) {
    if constexpr (std::same_as<T, bool>) { // a true byte need not be 1
      return {true, static_cast<const unsigned char*>(from)[i] != 0 ? 1 : 0, 0};
    } else if constexpr (std::integral<T>) {
      return {true, static_cast<const T*>(from)[i], 0};
    } else if constexpr (floating<T>) {
      return {false, 0, detail::as_double(static_cast<const T*>(from)[i])};
    } else {
      return {};
    }
  }

  template <std::size_t... All>
  RECKON_HOST_DEVICE void store(std::size_t i, const any_number& x,
                                std::index_sequence<All...> /*all*/) const {
    (void)((numbers_.to_type == type{All} && (store_as<element_of<type{All}>>(i, x), true)) || ...);
  }

  template <class T>
  RECKON_HOST_DEVICE void store_as(std::size_t i, const any_number& x) const {
    if constexpr (complex<T>) {
      using part = T::value_type;
      static_cast<part*>(numbers_.to)[2 * i] = x.rounded<part>();
      static_cast<part*>(numbers_.to)[2 * i + 1] = 0;
    } else if constexpr (floating<T>) {
      static_cast<T*>(numbers_.to)[i] = x.rounded<T>();
    } else if constexpr (std::same_as<T, bool>) {
      static_cast<bool*>(numbers_.to)[i] =
          x.is_nan() ? !numbers_.omit_nan : x.whole != 0 || !detail::is_zero(x.real);
    } else {
      const whole_number cut = x.truncated();
      static_cast<T*>(numbers_.to)[i] = static_cast<T>(cut < lowest_    ? lowest_
                                                       : cut > highest_ ? highest_
                                                                        : cut);
    }
  }

  conversion numbers_;
  whole_number lowest_;
  whole_number highest_;
};

/// The library runs this rounding to nearest, and keeping subnormals.
template <class To>
struct cast_to {
  template <class From>
  To operator()(From x) const {
    return static_cast<To>(detail::as_term(x));
  }
};

/// A GPU hides the choice of types behind its memory's time, but a CPU needs a loop for each pair.
/// Converts the commonest pairs so, and returns whether this is one.
template <type To>
bool convert_quickly(const conversion& numbers) {
  bool is_done = false;
  with_constant(numbers.from_type, [&]<type From>() {
    using T = element_of<From>;
    if constexpr (From != To && (floating<T> || (detail::integer<T> && To != type::boolean))) {
      is_done = numbers.to_type == To && numbers.planes == 1 && !numbers.adds && !numbers.is_wide &&
                (To != type::boolean || !numbers.omit_nan);
      if (is_done) {
        reckon::transform(std::span(static_cast<const T*>(numbers.from), numbers.size),
                          std::span(static_cast<element_of<To>*>(numbers.to), numbers.size),
                          cast_to<element_of<To>>{});
      }
    }
  });
  return is_done;
}

template <class Backend>
void convert_numbers(const conversion& numbers, const stream<Backend>& on) {
  if (is_complex(numbers.from_type)) {
    convert_numbers({numbers.from, part_of(numbers.from_type), numbers.to, part_of(numbers.to_type),
                     2 * numbers.size},
                    on);
    return;
  }
  if constexpr (std::same_as<Backend, reckon::cpu>) {
    if (convert_quickly<type::float64>(numbers) || convert_quickly<type::float32>(numbers) ||
        convert_quickly<type::boolean>(numbers)) {
      return;
    }
  }
  const array to = array::packed(numbers.to, numbers.to_type, {numbers.size});
  reckon::for_each_index(numbers.size, converter(numbers), span_of<std::byte>(to, on));
}

template <class Backend>
bool has_misfit(const conversion& numbers, const stream<Backend>& on) {
  return find_first(numbers.size, converter(numbers), on) != reckon::npos;
}

} // namespace reckon_core
