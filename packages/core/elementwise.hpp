// The core's work on each element, which lets a package keep a whole loop on the device. Each
// function runs on the CPU if `device` is -1, and is otherwise enqueued on that GPU's default
// stream. None waits. The caller has checked the shapes, the types and the offsets.
#pragma once

#include "core.hpp"

#include <cstddef>
#include <cstdint>

namespace reckon_core {

enum class formula : std::uint8_t {
  // These give a floating-point number. Each is one IEEE operation, and has the usual NaN.
  plus,
  minus,
  times,
  divide,
  least,      ///< of x and y, where -0 is less than +0; it is NaN only if both are
  greatest,   ///< the same
  unless_nan, ///< x, or y if x is NaN
  negative,
  absolute,
  root,
  floor,
  ceil,
  round, ///< with a tie away from zero
  // These give a bool. They compare integers exactly.
  equal,
  unequal,
  less,
  at_most,
  is_nan,
  // These take each number as true unless it is zero.
  both,
  either,
  only_one,
};

/// Flags for the elements that have no result.
enum trouble : std::uint8_t {
  complex_result = 1, ///< the root of a negative number
  nan_as_truth = 2,
};

/// Real elements of any type. If `data` is null, every element is `constant`.
struct operand : array {
  std::uint64_t constant = 0; ///< the bits of a number of that type
};

/// The inputs have the shape of `out`, which is packed, and is float32, float64 or bool.
struct map_job {
  formula what{};
  operand x;
  operand y;
  array out;
  bool in_floats = false;       ///< whether each input is first rounded to float32
  unsigned* troubles = nullptr; ///< in the device's memory, and gets those flags; it may be null
  int device = -1;
};

void run(const map_job& work);

/// The offsets of some elements along one axis, in elements.
struct offsets {
  std::size_t count = 1;
  std::ptrdiff_t step = 0;
  /// In the device's memory. If it is not null it replaces `step`, and a negative entry is skipped.
  const std::int64_t* table = nullptr;
};

/// Copies between some elements of one array and all of another. Element i + j * inner.count of the
/// packed array goes with the one at inner[i] + outer[j] in the indexed one.
struct copy_job {
  std::size_t bytes = 0; ///< of an element
  void* indexed = nullptr;
  offsets inner;
  offsets outer;
  void* packed = nullptr;
  bool writes_indexed = false; ///< no two elements may then have one offset
  /// If `packed` is null, every element written is this.
  std::uint64_t constant[2] = {};
  const bool* mask = nullptr; ///< if not null, an element is copied only where this is true
  int device = -1;
};

void run(const copy_job& work);

} // namespace reckon_core
