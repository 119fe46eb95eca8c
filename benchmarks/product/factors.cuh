// The data for the GPU's products, and cuBLAS's product of it.
#pragma once

#include "gpu_rows.cuh"
#include "product/shapes.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <array>
#include <string_view>

namespace bench {

inline void check_library(int status) {
  if (status != 0) {
    throw std::runtime_error("cuBLAS or cuSOLVER failed with " + std::to_string(status));
  }
}

/// In its default mode cuBLAS uses neither TF32 nor emulation.
template <class T>
void multiply_by_cublas(const product_size& size, const T* a, const T* b, T* c) {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    check_library(cublasCreate(&made));
    return made;
  }();
  constexpr cudaDataType type = std::same_as<T, double>            ? CUDA_R_64F
                                : std::same_as<T, float>           ? CUDA_R_32F
                                : std::same_as<T, reckon::float16> ? CUDA_R_16F
                                                                   : CUDA_R_16BF;
  const reckon::detail::term_type<T> one = 1;
  const reckon::detail::term_type<T> zero = 0;
  const auto [m, n, k] =
      std::array{static_cast<int>(size.m), static_cast<int>(size.n), static_cast<int>(size.k)};
  const bool turns_a = size.order[0] == 'T';
  const bool turns_b = size.order[1] == 'T';
  const auto operation = [](bool turns) { return turns ? CUBLAS_OP_T : CUBLAS_OP_N; };
  constexpr auto compute = std::same_as<T, double> ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  // Its matrices are column-major, so it computes the transpose.
  check_library(size.batch == 1
                    ? cublasGemmEx(handle, operation(turns_b), operation(turns_a), n, m, k, &one, b,
                                   type, turns_b ? k : n, a, type, turns_a ? m : k, &zero, c, type,
                                   n, compute, CUBLAS_GEMM_DEFAULT)
                    : cublasGemmStridedBatchedEx(
                          handle, operation(turns_b), operation(turns_a), n, m, k, &one, b, type,
                          turns_b ? k : n, n * k, a, type, turns_a ? m : k, m * k, &zero, c, type,
                          n, m * n, static_cast<int>(size.batch), compute, CUBLAS_GEMM_DEFAULT));
}

/// Sets `x` to an orthogonal matrix, or to its inverse.
inline void solve_in_place(reckon::device_vector<double>& x, std::size_t size, bool inverts) {
  static const cusolverDnHandle_t handle = [] {
    cusolverDnHandle_t made = nullptr;
    check_library(cusolverDnCreate(&made));
    return made;
  }();
  const auto n = static_cast<int>(size);
  reckon::device_vector<double> work(x.size() + (1U << 24));
  reckon::device_vector<double> scales(size);
  reckon::device_vector<int> pivots(size + 1);
  const auto room = static_cast<int>(work.size());
  int* const status = pivots.data() + n;
  if (inverts) {
    auto factors = x.clone();
    reckon::transform(reckon::indices(x.size()), x, [size] __host__ __device__(std::size_t i) {
      return i % (size + 1) == 0 ? 1.0 : 0.0;
    });
    check_library(
        cusolverDnDgetrf(handle, n, n, factors.data(), n, work.data(), pivots.data(), status));
    check_library(cusolverDnDgetrs(handle, CUBLAS_OP_N, n, n, factors.data(), n, pivots.data(),
                                   x.data(), n, status));
  } else {
    check_library(
        cusolverDnDgeqrf(handle, n, n, x.data(), n, scales.data(), work.data(), room, status));
    check_library(
        cusolverDnDorgqr(handle, n, n, n, x.data(), n, scales.data(), work.data(), room, status));
  }
}

enum class product_data : std::uint8_t {
  normal,
  rectified, ///< the left factor's negative elements are 0
  softmax,   ///< the left factor's elements are exp(3 z), for normal z
  spread,    ///< normal times 2^k, where |k| is at most 12
  sparse,    ///< 1 % of the elements are not zero
  gram,      ///< both factors are one array
  orthogonal,
  inverse,
  wide,      ///< see `shape`
  cancelling ///< wide, and each output is exactly zero
};

inline constexpr std::array<std::string_view, 10> product_data_names{
    "normal", "rectified",  "softmax", "spread", "sparse",
    "gram",   "orthogonal", "inverse", "wide",   "cancelling"};

struct reshaper {
  product_data kind;
  bool is_left;

  __host__ __device__ double operator()(double x, std::size_t i) const {
    const std::size_t scrambled = (i + (is_left ? 0 : 1ULL << 40)) * 0x9E3779B97F4A7C15;
    const std::size_t bits = (scrambled ^ scrambled >> 29) * 0xBF58476D1CE4E5B9 >> 32;
    return kind == product_data::rectified && is_left ? fmax(x, 0.0)
           : kind == product_data::softmax && is_left ? exp(3 * x)
           : kind == product_data::spread             ? ldexp(x, static_cast<int>(bits % 25) - 12)
           : kind == product_data::sparse             ? (bits % 100 == 0 ? x : 0)
                                                      : x;
  }
};

template <class T>
struct factors {
  reckon::device_vector<T> a;
  reckon::device_vector<T> own_b;
  reckon::device_vector<T> c;

  [[nodiscard]] const reckon::device_vector<T>& b() const { return own_b.empty() ? a : own_b; }

  /// Cancelling data must be in the order TN.
  factors(const product_size& size, product_data kind)
      : a(made(size.batch * size.m, size.k, kind, true)),
        own_b(kind == product_data::gram || kind == product_data::orthogonal
                  ? reckon::device_vector<T>()
                  : made(size.batch * size.n, size.k, kind, false)),
        c(size.batch * size.m * size.n) {}

private:
  static reckon::device_vector<T> made(std::size_t lines, std::size_t k, product_data kind,
                                       bool is_left) {
    const std::uint64_t seed = is_left || kind == product_data::inverse ? 1 : 2;
    if constexpr (std::floating_point<T>) {
      if (kind == product_data::wide || kind == product_data::cancelling) {
        auto x = make_data<T>(kind == product_data::wide ? shape::wide : shape::cancelling,
                              lines * k, seed);
        if (kind == product_data::cancelling && !is_left) {
          reckon::copy(x.first(x.size() / 2), x.subspan(x.size() / 2));
        }
        return x;
      }
    }
    auto x = make_data<double>(shape::normal, lines * k, seed);
    reckon::transform(x, reckon::indices(x.size()), x, reshaper{kind, is_left});
    if (kind == product_data::orthogonal || (kind == product_data::inverse && !is_left)) {
      solve_in_place(x, k, kind == product_data::inverse);
    }
    reckon::device_vector<T> narrow(x.size(), reckon::uninitialized);
    reckon::convert(x, narrow);
    return narrow;
  }
};

} // namespace bench
