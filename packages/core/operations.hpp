// The table of operations: each one's name, and the family that says how it runs.
#pragma once

#include "core.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace reckon_core {

/// The operations of a family take the same steps, and have the same type of result.
enum class family : std::uint8_t {
  count,
  sum,
  update,
  moment,
  extreme,
  position,
  squares,
  magnitudes,
  pair,
  product,
  function,
  function_of_two,
  softmax,
  random,
  conversion,
};

struct operation_facts {
  operation id;
  std::string_view name;
  family group;
};

/// In the order of `operation`.
inline constexpr operation_facts all_operations[] = {
    {operation::count, "count", family::count},
    {operation::sum, "sum", family::sum},
    {operation::mean, "mean", family::moment},
    {operation::variance, "variance", family::moment},
    {operation::stddev, "stddev", family::moment},
    {operation::min, "min", family::extreme},
    {operation::max, "max", family::extreme},
    {operation::argmin, "argmin", family::position},
    {operation::argmax, "argmax", family::position},
    {operation::sum_of_squares, "sum_of_squares", family::squares},
    {operation::norm, "norm", family::squares},
    {operation::norm_0, "norm_0", family::magnitudes},
    {operation::norm_1, "norm_1", family::magnitudes},
    {operation::norm_inf, "norm_inf", family::magnitudes},
    {operation::norm_minus_inf, "norm_minus_inf", family::magnitudes},
    {operation::dot, "dot", family::pair},
    {operation::covariance, "covariance", family::pair},
    {operation::correlation, "correlation", family::pair},
    {operation::weighted_mean, "weighted_mean", family::pair},
    {operation::matmul, "matmul", family::product},
    {operation::cumulative_sum, "cumulative_sum", family::sum},
    {operation::scatter_add, "scatter_add", family::update},
    {operation::exp, "exp", family::function},
    {operation::expm1, "expm1", family::function},
    {operation::log, "log", family::function},
    {operation::log1p, "log1p", family::function},
    {operation::rsqrt, "rsqrt", family::function},
    {operation::sin, "sin", family::function},
    {operation::cos, "cos", family::function},
    {operation::tanh, "tanh", family::function},
    {operation::erf, "erf", family::function},
    {operation::erfc, "erfc", family::function},
    {operation::pow, "pow", family::function_of_two},
    {operation::atan2, "atan2", family::function_of_two},
    {operation::logsumexp, "logsumexp", family::softmax},
    {operation::softmax, "softmax", family::softmax},
    {operation::log_softmax, "log_softmax", family::softmax},
    {operation::fill_uniform, "fill_uniform", family::random},
    {operation::fill_normal, "fill_normal", family::random},
    {operation::convert, "convert", family::conversion}};

constexpr const operation_facts& facts_of(operation what) {
  return all_operations[static_cast<std::size_t>(what)];
}

constexpr family family_of(operation what) { return facts_of(what).group; }

/// Whether it has only floating-point results, and takes no complex numbers.
constexpr bool is_elementary(operation what) {
  return family_of(what) >= family::function && family_of(what) <= family::random;
}

constexpr bool is_spread(operation what) {
  return what == operation::variance || what == operation::stddev;
}

/// Whether the result is one of the elements, or its magnitude or position.
constexpr bool compares(operation what) {
  return family_of(what) == family::extreme || family_of(what) == family::position ||
         what == operation::norm_inf || what == operation::norm_minus_inf;
}

} // namespace reckon_core
