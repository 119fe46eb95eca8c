// What each back end compiles. CMake makes a file for each function and element type, so that many
// cores can build them at once.
#pragma once

#include "core.hpp"
#include "elementwise.hpp"

#include <reckon/stream.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace reckon_core {

template <class Backend>
using stream = reckon::basic_stream<Backend>;

// These three are compiled for one type of elements, and are the quickest. The correction must be 0
// or 1, and only the first may be given a mask. Each returns whether it had a kernel for the job.

template <class Backend, type Element>
bool reduce_axes(const job& work, const stream<Backend>& on);

/// The job must have been through as_table().
template <class Backend, type Element>
bool reduce_keys(const job& work, const stream<Backend>& on);

template <class Backend, type Element>
bool reduce_windows(const job& work, const stream<Backend>& on);

/// The kernels that take elements of any real type, and every option.
enum class general_form : std::uint8_t {
  real,    ///< writes doubles, which have been rounded to the type of `out`
  whole,   ///< adds integers, and writes a wide_number for each result
  ordered, ///< writes a wide_number for an extreme, or an int64 for its position
};

template <class Backend, grouping Groups, general_form Form>
void reduce_any(const job& work, void* results, const stream<Backend>& on);

/// Appends the exact totals of the job's lines to `bytes`, as totals_format.hpp describes.
template <class Backend>
void append_totals(const job& work, bool has_squares, std::string& bytes,
                   const stream<Backend>& on);

template <class Backend, type Element>
void scan(const job& work, const stream<Backend>& on);

/// All of the job's arrays must have this type, which is floating or complex.
template <class Backend, type Element>
void multiply(const job& work, const stream<Backend>& on);

/// Runs an elementary function, or fills `out` with random numbers. The arrays must be packed.
template <class Backend, type Element>
void apply(const job& work, const stream<Backend>& on);

/// Runs logsumexp, softmax or log_softmax.
template <class Backend, type Element>
void weigh(const job& work, const stream<Backend>& on);

template <class Backend>
void map_elements(const map_job& work, const stream<Backend>& on);

template <class Backend>
void copy_elements(const copy_job& work, const stream<Backend>& on);

/// Copies packed complex numbers, and makes both parts NaN where either is.
template <class Backend>
void spread_nans(const array& from, const array& to, const stream<Backend>& on);

/// Copies the elements to `to`, with no gaps.
template <class Backend>
void pack(const array& from, void* to, const stream<Backend>& on);

/// An integer of 128 bits, or a double.
struct wide_number {
  static constexpr std::int64_t is_real = std::numeric_limits<std::int64_t>::lowest();

  std::uint64_t low; ///< or the bits of the double
  std::int64_t high; ///< or is_real
};

/// Packed numbers, and where they go as another type.
struct conversion {
  const void* from;
  type from_type;
  void* to;
  type to_type;
  std::size_t size;
  /// An integer may be given in several planes of `size` elements. It is then the sum of its
  /// element in each plane p, times 2^(p * plane_bits).
  std::size_t planes = 1;
  std::size_t plane_bits = 0;
  bool adds = false;     ///< whether an integer is added to what `to` holds
  bool is_wide = false;  ///< whether each number is a wide_number, whose NaN becomes no_value
  bool omit_nan = false; ///< whether a NaN counts as 0 in an integer or a bool

  static conversion between(const array& from, const array& to) {
    return {from.data, from.element, to.data, to.element, to.size()};
  }
};

/// Converts as operation::convert does.
template <class Backend>
void convert_numbers(const conversion& numbers, const stream<Backend>& on);

/// Waits, and returns whether convert_numbers() would saturate a number or round an integer. The
/// numbers must be going to an integer type or to float64.
template <class Backend>
bool has_misfit(const conversion& numbers, const stream<Backend>& on);

/// Waits, and returns the first position in a packed array of 64-bit integers whose bits, read as
/// unsigned, are from `least` to `most`. Returns reckon::npos if there is none.
template <class Backend>
std::size_t find_between(const array& words, std::uint64_t least, std::uint64_t most,
                         const stream<Backend>& on);

/// Waits, and throws key_error for the key at this position of a job from as_table().
template <class Backend>
void refuse_key(const job& work, std::size_t position, const stream<Backend>& on);

/// Joins the parts of an exception's message.
template <std::convertible_to<std::string_view>... Parts>
std::string message(const Parts&... parts) {
  std::string text = "reckon: ";
  (text.append(parts), ...);
  return text;
}

} // namespace reckon_core
