// Makes the records of the general kernels from elements of any real type, a mask, and keys.
#pragma once

#include "any_source.hpp"
#include "groupings.hpp"
#include "operations.hpp"
#include "whole_statistics.hpp"

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// What stands for an element in a reduction.
enum class term_is : std::uint8_t { itself, magnitude, one, one_unless_zero };

/// Converts the elements of a job's inputs, and says which are left out.
struct any_terms {
  reading x;
  reading y;
  term_is term;
  bool omit_nan;

  static any_terms of(const job& work) {
    const term_is term = work.what == operation::count                ? term_is::one
                         : work.what == operation::norm_0             ? term_is::one_unless_zero
                         : family_of(work.what) == family::magnitudes ? term_is::magnitude
                                                                      : term_is::itself;
    return {reading::of(work.x.element),
            reading::of(work.y ? work.second().element : work.x.element), term, work.omit_nan};
  }

  [[nodiscard]] RECKON_HOST_DEVICE detail::maybe<double> real(std::uint64_t bits) const {
    const double value = x.real(bits);
    const bool kept = !(omit_nan && detail::is_nan(value));
    if (term == term_is::itself) {
      return {value, kept};
    }
    if (term == term_is::magnitude) {
      return {detail::from_bits<double>(detail::magnitude_bits(value)), kept};
    }
    return {term == term_is::one || !detail::is_zero(value) ? 1.0 : 0.0, kept};
  }

  [[nodiscard]] RECKON_HOST_DEVICE whole_number whole(std::uint64_t bits) const {
    const whole_number value = x.whole(bits);
    return term == term_is::magnitude && value < 0 ? -value : value;
  }
};

// Each of these takes a mask's byte, and the bits of an element of each input.

struct real_term : any_terms {
  using record = detail::record<double, 1>;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a) const {
    const detail::maybe<double> got = real(a);
    return {{{got.value}}, keeps != 0 && got.kept};
  }
};

struct real_pair : any_terms {
  using record = detail::record<double, 2>;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a,
                                                      std::uint64_t b) const {
    const double first = x.real(a);
    const double second = y.real(b);
    return {{{first, second}},
            keeps != 0 && !(omit_nan && (detail::is_nan(first) || detail::is_nan(second)))};
  }
};

struct whole_term : any_terms {
  using record = detail::record<wholes<1>, 1>;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a) const {
    return {{{{{whole(a)}}}}, keeps != 0};
  }
};

struct whole_pair : any_terms {
  using record = detail::record<wholes<2>, 1>;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a,
                                                      std::uint64_t b) const {
    return {{{{{x.whole(a), y.whole(b)}}}}, keeps != 0};
  }
};

struct ordered_term : any_terms {
  using record = detail::record<std::uint64_t, 1>;

  any_order order;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a) const {
    if (x.is_whole) {
      return {{{order.key_of(whole(a))}}, keeps != 0};
    }
    const detail::maybe<double> got = real(a);
    return {{{order.key_of(got.value)}}, keeps != 0 && got.kept};
  }
};

/// Also takes the element's key, and leaves the element out if that is -1.
template <class Pick>
struct unless_keyless {
  using record = Pick::record;

  Pick pick;
  bool skips_minus_one;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a,
                                                      std::int64_t key) const {
    return pick(skips_minus_one && key == -1 ? 0 : keeps, a);
  }
};

/// Calls `pick` as a function. The kernels for windows read in many places, and with a copy of its
/// branches at each they take minutes to compile.
template <class Pick>
struct not_inlined {
  using record = Pick::record;

  Pick pick;

  RECKON_HOST_DEVICE detail::maybe<record> operator()(unsigned char keeps, std::uint64_t a) const {
    detail::maybe<record> got;
    picked(pick, keeps, a, got);
    return got;
  }

  // The result is a parameter because nvcc 12.2 crashes if this function returns 128-bit integers.
  [[gnu::noinline]] RECKON_HOST_DEVICE static void
  picked(Pick own, unsigned char keeps, std::uint64_t a, detail::maybe<record>& got) {
    got = own(keeps, a);
  }
};

/// Returns the leaf of a job's mask. With no mask it has the strides of `x`, and reads nothing.
template <class Backend>
tensor_leaf<mask_source, Backend> mask_of(const job& work, const stream<Backend>& on) {
  if (work.mask) {
    return tensor_of<mask_source>(*work.mask, on);
  }
  return {{}, tensor_of<any_source>(work.x, on).shape};
}

/// Returns the view that passes the mask, `x` and any more leaves to `pick`.
template <class Pick, class Backend, class... More>
auto any_records(const job& work, const Pick& pick, const stream<Backend>& on,
                 const More&... more) {
  return view_with<Backend>(picked_records<Pick, 2 + sizeof...(More)>{pick}, mask_of(work, on),
                            tensor_of<any_source>(work.x, on), more...);
}

} // namespace reckon_core
