// dot, cov and corr.
#pragma once

#include "arguments.hpp"
#include "reductions.hpp"
#include "shaping.hpp"

#include <cstddef>
#include <utility>

namespace reckon_matlab {

/// Runs a job on two inputs, on the device if either is there. Each keeps its class.
inline value of_pair(const extents& dimensions, core::job work, const value& x, const value& y,
                     type result) {
  const bool is_kept = x.is_kept || y.is_kept;
  const value second = placed(y, is_kept);
  work.y = second.layout();
  return along(dimensions, std::move(work), placed(x, is_kept), result);
}

inline void dot(const call& c) {
  value x = c.operand(0);
  value y = c.operand(1);
  const options given(c.from(2), 1, {});
  const bool are_lists = is_left_out(given[0]) && x.is_vector() && y.is_vector();
  if (are_lists ? x.count() != y.count() : x.size != y.size) {
    fail(wrong_size, "the sizes ", text_of(x.size), " and ", text_of(y.size), " differ");
  }
  y.size = x.size;
  c.give(of_pair(dimensions_of(x, given[0]), job_for(operation::dot), x, y,
                 floating_class(x.element, y.element)));
}

/// Returns a statistic of each column of x with each column of y, as a matrix.
inline value of_columns(core::job work, const value& x, const value& y, type result) {
  if (x.is_complex() || y.is_complex()) {
    fail(unsupported, "complex input is not supported");
  }
  if (!x.is_matrix() || !y.is_matrix() || x.size[0] != y.size[0]) {
    fail(wrong_size, "the inputs must be matrices with the same number of rows, but are ",
         text_of(x.size), " and ", text_of(y.size));
  }
  const value found = of_pair({0}, std::move(work), x.as({x.size[0], x.size[1], 1}),
                              y.as({y.size[0], 1, y.size[1]}), result);
  return found.as({x.size[1], y.size[1]});
}

inline void correlation(const call& c) {
  const options given(c.from(1), 1, {});
  const value x = c.operand(0);
  const value y = given.size() != 0 ? c.operand(1) : x;
  if (x.size[0] == 1 && x.count() > 1) { // Octave would take it as a column, and MATLAB give NaNs
    fail(wrong_size, "each variable is a column, but the input has one row; pass x(:)");
  }
  c.give(of_columns(job_for(operation::correlation), x, y, floating_class(x.element, y.element)));
}

inline void covariance(const call& c) {
  const options given(c.from(1), 2, {"includenan"});
  value x = c.operand(0);
  std::size_t arrays = given.size();
  core::job work = job_for(operation::covariance);
  work.correction = 1;
  if (arrays != 0 && mxIsNumeric(given[arrays - 1]) &&
      mxGetNumberOfElements(given[arrays - 1]) == 1) {
    if (const double weight = numbers_of(given[arrays - 1]).on_host<double>()[0];
        weight == 0 || weight == 1) {
      work.correction = 1 - weight;
      --arrays;
    }
  }
  value y = arrays != 0 ? c.operand(1) : x;
  if (arrays > 1 || (y.is_scalar() && !x.is_scalar())) {
    fail(invalid_argument, "the weight must be 0 or 1");
  }
  if (x.count() != y.count()) {
    fail(wrong_size, "the inputs have ", x.count(), " and ", y.count(),
         " elements, but must have the same number");
  }
  if (arrays != 0 || x.is_vector() || x.is_0_by_0()) {
    const bool is_kept = x.is_kept || y.is_kept;
    x = placed(x.as_column(), is_kept);
    y = placed(y.as_column(), is_kept);
  }
  work.correction = x.size[0] == 1 ? 0 : work.correction;
  const type result = floating_class(x.element, y.element);
  const value across = of_columns(work, x, y, result);
  c.give(arrays == 0 ? across
                     : joined({of_columns(work, x, x, result), across, across,
                               of_columns(work, y, y, result)},
                              0)
                           .as({2, 2}));
}

} // namespace reckon_matlab
