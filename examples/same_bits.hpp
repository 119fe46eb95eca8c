// How the whole programs show that their bits do not change: they can shuffle their input, and they
// print a hash of their final state.
#pragma once

#include <reckon/random.hpp>
#include <reckon/reckon.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace same_bits {

inline bool asks_to_shuffle(int count, char** arguments) {
  if (count > 2 || (count == 2 && std::string_view(arguments[1]) != "--shuffle")) {
    throw std::invalid_argument("the only option is --shuffle");
  }
  return count == 2;
}

/// Returns the numbers below n. Each particle or point is computed from its number, so shuffling
/// these changes only where it is stored.
inline std::vector<std::uint32_t> numbers(std::size_t n, bool shuffle) {
  std::vector<std::uint32_t> all(n);
  std::iota(all.begin(), all.end(), 0U);
  if (shuffle) {
    // NOLINTNEXTLINE(bugprone-random-generator-seed): every rank must shuffle in the same way
    std::shuffle(all.begin(), all.end(), std::mt19937(1));
  }
  return all;
}

/// Hashes every bit of its arguments. The sum of such hashes does not depend on their order.
struct hash_of {
  template <class... Values>
    requires(std::convertible_to<Values, double> && ...)
  RECKON_HOST_DEVICE std::uint32_t operator()(Values... values) const {
    std::uint64_t hash = 0;
    ((hash = reckon::random_numbers(hash).bits(
          std::bit_cast<std::uint64_t>(static_cast<double>(values)))),
     ...);
    return static_cast<std::uint32_t>(hash);
  }
};

inline void print_hash(std::string_view program, std::uint64_t hash) {
  std::cout << program << " hash " << std::hex << hash << '\n';
}

} // namespace same_bits
