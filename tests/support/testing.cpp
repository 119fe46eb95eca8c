#include "testing.hpp"

#include <bit>
#include <cstdint>
#include <ios>
#include <sstream>

namespace testing {

namespace {

template <class Bits, class T>
std::string describe(T value) {
  std::ostringstream text;
  text << std::hexfloat << value << " (" << std::hex << std::bit_cast<Bits>(value) << ')';
  return text.str();
}

} // namespace

std::string bits(float value) { return describe<std::uint32_t>(value); }
std::string bits(double value) { return describe<std::uint64_t>(value); }

void check_mentions(const std::string& message, std::initializer_list<std::string_view> parts) {
  CAPTURE(message);
  CHECK(message.starts_with("reckon::"));
  for (const std::string_view part : parts) {
    INFO("should mention: " << part);
    CHECK(message.find(part) != std::string::npos);
  }
}

} // namespace testing
