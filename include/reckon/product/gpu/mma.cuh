// The tensor cores' multiplication of doubles. PTX gives each of its steps the precision of a fused
// multiply-add, with the rounding that is named.
#pragma once

#include <reckon/base/config.hpp>

namespace reckon::detail::on_gpu {

/// PTX for older architectures has no such instruction, and its kernels must not be launched.
inline constexpr unsigned least_ptx_for_mma = 80;

enum class rounding : std::uint8_t { nearest, down, up };

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define RECKON_DETAIL_MMA(mode)                                                                    \
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64" mode                             \
               " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"                              \
               : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])                        \
               : "d"(upper), "d"(lower), "d"(b))
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define RECKON_DETAIL_MMA(mode)                                                                    \
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64" mode                              \
               " {%0, %1}, {%4}, {%6}, {%0, %1};\n\t"                                              \
               "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64" mode                              \
               " {%2, %3}, {%5}, {%6}, {%2, %3};"                                                  \
               : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])                        \
               : "d"(upper), "d"(lower), "d"(b))
#else
#define RECKON_DETAIL_MMA(mode) __trap()
#endif

/// A warp adds the product of a 16 x 4 matrix and a 4 x 8 matrix to a 16 x 8 one. Lane 4 g + t
/// gives element t of rows g and g + 8, and of column g. Its sums are columns 2 t and 2 t + 1 of
/// row g, and then of row g + 8.
template <rounding Mode>
__device__ void multiply_fragments([[maybe_unused]] double (&sums)[4],
                                   [[maybe_unused]] double upper, [[maybe_unused]] double lower,
                                   [[maybe_unused]] double b) {
  if constexpr (Mode == rounding::nearest) {
    RECKON_DETAIL_MMA(".rn");
  } else if constexpr (Mode == rounding::down) {
    RECKON_DETAIL_MMA(".rm");
  } else {
    RECKON_DETAIL_MMA(".rp");
  }
}

#undef RECKON_DETAIL_MMA

// These round up. They use PTX, because --use_fast_math makes the intrinsics flush subnormals.

__device__ inline float fused_floats_up(float a, float b, float c) {
  asm("fma.rp.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
  return c;
}

/// This one may be off by 2^-22 of the root, either way.
__device__ inline float rough_root(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline float narrow_up(double x) {
  float result = 0; // NOLINT(misc-const-correctness)
  asm("cvt.rp.f32.f64 %0, %1;" : "=f"(result) : "d"(x));
  return result;
}

} // namespace reckon::detail::on_gpu
