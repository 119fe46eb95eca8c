#include "testing.hpp"

namespace testing {

void require_same(const std::string& what, const std::string& got, const std::string& right) {
  INFO(what);
  REQUIRE(got == right);
}

void check_mentions(const std::string& message, std::initializer_list<std::string_view> parts) {
  CAPTURE(message);
  CHECK(message.starts_with("reckon::"));
  for (const std::string_view part : parts) {
    INFO("should mention: " << part);
    CHECK(message.find(part) != std::string::npos);
  }
}

} // namespace testing
