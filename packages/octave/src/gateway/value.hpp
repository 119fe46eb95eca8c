// A MATLAB array as the gateway works on it: in host memory, or kept on the device.
#pragma once

#include "core.hpp"
#include "elementwise.hpp"
#include "failure.hpp"
#include "types.hpp"

#include <reckon/device_vector.hpp>
#include <reckon/mex.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace reckon_matlab {

namespace in_mex = reckon::detail::in_mex;
using core::extents, core::type;

/// MATLAB's name for each type that it has is the core's, apart from these.
inline std::string_view class_name(type element) {
  const type part = core::part_of(element);
  return part == type::float64   ? "double"
         : part == type::float32 ? "single"
         : part == type::boolean ? "logical"
                                 : core::name_of(part);
}

/// MATLAB's classes, in the order of `type`.
inline constexpr mxClassID class_ids[core::type_count] = {
    mxLOGICAL_CLASS, mxINT8_CLASS,   mxINT16_CLASS,  mxINT32_CLASS,  mxINT64_CLASS,
    mxUINT8_CLASS,   mxUINT16_CLASS, mxUINT32_CLASS, mxUINT64_CLASS, mxVOID_CLASS,
    mxVOID_CLASS,    mxSINGLE_CLASS, mxDOUBLE_CLASS, mxSINGLE_CLASS, mxDOUBLE_CLASS};

inline bool is_integer(type element) { return core::facts_of(element).sort == core::kind::integer; }
inline type paired(type part) {
  return core::part_of(part) == type::float32 ? type::complex64 : type::complex128;
}

/// Returns the class of a sum or a statistic of these inputs.
inline type floating_class(type first, type second = type::float64) {
  const bool has_single =
      core::part_of(first) == type::float32 || core::part_of(second) == type::float32;
  const type part = has_single ? type::float32 : type::float64;
  return core::is_complex(first) || core::is_complex(second) ? paired(part) : part;
}

inline std::size_t count_of(const extents& size) {
  std::int64_t count = 1;
  for (const std::size_t extent : size) {
    if (__builtin_mul_overflow(count, extent, &count)) {
      fail(wrong_size, "an array of size ", text_of(size), " has too many elements");
    }
  }
  return static_cast<std::size_t>(count);
}

/// Returns a size with two dimensions or more, and no 1 at its end after those.
inline extents trimmed(const extents& size) {
  std::size_t rank = size.size();
  while (rank > 2 && size[rank - 1] == 1) {
    --rank;
  }
  extents made(size.begin(), size.begin() + rank);
  while (made.size() < 2) {
    made.push_back(1);
  }
  return made;
}

inline extents reversed(extents list) {
  std::ranges::reverse(list);
  return list;
}

/// Memory that the gateway has allocated. One of the members has it.
struct storage {
  reckon::device_vector<std::uint8_t> kept;
  in_mex::owned_array on_host{nullptr, mxDestroyArray};
};

/// The elements are packed, with the first dimension fastest. A complex one is a pair of parts. No
/// value changes once it has been computed, so copies may share their memory.
struct value {
  type element{};
  extents size;
  void* data = nullptr;
  bool is_kept = false;
  std::shared_ptr<storage> owner; ///< null for an argument of the call

  /// Returns a value whose elements the caller must write.
  static value unwritten(type element, const extents& size, bool is_kept) {
    value made{element, trimmed(size), nullptr, is_kept, std::make_shared<storage>()};
    const std::size_t parts = count_of({made.count(), core::is_complex(element) ? 2U : 1U});
    if (is_kept) {
      made.owner->kept = {count_of({made.count(), core::bytes_of(element)}), reckon::uninitialized};
      made.data = made.owner->kept.data();
    } else {
      const auto rows = static_cast<mwSize>(parts);
      made.owner->on_host.reset(
          element == type::boolean ? mxCreateLogicalMatrix(rows, 1)
                                   : mxCreateUninitNumericMatrix(rows, 1, made.class_id(), mxREAL));
      made.data = mxGetData(made.owner->on_host.get());
    }
    return made;
  }

  static value scalar(double number) {
    value made = unwritten(type::float64, {1, 1}, false);
    *static_cast<double*>(made.data) = number;
    return made;
  }

