// accumarray, which is the core's reduction by key.
#pragma once

#include "arguments.hpp"
#include "operators.hpp"
#include "reductions.hpp"
#include "selection.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace reckon_matlab {

inline operation operation_for(const mxArray* function) {
  constexpr std::pair<std::string_view, operation> all[] = {
      {"sum", operation::sum},    {"mean", operation::mean}, {"var", operation::variance},
      {"std", operation::stddev}, {"min", operation::min},   {"max", operation::max}};
  if (is_left_out(function)) {
    return operation::sum;
  }
  const std::string name =
      mxIsClass(function, "function_handle") ? text_of(call_back("func2str", function)) : "";
  for (const auto& [own, what] : all) {
    if (name == own || name == std::string("reckon.").append(own)) {
      return what;
    }
  }
  fail(unsupported, "the function must be @sum, @mean, @var, @std, @min or @max");
}

/// Returns the greatest subscript in each column.
inline extents reach_of(const value& subscripts) {
  extents reach;
  bool are_valid = subscripts.is_matrix();
  for (std::size_t k = 0; are_valid && k < subscripts.size[1]; ++k) {
    double most = 0;
    for (const double each :
         subscripts.on_host<double>().subspan(k * subscripts.size[0], subscripts.size[0])) {
      // Adding 2^52 rounds to an integer. This has no branch, and no call of floor().
      are_valid &= each >= 1 && each < 0x1p52 && (each + 0x1p52) - 0x1p52 == each;
      most = std::max(most, each);
    }
    reach.push_back(are_valid ? static_cast<std::size_t>(most) : 0);
  }
  if (!are_valid) {
    fail(invalid_argument, "the subscripts must be a matrix of positive integers");
  }
  return reach;
}

/// Returns the size of the results, which is `given` unless that is left out.
inline extents size_for(const extents& reach, const mxArray* given) {
  extents size = reach.size() == 0 ? extents{0, 0} : reach;
  bool fits = true;
  if (!is_left_out(given)) {
    const value numbers = numbers_of(given);
    if (numbers.is_scalar()) {
      fail(wrong_size,
           "the third argument is [] or a size such as [n 1], and the function comes fourth");
    }
    size = {};
    for (const double extent : numbers.on_host<double>()) {
      fits = fits && is_whole_from(0, extent) && extent <= 0x1p31;
      size.push_back(fits ? static_cast<std::size_t>(extent) : 0);
    }
    const bool is_list = reach.size() == 1 && size.size() == 2 && (size[0] == 1 || size[1] == 1);
    const extents limits = is_list ? extents{count_of(size)} : size;
    fits = fits && (reach.size() == 0 || std::ranges::equal(reach, limits, std::less_equal()));
  }
  if (!fits || count_of(size) > std::size_t{1} << 31) {
    fail(wrong_size, "the size must hold the subscripts, which reach ", text_of(reach),
         ", and have at most 2^31 elements");
  }
  return size;
}

/// Returns the position from 0 of each row's result.
inline reckon::device_vector<std::int32_t, reckon::cpu> keys_of(const value& subscripts,
                                                                const extents& size) {
  const std::size_t rows = subscripts.size[0];
  // Unlike MATLAB's arrays, this has huge pages, which are several times as quick to fill.
  reckon::device_vector<std::int32_t, reckon::cpu> keys(rows, reckon::uninitialized);
  std::int32_t* const out = keys.data();
  std::int64_t stride = 1;
  for (std::size_t k = 0; k < subscripts.size[1]; stride *= static_cast<std::int64_t>(size[k++])) {
    const double* const column = static_cast<const double*>(subscripts.data) + k * rows;
    for (std::size_t i = 0; i < rows; ++i) {
      out[i] = (k == 0 ? 0 : out[i]) +
               static_cast<std::int32_t>((static_cast<std::int64_t>(column[i]) - 1) * stride);
    }
  }
  return keys;
}

/// Whether a class has exactly this number.
inline bool holds(type element, const value& number) {
  if (number.is_complex()) {
    return !core::is_whole(element) && holds(element, parts_of(number).as({2, 1}));
  }
  const value near = converted(number, core::part_of(element));
  // A comparison with a single would round a double.
  const value same =
      mapped(formula::equal, core::is_whole(element) ? near : converted(near, type::float64),
             core::is_whole(number.element) ? number : converted(number, type::float64));
  const value right = core::is_whole(element)
                          ? same
                          : mapped(formula::either, same, mapped(formula::is_nan, number));
  return std::ranges::all_of(right.on_host<bool>(), std::identity());
}

/// Returns the class of the results, which is double if only that holds the fill value.
inline type class_beside(const value& fill, type usual) {
  const bool is_long = usual == type::int64 || usual == type::uint64;
  if (!holds(usual, fill) && (is_long || !holds(type::float64, fill))) {
    fail(wrong_type, "the results are ", class_name(usual),
         ", and no class holds both them and the fill value");
  }
  return holds(usual, fill) ? usual : core::is_complex(usual) ? type::complex128 : type::float64;
}

inline void accumulate(const call& c) {
  const auto optional = [&c](std::size_t k) { return k < c.in.size() ? c.in[k] : nullptr; };
  const value subscripts = numbers_of(c.at(0));
  const extents size = size_for(reach_of(subscripts), optional(2));
  const operation what = operation_for(optional(3));
  const mxArray* const given = optional(4);
  const bool is_number =
      is_left_out(given) || mxIsNumeric(given) || mxIsLogical(given) || is_object(given);
  const value fill =
      is_number && !is_left_out(given) ? gathered(value_of(given)) : value::scalar(0);
  if (!is_number || !fill.is_scalar() || c.in.size() > 6 ||
      (c.in.size() == 6 && (mxIsEmpty(c.in[5]) || mxGetScalar(c.in[5]) != 0))) {
    fail(unsupported, "the fill value must be one number, and the result full");
  }
  value x = c.operand(1);
  const std::size_t rows = subscripts.count() != 0 ? subscripts.size[0] : 0;
  if (x.count() != rows && !x.is_scalar()) {
    fail(wrong_size, "there are ", rows, " subscripts, but ", x.count(), " values");
  }
  x = placed(x, x.is_kept || is_object(c.at(0)));
  x = (x.count() == rows ? x : taken(x, {positions::range(rows, 0, 0)}, {rows, 1})).as({rows});
  auto on_host = keys_of(subscripts.as({rows, subscripts.size[1]}), size);
  const value keys = placed({type::int32, {rows}, on_host.data(), false, {}}, x.is_kept);
  if (x.is_kept) {
    troubles::raise(); // since this waits
  }

  const type usual = core::compares(what) ? x.element : floating_class(x.element);
  const type result = class_beside(fill, usual);
  const auto by_key = [&](core::job work, type element) {
    work.y = keys.layout();
    work.bins = count_of(size);
    return computed(work, x, element);
  };
  core::job work = job_for(what);
  work.omit_nan = core::compares(what);
  const auto compute = [&](const core::job& asked) {
    return by_key(asked, work.omit_nan ? usual : result);
  };
  value out = core::is_spread(what) ? with_correction(work, 1, true, compute) : compute(work);
  if (what != operation::sum || fill.is_complex() ||
      converted(fill, type::float64).on_host<double>()[0] != 0) {
    const value is_empty =
        mapped(formula::equal, by_key(job_for(operation::count), type::int64), value::scalar(0));
    out = converted(out, fill.is_complex() ? paired(result) : result);
    put(out, all_of(out.size), cast(fill, out.element), static_cast<const bool*>(is_empty.data));
  }
  c.give(out.as(size));
}

} // namespace reckon_matlab
