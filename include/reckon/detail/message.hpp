// Error messages. They are joined from parts, so no text is ever read as a format.
#pragma once

#include <string>
#include <type_traits>

namespace reckon::detail {

/// The public function on whose behalf internal code runs, as messages name it.
using call_name = const char*;

template <class... Parts>
std::string text(Parts... parts) {
  std::string result;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      result += std::to_string(part);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

template <class Exception, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(call_name call, Parts... parts) {
  throw Exception(text("reckon::", call, ": ", parts...));
}

} // namespace reckon::detail
