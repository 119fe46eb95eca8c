// Making, reshaping, transposing and joining arrays.
#pragma once

#include "arguments.hpp"
#include "operators.hpp"
#include "selection.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace reckon_matlab {

inline void upload(const call& c) {
  c.takes_at_most(1);
  c.give(c.in.empty() ? value::unwritten(type::float64, {0, 0}, true) : kept(c.operand(0)));
}

inline void gather(const call& c) {
  if (c.in.size() != c.out.size()) {
    fail(invalid_argument, "there must be one output for each input");
  }
  for (std::size_t k = 0; k < c.in.size(); ++k) {
    c.out[k] = is_object(c.in[k]) ? array_for(gathered(c.operand(k))) : mxDuplicateArray(c.in[k]);
  }
}

inline std::size_t extent_from(double number) {
  if (!is_whole_from(0, number) || number > 0x1p53) {
    fail(invalid_argument, "a size must be a whole number");
  }
  return static_cast<std::size_t>(number);
}

/// zeros(...) and ones(...), whose last arguments may be "like" and an array.
template <int Number>
void fill(const call& c) {
  const bool has_like = c.in.size() > 1 && word_of(c.in[c.in.size() - 2]) == "like";
  extents size;
  for (const mxArray* const each : c.in.first(c.in.size() - (has_like ? 2 : 0))) {
    if (is_text(each)) {
      fail(unsupported, "beside a reckon.array, the only option is \"like\"");
    }
    const value numbers = numbers_of(each);
    for (const double extent : numbers.on_host<double>()) {
      size.push_back(extent_from(extent < 0 ? 0 : extent));
    }
  }
  if (size.size() == 1) {
    size.push_back(size[0]);
  }
  const value like = has_like ? c.operand(c.in.size() - 1) : value::scalar(0);
  c.give(filled(like.element, size, like.is_kept, Number));
}

inline void reshape(const call& c) {
  const value x = c.operand(0);
  extents size;
  std::optional<std::size_t> unknown;
  for (const mxArray* const each : c.from(1)) {
    if (is_left_out(each) && !unknown) {
      unknown = size.size();
      size.push_back(1);
      continue;
    }
    const value numbers = numbers_of(each);
    if (c.in.size() > 2 && !numbers.is_scalar()) {
      fail(invalid_argument, "each size must be a scalar, and only one may be []");
    }
    for (const double extent : numbers.on_host<double>()) {
      size.push_back(extent_from(extent));
    }
  }
  if (size.size() < 2) {
    fail(invalid_argument, "a size has two dimensions or more");
  }
  if (unknown) {
    size[*unknown] = x.count() / std::max<std::size_t>(count_of(size), 1);
  }
  if (count_of(size) != x.count()) {
    fail("MATLAB:getReshapeDims:notSameNumel", "an array of size ", text_of(x.size),
         " cannot take that size, which has another number of elements");
  }
  c.give(x.as(size));
}

template <bool Conjugates>
void transpose(const call& c) {
  const value x = c.operand(0);
  if (!x.is_matrix()) {
    fail("MATLAB:transpose:NDArray", "only a matrix has a transpose");
  }
  const value out = value::unwritten(x.element, reversed(x.size), x.is_kept);
  selected from(x, all_of(x.size));
  from.work.inner = {x.size[1], static_cast<std::ptrdiff_t>(x.size[0])};
  from.work.outer = {x.size[0], 1};
  from.work.packed = out.data;
  core::run(from.work);
  if (!Conjugates || !x.is_complex()) {
    c.give(out);
    return;
  }
  const value signs = filled(type::float64, {2, 1}, false, 1);
  signs.on_host<double>()[1] = -1;
  c.give(complex_of(mapped(formula::times, parts_of(out), signs)));
}

/// Returns MATLAB's class for arrays that are joined: the first integer, single, double, or
/// logical.
inline type joined_class(const std::vector<value>& pieces) {
  type found = type::boolean;
  for (const value& each : pieces) {
    if (!is_integer(found) && each.element != type::boolean) {
      found = is_integer(each.element) ? each.element : floating_class(found, each.element);
    }
  }
  return found;
}

/// Joins arrays along a dimension that counts from 0. An empty matrix that does not fit is left
/// out.
inline value joined(std::vector<value> pieces, std::size_t dimension) {
  const type element = joined_class(pieces);
  const bool is_kept = std::ranges::any_of(pieces, &value::is_kept);
  std::erase_if(pieces, [](const value& each) { return each.is_0_by_0(); });
  const auto fit = [dimension](const value& a, const value& b) {
    for (std::size_t k = 0; k < std::max(a.size.size(), b.size.size()); ++k) {
      if (k != dimension && a.extent(k) != b.extent(k)) {
        return false;
      }
    }
    return true;
  };
  if (const auto full = std::ranges::find_if(pieces, &value::count); full != pieces.end()) {
    std::erase_if(pieces, [&fit, usual = *full](const value& each) {
      return each.count() == 0 && each.is_vector() && !fit(each, usual);
    });
  }
  if (pieces.empty()) {
    return value::unwritten(element, {0, 0}, is_kept);
  }
  extents size = pieces[0].size;
  while (size.size() <= dimension) {
    size.push_back(1);
  }
  size[dimension] = 0;
  for (const value& each : pieces) {
    if (!fit(each, pieces[0])) {
      fail("MATLAB:catenate:dimensionMismatch", "arrays of the sizes ", text_of(pieces[0].size),
           " and ", text_of(each.size), " cannot be joined along dimension ", dimension + 1);
    }
    size[dimension] += each.extent(dimension);
  }
  value out = value::unwritten(element, size, is_kept);
  std::size_t next = 0;
  for (const value& each : pieces) {
    selection place = all_of(size);
    place[dimension] = positions::range(each.extent(dimension), next);
    put(out, std::move(place), cast(each, element));
    next += each.extent(dimension);
  }
  return out;
}

inline void join(const call& c, std::size_t dimension, inputs arrays) {
  std::vector<value> pieces;
  for (const mxArray* const each : arrays) {
    if (is_text(each)) {
      fail(unsupported, "a reckon.array is not joined to text; use gather");
    }
    pieces.push_back(value_of(each));
  }
  c.give(joined(std::move(pieces), dimension));
}

template <std::size_t Dimension>
void join_along(const call& c) {
  join(c, Dimension, c.in);
}

inline void cat(const call& c) {
  const value dimension = numbers_of(c.at(0));
  if (!dimension.is_scalar() || !is_whole_from(1, dimension.on_host<double>()[0])) {
    fail(invalid_argument, "a dimension must be a positive integer");
  }
  join(c, extent_from(dimension.on_host<double>()[0]) - 1, c.from(1));
}

} // namespace reckon_matlab
