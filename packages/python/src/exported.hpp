// Reads the arrays that any library exports through DLPack.
#pragma once

#include "arguments.hpp"
#include "core.hpp"
#include "numpy_arrays.hpp"
#include "types.hpp"

#include <nanobind/ndarray.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace reckon_python {

/// Keeps the memory of a DLPack capsule alive.
using exported = nb::ndarray<nb::ro>;

inline std::optional<core::type> type_of(nb::dlpack::dtype given) {
  for (const core::type_facts& each : core::all_types) {
    using enum nb::dlpack::dtype_code;
    const auto code = each.id == core::type::boolean     ? Bool
                      : each.id == core::type::bfloat16  ? Bfloat
                      : core::is_complex(each.id)        ? Complex
                      : core::is_signed_integer(each.id) ? Int
                      : core::is_whole(each.id)          ? UInt
                                                         : Float;
    if (8 * each.bytes == given.bits && static_cast<std::uint8_t>(code) == given.code &&
        given.lanes == 1) {
      return each.id;
    }
  }
  return {};
}

/// Returns the elements of a plain NumPy array, or of a capsule, which `owner` then keeps.
inline core::array array_of(nb::handle object, exported& owner) {
  if (const auto plain = plain_array(object)) {
    return *plain;
  }
  owner = nb::cast<exported>(object, false);
  const auto element = type_of(owner.dtype());
  if (!element) {
    throw core::type_error("reckon: elements of this type are not supported");
  }
  core::array made{const_cast<void*>(owner.data()), *element, {}, {}};
  for (std::size_t k = 0; k < owner.ndim(); ++k) {
    // CuPy 14.2 divides a negative stride in bytes as if it were unsigned. This undoes that, and
    // leaves a correct stride as it is.
    const std::size_t in_bytes = static_cast<std::size_t>(owner.stride(k)) * owner.itemsize();
    made.add_axis(owner.shape(k),
                  static_cast<std::ptrdiff_t>(in_bytes) >> std::countr_zero(owner.itemsize()));
  }
  if (made.data == nullptr && made.size() != 0) {
    throw core::type_error("reckon: the array has no memory; pass one that stores its elements");
  }
  return made;
}

} // namespace reckon_python
