// Reads elements whose type is a run-time value, so that one kernel serves them all, and converts
// them as it reads.
#pragma once

#include "core.hpp"
#include "types.hpp"

#include <reckon/exact/rounded.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace reckon_core {

/// Gives the bits of each element.
struct any_source {
  using value_type = std::uint64_t;

  const std::byte* data;
  std::size_t bytes;

  static any_source at(const void* first, type element) {
    return {static_cast<const std::byte*>(first), facts_of(element).bytes};
  }

  RECKON_HOST_DEVICE std::uint64_t operator[](std::size_t i) const {
    return bytes == 8   ? load<std::uint64_t>(i)
           : bytes == 4 ? load<std::uint32_t>(i)
           : bytes == 2 ? load<std::uint16_t>(i)
                        : load<std::uint8_t>(i);
  }

  [[nodiscard]] RECKON_HOST_DEVICE any_source from(std::size_t i) const {
    return {data + i * bytes, bytes};
  }

private:
  template <class Word>
  [[nodiscard]] RECKON_HOST_DEVICE std::uint64_t load(std::size_t i) const {
    Word word = 0;
    std::memcpy(&word, __builtin_assume_aligned(data + i * sizeof word, sizeof word), sizeof word);
    return word;
  }
};

/// Gives the bytes of a mask, or 1 for each element if there is no mask.
struct mask_source {
  using value_type = unsigned char;

  const unsigned char* data;

  RECKON_HOST_DEVICE unsigned char operator[](std::size_t i) const {
    return data != nullptr ? data[i] : 1;
  }

  [[nodiscard]] RECKON_HOST_DEVICE mask_source from(std::size_t i) const {
    return {data != nullptr ? data + i : nullptr};
  }
};

/// Says what the bits from an any_source mean.
struct reading {
  type element;
  bool is_whole;
  bool is_signed;
  unsigned char unused_bits;

  static reading of(type element) {
    return {element, reckon_core::is_whole(element), is_signed_integer(element),
            static_cast<unsigned char>(64 - 8 * facts_of(element).bytes)};
  }

  [[nodiscard]] RECKON_HOST_DEVICE whole_number whole(std::uint64_t bits) const {
    if (is_signed) {
      return static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
    }
    return element == type::boolean && bits != 0 ? 1 : bits; // a true byte need not be 1
  }

  /// This is exact, except for an integer of more than 53 significant bits.
  [[nodiscard]] RECKON_HOST_DEVICE double real(std::uint64_t bits) const {
    using reckon::detail::as_double, reckon::detail::from_bits;
    if (element == type::float64) {
      return from_bits<double>(bits);
    }
    if (element == type::float32) {
      return as_double(from_bits<float>(static_cast<std::uint32_t>(bits)));
    }
    if (is_whole) {
      return is_signed ? static_cast<double>(static_cast<std::int64_t>(whole(bits)))
                       : static_cast<double>(static_cast<std::uint64_t>(whole(bits)));
    }
    const auto half = static_cast<std::uint16_t>(bits);
    return element == type::float16 ? as_double(from_bits<reckon::float16>(half))
                                    : as_double(from_bits<reckon::bfloat16>(half));
  }
};

/// Gives keys of 32 or 64 bits. It has no branch, so a kernel can have many loads in flight.
struct key_source {
  using value_type = std::int64_t;

  const std::byte* data;
  std::size_t bytes;
  bool is_signed;

  static key_source at(const void* first, type element) {
    return {static_cast<const std::byte*>(first), facts_of(element).bytes,
            is_signed_integer(element)};
  }

  RECKON_HOST_DEVICE std::int64_t operator[](std::size_t i) const {
    const std::uint32_t low = word_at(i * bytes);
    const std::uint32_t last = word_at(i * bytes + bytes - 4);
    const std::uint32_t sign = is_signed ? 0 - (low >> 31) : 0;
    return static_cast<std::int64_t>(std::uint64_t{bytes == 8 ? last : sign} << 32 | low);
  }

private:
  [[nodiscard]] RECKON_HOST_DEVICE std::uint32_t word_at(std::size_t offset) const {
    std::uint32_t word = 0;
    std::memcpy(&word, __builtin_assume_aligned(data + offset, sizeof word), sizeof word);
    return word;
  }
};

} // namespace reckon_core
