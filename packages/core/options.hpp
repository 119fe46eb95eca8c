// The table of a job's options, from which both packages read their arguments.
#pragma once

#include "core.hpp"

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace reckon_core {

struct option {
  std::string_view name;
  /// Its type says what a value must be: a truth, a real number, or else an integer.
  std::variant<bool job::*, double job::*, std::optional<std::int64_t> job::*> member;
  std::string_view role = name; ///< what an error message calls it
  bool may_be_none = false;     ///< whether Python's None stands for no value
  /// MATLAB's words that make a truth true, and false.
  std::string_view
      set_by{}; // NOLINT(readability-redundant-member-init): a row may then leave it out
  std::string_view cleared_by{}; // NOLINT(readability-redundant-member-init)
};

/// The commonest come first, since a search starts there.
inline constexpr option all_options[] = {
    {.name = "keepdims", .member = &job::keepdims},
    {.name = "omit_nan", .member = &job::omit_nan, .set_by = "omitnan", .cleared_by = "includenan"},
    {.name = "correction", .member = &job::correction, .role = "the correction"},
    {.name = "bins", .member = &job::bins, .role = "the number of bins"},
    {.name = "window", .member = &job::window, .role = "the window"},
    {.name = "min_count", .member = &job::min_count, .may_be_none = true},
    {.name = "prefers_signed", .member = &job::prefers_signed},
    {.name = "waits", .member = &job::waits},
    {.name = "needs_elements", .member = &job::needs_elements},
    {.name = "saturates", .member = &job::saturates, .set_by = "native"}};

/// Throws std::invalid_argument for an unknown name.
const option& option_named(std::string_view name);

} // namespace reckon_core
