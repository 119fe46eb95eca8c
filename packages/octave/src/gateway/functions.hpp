// The elementary functions, softmax and random numbers.
#pragma once

#include "arguments.hpp"
#include "operators.hpp"
#include "reductions.hpp"
#include "value.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace reckon_matlab {

inline value real_input(const value& x) {
  refuse_integers(x);
  refuse_complex(x);
  return x;
}

/// Has reckon:complexResult raised if any element is negative, as taking its root does.
inline void refuse_negative(const value& x) { mapped(formula::root, x); }

template <operation What>
void function_of_one(const call& c) {
  c.takes_at_most(1);
  const value x = real_input(c.operand(0));
  if constexpr (What == operation::log || What == operation::rsqrt) {
    refuse_negative(x);
  } else if constexpr (What == operation::log1p) {
    refuse_negative(mapped(formula::plus, x, value::scalar(1)));
  }
  core::job work = job_for(What);
  c.give(computed(work, x, floating_class(x.element)));
}

/// Beside a single, a double is rounded first, as in MATLAB.
inline value of_two(operation what, const value& x, const value& y) {
  const std::size_t rank = expanded_size(x, y).size();
  const auto prepared = [rank, is_kept = x.is_kept || y.is_kept](const value& own) {
    value made = placed(real_input(own), is_kept);
    while (made.size.size() < rank) { // the core lines up the other end of the sizes
      made.size.push_back(1);
    }
    return made;
  };
  const value second = prepared(y);
  core::job work = job_for(what);
  work.y = second.layout();
  return computed(work, prepared(x), floating_class(x.element, y.element));
}

inline void angle_of(const call& c) {
  c.takes_at_most(2);
  c.give(of_two(operation::atan2, c.operand(0), c.operand(1)));
}

/// `.^`, or if `OnlyScalars` `^`.
template <bool OnlyScalars>
void power(const call& c) {
  c.takes_at_most(2);
  const value x = c.operand(0);
  const value y = real_input(c.operand(1));
  if (OnlyScalars && !(x.is_scalar() && y.is_scalar())) {
    fail(unsupported, "^ takes only scalars; use .^ for elements");
  }
  const type result = floating_class(real_input(x).element, y.element);
  const value exponent = converted(y, result);
  if (y.is_scalar() && !y.is_kept && converted(y, type::float64).on_host<double>()[0] == 2) {
    const value base = converted(x, result);
    c.give(arithmetic(formula::times, base, base));
    return;
  }
  const value fractions = mapped(formula::unequal, exponent, mapped(formula::floor, exponent));
  if (!y.is_scalar() || y.is_kept || fractions.on_host<bool>()[0]) {
    refuse_negative(mapped(formula::times, converted(x, result), fractions));
  }
  c.give(of_two(operation::pow, x, exponent));
}

template <operation What>
void of_logits(const call& c) {
  const options given(c.from(1), 1, {});
  const value x = real_input(c.operand(0));
  c.give(along(dimensions_of(x, given[0]), job_for(What), x, floating_class(x.element)));
}

/// Takes a seed, a sequence, an array to imitate, and perhaps the first index.
template <operation What>
void random_like(const call& c) {
  c.takes_at_most(4);
  const value like = c.operand(2);
  if (core::is_whole(like.element) || like.is_complex()) {
    fail(wrong_type, "the array must be real, and single or double");
  }
  core::job work = job_for(What);
  const std::size_t words = c.from(3).empty() ? 2 : 3;
  for (std::size_t i = 0; i < words; ++i) {
    const value given = gathered(c.operand(i < 2 ? i : 3));
    const double near = given.is_scalar() && !given.is_complex()
                            ? converted(given, type::float64).on_host<double>()[0]
                            : -1;
    const bool is_whole = is_integer(given.element) || (near <= 0x1p53 && near == std::floor(near));
    if (!is_whole || near < 0) {
      fail(invalid_argument,
           "a seed, a sequence or an index is a whole number from 0 to 2^53, or a uint64");
    }
    work.counter.at(i) = converted(given, type::uint64).on_host<std::uint64_t>()[0];
  }
  c.give(computed(work, like, like.element));
}

} // namespace reckon_matlab
