// The code of docs/functions.md.
#include <reckon/math.hpp>
#include <reckon/random.hpp>
#include <reckon/reckon.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

int main() { // NOLINT(bugprone-exception-escape)
  constexpr std::uint64_t seed = 7;
  constexpr std::uint64_t step = 1;
  reckon::device_vector<float> x(6);
  reckon::device_vector<float> shares(6);
  using reckon::row_major;
#include <functions_1.inc>
  const bool is_right =
      e == std::numbers::e && x.to_host()[5] == reckon::math::tanh(random.normal<float>(5));
  return is_right && std::abs(reckon::sum(shares) - 2) < 1e-6F ? 0 : 1;
}
