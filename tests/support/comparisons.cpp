#include "every_reduction.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <ios>
#include <sstream>
#include <string>

namespace testing {

namespace {

template <class Bits, class T>
std::string describe(T value) {
  std::ostringstream text;
  text << std::hexfloat << value << " (" << std::hex << std::bit_cast<Bits>(value) << ')';
  return text.str();
}

template <class T>
void compare(const char* name, std::span<const T> got, std::span<const T> right) {
  std::size_t line = 0;
  while (line < got.size() && line < right.size() &&
         std::ranges::equal(std::as_bytes(got.subspan(line, 1)),
                            std::as_bytes(right.subspan(line, 1)))) {
    ++line;
  }
  const auto show = [line](std::span<const T> all) {
    return line < all.size() ? bits(all[line]) : "none";
  };
  require_same(name + (", result " + std::to_string(line)), show(got), show(right));
}

} // namespace

std::string bits(float value) { return describe<std::uint32_t>(value); }
std::string bits(double value) { return describe<std::uint64_t>(value); }

void check_results(const char* name, std::span<const float> got, std::span<const float> right) {
  compare(name, got, right);
}

void check_results(const char* name, std::span<const double> got, std::span<const double> right) {
  compare(name, got, right);
}

void check_results(const char* name, std::span<const std::size_t> got,
                   std::span<const std::size_t> right) {
  compare(name, got, right);
}

} // namespace testing
