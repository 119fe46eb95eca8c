// The table of a job's options, from which both packages read their arguments.
#pragma once

#include "core.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace reckon_core {

struct option {
  std::string_view name;
  /// Its type says what a value must be: a truth, a real number, or else an integer.
  std::variant<bool job::*, double job::*, std::size_t job::*, std::optional<std::int64_t> job::*>
      member;
  std::string_view role = name; ///< what an error message calls it
  bool may_be_none = false;     ///< whether Python's None stands for no value
};

/// The commonest come first, since a search starts there.
inline constexpr option all_options[] = {{"keepdims", &job::keepdims},
                                         {"omit_nan", &job::omit_nan},
                                         {"correction", &job::correction, "the correction"},
                                         {"bins", &job::bins, "the number of bins"},
                                         {"window", &job::window, "the window"},
                                         {"min_count", &job::min_count, "min_count", true},
                                         {"prefers_signed", &job::prefers_signed},
                                         {"waits", &job::waits},
                                         {"needs_elements", &job::needs_elements},
                                         {"before", &job::before},
                                         {"after", &job::after},
                                         {"saturates", &job::saturates},
                                         {"factor", &job::factor}};

/// Throws std::invalid_argument for an unknown name.
const option& option_named(std::string_view name);

} // namespace reckon_core