  [[nodiscard]] mxClassID class_id() const { return class_ids[static_cast<std::size_t>(element)]; }
  [[nodiscard]] std::size_t count() const { return count_of(size); }
  [[nodiscard]] std::size_t bytes() const { return count() * core::bytes_of(element); }
  [[nodiscard]] std::size_t extent(std::size_t k) const { return k < size.size() ? size[k] : 1; }
  [[nodiscard]] bool is_complex() const { return core::is_complex(element); }
  [[nodiscard]] bool is_scalar() const { return count() == 1; }
  [[nodiscard]] bool is_matrix() const { return size.size() == 2; }
  [[nodiscard]] bool is_vector() const { return is_matrix() && (size[0] == 1 || size[1] == 1); }
  [[nodiscard]] bool is_0_by_0() const { return size == extents{0, 0}; }

  /// The core's number for the device.
  [[nodiscard]] int device() const {
    return is_kept && core::has_gpu() ? reckon::stream().device() : -1;
  }

  /// MATLAB's first dimension is the core's last axis.
  [[nodiscard]] core::array layout() const {
    return core::array::packed(data, element, reversed(size));
  }

  /// Returns the same elements with another size, which this does not trim.
  [[nodiscard]] value as(const extents& other) const {
    return {element, other, data, is_kept, owner};
  }
  [[nodiscard]] value as_column() const { return as({count(), 1}); }

  template <class T>
  [[nodiscard]] std::span<T> on_host() const {
    return {static_cast<T*>(data), count()};
  }

  [[nodiscard]] reckon::device_span<std::uint8_t> kept_bytes() const {
    return reckon::device_span<std::uint8_t>::from_device_pointer(static_cast<std::uint8_t*>(data),
                                                                  bytes(), {});
  }
};

/// What element-wise kernels have found since the host last looked. They cannot raise an error
/// themselves, and the host does not wait for them.
class troubles {
public:
  static unsigned* address() {
    if (!flags()) {
      flags().emplace(1);
    }
    return flags()->data(); // NOLINT(bugprone-unchecked-optional-access): it was just made
  }

  /// Raises the error for any trouble. It waits, unless no kernel could have had any.
  static void raise() {
    const auto looked_at = std::exchange(flags(), std::nullopt);
    raise(looked_at ? looked_at->get(0) : 0);
  }

  static void raise(unsigned found) {
    if ((found & core::complex_result) != 0) {
      fail("reckon:complexResult",
           "a root, a logarithm or a power of a negative number is complex; use gather");
    }
    if ((found & core::nan_as_truth) != 0) {
      fail("MATLAB:nologicalnan", "a NaN was used as a logical value");
    }
  }

private:
  static std::optional<reckon::device_vector<unsigned>>& flags() {
    // This is never destroyed, because CUDA may have shut down by then.
    static auto* const only = new std::optional<reckon::device_vector<unsigned>>();
    return *only;
  }
};

/// Returns the value on the device, and uploads it if it is not there.
inline value kept(const value& x) {
  if (x.is_kept) {
    return x;
  }
  const value made = value::unwritten(x.element, x.size, true);
  reckon::copy(std::span(static_cast<const std::uint8_t*>(x.data), x.bytes()), made.kept_bytes());
  return made.as(x.size);
}

/// Returns the value in host memory. If it is not there, this waits and downloads it.
inline value gathered(const value& x) {
  if (!x.is_kept) {
    return x;
  }
  troubles::raise();
  const value made = value::unwritten(x.element, x.size, false);
  reckon::copy(x.kept_bytes(), std::span(static_cast<std::uint8_t*>(made.data), x.bytes()));
  return made.as(x.size);
}

inline value placed(const value& x, bool is_kept) { return is_kept ? kept(x) : gathered(x); }

/// Runs a job on `x`, with the axes that it reduces kept as extents of 1.
inline value computed(core::job& work, const value& x, type result) {
  work.x = x.layout();
  work.device = x.device();
  work.keepdims = !work.bins;
  const extents shape = core::settle(work);
  value out = value::unwritten(result, reversed(shape), x.is_kept);
  work.out = core::array::packed(out.data, result, shape);
  core::run(work);
  return out;
}

/// Converts as the core does, which truncates to an integer. A real class stays real.
inline value converted(const value& x, type to) {
  if (x.element == to) {
    return x;
  }
  core::job work;
  work.what = core::operation::convert;
  return computed(work, x, to);
}

} // namespace reckon_matlab
