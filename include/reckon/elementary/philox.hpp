// Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw.
#pragma once

#include <reckon/base/config.hpp>

namespace reckon::detail::elementary {

/// Four words of 32 bits. The first is the low half of `low`.
struct philox_block {
  std::uint64_t low;
  std::uint64_t high;
};

/// Left to itself, nvcc multiplies 64 bits here, which takes one more instruction.
RECKON_HOST_DEVICE constexpr std::uint64_t wide_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    std::uint64_t product = 0; // NOLINT(misc-const-correctness)
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
  }
#endif
  return std::uint64_t{a} * b;
}

RECKON_HOST_DEVICE constexpr philox_block philox(philox_block counter, std::uint64_t key) {
  const auto half = [](std::uint64_t x, int which) {
    return static_cast<std::uint32_t>(x >> 32 * which);
  };
  std::uint32_t words[] = {half(counter.low, 0), half(counter.low, 1), half(counter.high, 0),
                           half(counter.high, 1)};
#ifdef __CUDACC__
  RECKON_DETAIL_UNROLL
#else
#pragma GCC unroll 10
#endif
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = wide_product(0xD2511F53, words[0]);
    const std::uint64_t second = wide_product(0xCD9E8D57, words[2]);
    words[0] = half(second, 1) ^ words[1] ^ (half(key, 0) + round * 0x9E3779B9);
    words[1] = half(second, 0);
    words[2] = half(first, 1) ^ words[3] ^ (half(key, 1) + round * 0xBB67AE85);
    words[3] = half(first, 0);
  }
  return {std::uint64_t{words[1]} << 32 | words[0], std::uint64_t{words[3]} << 32 | words[2]};
}

} // namespace reckon::detail::elementary
