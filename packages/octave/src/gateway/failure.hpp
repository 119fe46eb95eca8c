// The errors of the package's functions.
#pragma once

#include "core.hpp"

#include <reckon/base/errors.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace reckon_matlab {

namespace core = reckon_core;

/// The gateway raises this as a MATLAB error, and puts the function's name before its message.
struct failure : std::runtime_error {
  failure(const char* own_identifier, const std::string& message)
      : std::runtime_error(message), identifier(own_identifier) {}

  const char* identifier;
};

template <class... Parts>
[[noreturn]] void fail(const char* identifier, const Parts&... parts) {
  throw failure(identifier, reckon::detail::text(parts...));
}

inline constexpr const char* unsupported = "reckon:unsupported";
inline constexpr const char* invalid_argument = "reckon:invalidArgument";
inline constexpr const char* wrong_size = "reckon:size";
inline constexpr const char* wrong_type = "reckon:type";

/// Returns a size as in "2x3".
inline std::string text_of(const core::extents& size) {
  std::string text;
  for (const std::size_t extent : size) {
    text.append(text.empty() ? "" : "x").append(std::to_string(extent));
  }
  return text;
}

} // namespace reckon_matlab
