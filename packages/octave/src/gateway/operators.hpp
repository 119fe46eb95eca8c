// Arithmetic, comparisons and logic, with MATLAB's classes and implicit expansion.
#pragma once

#include "arguments.hpp"
#include "selection.hpp"
#include "value.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace reckon_matlab {

using core::formula;

inline extents expanded_size(const value& x, const value& y) {
  extents size;
  for (std::size_t k = 0; k < std::max(x.size.size(), y.size.size()); ++k) {
    if (x.extent(k) != y.extent(k) && x.extent(k) != 1 && y.extent(k) != 1) {
      fail("MATLAB:sizeDimensionsMustMatch", "arrays of the sizes ", text_of(x.size), " and ",
           text_of(y.size), " are not compatible");
    }
    size.push_back(x.extent(k) != 1 ? x.extent(k) : y.extent(k));
  }
  return size;
}

/// Returns the core's form of a real input, repeated to fill `size`. A scalar in host memory goes
/// to a kernel by value. Anything else is uploaded into `x`, if the results are to be kept.
inline core::operand operand_of(value& x, const extents& size, bool is_kept) {
  core::operand made;
  made.element = x.element;
  if (x.is_scalar() && !x.is_kept) {
    std::memcpy(&made.constant, x.data, x.bytes());
  } else {
    x = placed(x, is_kept);
    made.data = x.data;
  }
  auto stride = static_cast<std::ptrdiff_t>(x.count());
  for (std::size_t k = size.size(); k-- > 0;) {
    stride /= static_cast<std::ptrdiff_t>(std::max<std::size_t>(x.extent(k), 1));
    made.add_axis(size[k], x.extent(k) != 1 ? stride : 0);
  }
  return made;
}

/// Applies a formula to real numbers. Beside a single, a double is rounded first, as in MATLAB.
inline value mapped(formula what, value x, value y) {
  const extents size = expanded_size(x, y);
  const bool is_kept = x.is_kept || y.is_kept;
  const type floating = floating_class(x.element, y.element);
  value out = value::unwritten(what < formula::equal ? floating : type::boolean, size, is_kept);
  core::map_job work{.what = what,
                     .x = operand_of(x, size, is_kept),
                     .y = operand_of(y, size, is_kept),
                     .out = core::array::packed(out.data, out.element, reversed(size)),
                     .in_floats = floating == type::float32 && what < formula::both &&
                                  !is_integer(x.element) && !is_integer(y.element),
                     .device = out.device()};
  unsigned found = 0;
  if (what == formula::root ||
      (what >= formula::both && !(core::is_whole(x.element) && core::is_whole(y.element)))) {
    work.troubles = work.device < 0 ? &found : troubles::address();
  }
  core::run(work);
  troubles::raise(found);
  return out;
}

/// For a formula of one input.
inline value mapped(formula what, const value& x) {
  static constinit bool nothing = false;
  return mapped(what, x, {type::boolean, {1, 1}, &nothing, false, {}});
}

/// Returns a value's parts along a new first dimension, which for real numbers has an extent of 1.
inline value parts_of(const value& x) {
  value parts = x.as({x.is_complex() ? 2U : 1U});
  parts.element = core::part_of(x.element);
  for (const std::size_t extent : x.size) {
    parts.size.push_back(extent);
  }
  return parts;
}

inline value complex_of(const value& parts) {
  value made = parts.as(trimmed({parts.size.begin() + 1, parts.size.end()}));
  made.element = paired(parts.element);
  return made;
}

/// Returns complex numbers with the real parts of `x`, and this imaginary part.
inline value with_imaginary(const value& x, type part, double imaginary) {
  const value out = parts_of(value::unwritten(paired(part), x.size, x.is_kept));
  const positions each = positions::range(x.count());
  put(out.as({2, x.count()}), {positions::range(1, 0), each}, converted(x, part));
  put(out.as({2, x.count()}), {positions::range(1, 1), each},
      converted(value::scalar(imaginary), part));
  return complex_of(out);
}

inline void refuse_integers(const value& x) {
  if (is_integer(x.element)) {
    fail(unsupported, "arithmetic on ", class_name(x.element),
         " is not supported; convert it with double");
  }
}

