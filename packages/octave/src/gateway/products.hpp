// Matrix products: `*` and reckon.mtimes.
#pragma once

#include "arguments.hpp"
#include "operators.hpp"
#include "value.hpp"

#include <optional>

namespace reckon_matlab {

/// Returns a b + c, on the device if any of them is there. The sizes have been checked.
inline value product_of(value a, const value& b, std::optional<value> c) {
  type result = floating_class(a.element, b.element);
  result = c ? floating_class(result, c->element) : result;
  const bool is_kept = a.is_kept || b.is_kept || (c && c->is_kept);
  const auto prepared = [is_kept, result](const value& x) {
    refuse_integers(x);
    return converted(placed(x, is_kept), x.element == type::boolean ? result : x.element);
  };
  const auto is_double = [](const value& x) { return core::part_of(x.element) == type::float64; };
  if (core::part_of(result) == type::float32 && (c || core::is_complex(result)) &&
      (is_double(a) || is_double(b) || (c && is_double(*c)))) {
    fail(wrong_type,
         "with an addend or complex numbers, singles and doubles cannot be mixed; convert one");
  }
  core::job work;
  work.what = core::operation::matmul;
  a = prepared(a);
  work.y = a.layout(); // the core sees each matrix transposed, so the factors change places
  if (c) {
    c = prepared(*c);
    work.addend = c->layout();
  }
  return computed(work, prepared(b), result);
}

inline void matrix_product(const call& c) {
  c.takes_at_most(3);
  const value a = c.operand(0);
  const value b = c.operand(1);
  const bool has_addend = !c.from(2).empty();
  const bool scales = a.is_scalar() || b.is_scalar();
  if (scales && !has_addend && !(a.is_complex() && b.is_complex())) {
    c.give(arithmetic(formula::times, a, b));
    return;
  }
  if (!scales && (!a.is_matrix() || !b.is_matrix() || a.size[1] != b.size[0])) {
    fail("MATLAB:innerdim", "arrays of the sizes ", text_of(a.size), " and ", text_of(b.size),
         " cannot be multiplied; use .* for their elements");
  }
  const value& scaled = a.is_scalar() ? b : a;
  const extents size = scales ? scaled.size : extents{a.size[0], b.size[1]};
  std::optional<value> addend;
  if (has_addend) {
    addend = c.operand(2);
    const auto fits = [&](std::size_t k) {
      return addend->size[k] == size[k] || addend->size[k] == 1;
    };
    const bool expands =
        addend->is_scalar() || (!scales && addend->is_matrix() && fits(0) && fits(1));
    if (addend->size != size && !expands) {
      fail(wrong_size, "the product's size is ", text_of(size), ", but the addend's is ",
           text_of(addend->size));
    }
  }
  if (scales) {
    c.give(product_of(scaled.as_column(), a.is_scalar() ? a : b,
                      addend ? std::optional(addend->as_column()) : std::nullopt)
               .as(size));
  } else {
    c.give(product_of(a, b, addend));
  }
}

} // namespace reckon_matlab
