// The arguments of one call, and MATLAB's rules for dimensions and options.
#pragma once

#include "exchange.hpp"
#include "operations.hpp"
#include "options.hpp"
#include "value.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon_matlab {

using inputs = std::span<const mxArray* const>;

struct call {
  std::string_view name;
  inputs in;
  std::span<mxArray*> out; ///< has room for one result at least

  [[nodiscard]] const mxArray* at(std::size_t k) const {
    if (k >= in.size()) {
      fail(invalid_argument, "there are too few arguments");
    }
    return in[k];
  }

  [[nodiscard]] value operand(std::size_t k) const { return value_of(at(k)); }
  [[nodiscard]] inputs from(std::size_t k) const { return in.subspan(std::min(k, in.size())); }

  void takes_at_most(std::size_t count) const {
    if (in.size() > count) {
      fail(invalid_argument, "there are too many arguments");
    }
  }

  void give(const value& x, std::size_t k = 0) const { out[k] = array_for(x); }
  void give(bool answer) const { out[0] = mxCreateLogicalScalar(answer); }
};

/// Returns text in lower case, or "" for anything else.
inline std::string word_of(const mxArray* array) {
  std::string word = array != nullptr && is_text(array) ? text_of(array) : "";
  for (char& each : word) {
    each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  }
  return word;
}

/// Returns real numbers as doubles in host memory. Anything else gives one NaN, which is no valid
/// dimension, weight or size.
inline value numbers_of(const mxArray* array) {
  if (mxIsNumeric(array) || is_object(array)) {
    if (const value x = value_of(array); !x.is_complex()) {
      return converted(gathered(x), type::float64);
    }
  }
  return value::scalar(NAN);
}

inline bool is_whole_from(double least, double x) {
  return x >= least && x == std::floor(x) && std::isfinite(x);
}

/// Whether an optional argument is absent, or is [].
inline bool is_left_out(const mxArray* array) {
  return array == nullptr || (mxIsNumeric(array) && mxIsEmpty(array));
}

/// Arguments, split into values and the options that follow them. "all" counts as a value.
class options {
public:
  /// Reads up to `count` values, which is 2 at most.
  options(inputs given, std::size_t count, std::initializer_list<std::string_view> allowed) {
    for (const mxArray* const each : given) {
      std::string word = word_of(each);
      if (const std::size_t at = word.find("missing"); at != std::string::npos) {
        word.replace(at, std::string::npos, "nan");
      }
      if (is_text(each) && word != "all") {
        if (std::ranges::find(allowed, word) == allowed.end()) {
          fail(unsupported, "the option \"", text_of(each), "\" is not supported");
        }
        words_.push_back(word);
      } else if (count_ == count || !words_.empty()) {
        fail(invalid_argument, "there are too many arguments, or a number follows an option");
      } else {
        values_[count_++] = each;
      }
    }
    if (words_.size() > 1 &&
        (count_of({"omitnan", "includenan"}) > 1 || count_of({"forward", "reverse"}) > 1 ||
         count_of({"default", "double", "native"}) > 1)) {
      fail(invalid_argument, "the options contradict each other");
    }
  }

  /// Returns null for a value that was not given.
  const mxArray* operator[](std::size_t k) const { return values_[k]; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool has(std::string_view word) const {
    return std::ranges::find(words_, word) != words_.end();
  }

  /// Returns a job that has the core's options which these name.
  [[nodiscard]] core::job job_for(core::operation what, bool omits_nan = false) const {
    core::job work;
    work.what = what;
    work.omit_nan = omits_nan;
    for (const core::option& row : core::all_options) {
      if (!words_.empty() && (has(row.set_by) || has(row.cleared_by))) {
        work.*std::get<bool core::job::*>(row.member) = has(row.set_by);
      }
    }
    return work;
  }

private:
  [[nodiscard]] std::ptrdiff_t count_of(std::initializer_list<std::string_view> words) const {
    return std::ranges::count_if(words, [this](std::string_view word) { return has(word); });
  }

  std::array<const mxArray*, 2> values_{};
  std::size_t count_ = 0;
  std::vector<std::string> words_;
};

inline extents every_dimension(const value& x) {
  extents all;
  for (std::size_t k = 0; k < x.size.size(); ++k) {
    all.push_back(k);
  }
  return all;
}

/// Returns the dimensions to work along, counted from 0. Those past the last of `x` are left out.
inline extents dimensions_of(const value& x, const mxArray* given, bool only_one = false) {
  if (is_left_out(given)) {
    const std::size_t* const first =
        std::ranges::find_if(x.size, [](std::size_t n) { return n != 1; });
    return x.is_0_by_0() && !only_one // MATLAB reduces [] to a scalar
               ? extents{0, 1}
               : extents{
                     std::min(static_cast<std::size_t>(first - x.size.begin()), x.size.size() - 1)};
  }
  if (is_text(given) && !only_one) {
    return every_dimension(x);
  }
  const value numbers = numbers_of(given);
  const auto all = numbers.on_host<double>();
  if (!numbers.is_vector() || (only_one && !numbers.is_scalar()) ||
      !std::ranges::all_of(all, [](double k) { return is_whole_from(1, k); })) {
    fail(invalid_argument, "a dimension must be a positive integer");
  }
  std::vector<double> sorted(all.begin(), all.end());
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) {
    fail(invalid_argument, "a dimension is repeated");
  }
  extents found;
  for (const double k : sorted) {
    if (k <= static_cast<double>(x.size.size())) {
      found.push_back(static_cast<std::size_t>(k) - 1);
    }
  }
  return found;
}

/// Returns one dimension for a running sum or for windows, which `x` then has.
inline std::size_t one_dimension(value& x, const mxArray* given) {
  if (const extents found = dimensions_of(x, given, true); found.size() == 1) {
    return found[0];
  }
  x.size.push_back(1);
  return x.size.size() - 1;
}

/// Runs a job along some of the dimensions of `x`.
inline value along(const extents& dimensions, core::job work, const value& x, type result) {
  work.axes.emplace();
  for (const std::size_t k : dimensions) {
    work.axes->push_back(-1 - static_cast<std::int64_t>(k));
  }
  return computed(work, x, result);
}

inline core::job job_for(core::operation what) {
  core::job work;
  work.what = what;
  return work;
}

} // namespace reckon_matlab