inline void refuse_complex(const value& x) {
  if (x.is_complex()) {
    fail(unsupported, "this does not take complex numbers; use gather");
  }
}

inline value arithmetic(formula what, value x, value y) {
  refuse_integers(x);
  refuse_integers(y);
  if (!x.is_complex() && !y.is_complex()) {
    return mapped(what, x, y);
  }
  expanded_size(x, y); // so that an error has the users' sizes
  if (what == formula::plus || what == formula::minus) {
    // These are the zeros that leave the sign of the other imaginary part as it is.
    const type part = core::part_of(floating_class(x.element, y.element));
    x = x.is_complex() ? x : with_imaginary(x, part, -0.0);
    y = y.is_complex() ? y : with_imaginary(y, part, what == formula::plus ? -0.0 : 0.0);
  } else if (what == formula::times) {
    refuse_complex(x.is_complex() ? y : x);
  } else {
    refuse_complex(what == formula::divide || y.is_complex() ? y : x);
  }
  return complex_of(mapped(what, parts_of(x), parts_of(y)));
}

/// Converts as MATLAB does, which rounds to an integer. Complex numbers stay complex.
inline value cast(const value& x, type to) {
  if (x.is_complex() && core::is_whole(to)) {
    fail(unsupported, "complex numbers cannot become ", class_name(to));
  }
  if (core::is_whole(x.element) || !core::is_whole(to)) {
    return converted(x, x.is_complex() ? paired(to) : to);
  }
  return to == type::boolean ? mapped(formula::either, x)
                             : converted(mapped(formula::round, x), to);
}

template <formula What>
void binary(const call& c) {
  c.takes_at_most(2);
  c.give(arithmetic(What, c.operand(0), c.operand(1)));
}

inline void left_divide(const call& c) {
  c.takes_at_most(2);
  c.give(arithmetic(formula::divide, c.operand(1), c.operand(0)));
}

/// `/`, where it is the same as `./`.
inline void divide_by_scalar(const call& c) {
  c.takes_at_most(2);
  const value y = c.operand(1);
  if (!y.is_scalar()) {
    fail(unsupported,
         "the divisor must be a scalar; use ./ for elements, or gather to solve a system");
  }
  c.give(arithmetic(formula::divide, c.operand(0), y));
}

template <formula What, bool Swaps = false>
void relation(const call& c) {
  c.takes_at_most(2);
  const value x = c.operand(0);
  const value y = c.operand(1);
  refuse_complex(x);
  refuse_complex(y);
  expanded_size(x, y);
  const value out = Swaps ? mapped(What, y, x) : mapped(What, x, y);
  // `switch` compares scalars with ==, and Octave takes any object that it gets back for false.
  c.give(What == formula::equal && out.is_scalar() ? gathered(out) : out);
}

template <formula What>
void unary(const call& c) {
  c.takes_at_most(1);
  const value x = c.operand(0);
  if constexpr (What >= formula::floor) {
    if (is_integer(x.element)) {
      c.give(x);
      return;
    }
  }
  refuse_integers(x);
  if constexpr (What == formula::absolute || What == formula::root) {
    refuse_complex(x);
  }
  c.give(x.is_complex() ? complex_of(mapped(What, parts_of(x))) : mapped(What, x));
}

inline void unary_plus(const call& c) {
  const value x = c.operand(0);
  c.give(x.element == type::boolean ? converted(x, type::float64) : x);
}

inline void logical_not(const call& c) {
  const value x = c.operand(0);
  refuse_complex(x);
  c.give(mapped(formula::only_one, x, value::scalar(1)));
}

inline void is_nan(const call& c) {
  c.takes_at_most(1);
  const value x = c.operand(0);
  if (!x.is_complex()) {
    c.give(mapped(formula::is_nan, x));
    return;
  }
  const value parts = mapped(formula::is_nan, parts_of(x));
  c.give(along({0}, job_for(core::operation::sum), parts, type::boolean).as(x.size));
}

template <type To>
void convert(const call& c) {
  c.takes_at_most(1);
  c.give(cast(c.operand(0), To));
}

} // namespace reckon_matlab
