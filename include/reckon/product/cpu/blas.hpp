// The one BLAS routine that products call.
#pragma once

#include <reckon/base/config.hpp>

namespace reckon::detail::on_cpu {

/// DGEMM by its Fortran name, which every BLAS has. Its name here is our own, so that it cannot
/// clash with another library's declaration. A BLAS's integers may have 32 bits or 64. Both hosts
/// are little-endian, so a pointer to 64 bits serves either. The last two are the flags' lengths.
RECKON_DETAIL_VISIBLE void blas_dgemm(const char* transpose_a, const char* transpose_b,
                                      const std::int64_t* m, const std::int64_t* n,
                                      const std::int64_t* k, const double* alpha, const double* a,
                                      const std::int64_t* a_leading, const double* b,
                                      const std::int64_t* b_leading, const double* beta, double* c,
                                      const std::int64_t* c_leading, std::size_t,
                                      std::size_t) asm("dgemm_");

/// Sets out[i * columns + j] to the dot product of line i of `left` and line j of `right`. The
/// lines have `length` elements and no gaps. Each count must be below 2^31.
inline void multiply_lines(const double* left, std::size_t rows, const double* right,
                           std::size_t columns, std::size_t length, double* out) {
  const auto m = static_cast<std::int64_t>(columns);
  const auto n = static_cast<std::int64_t>(rows);
  const auto k = static_cast<std::int64_t>(length);
  const double one = 1;
  const double zero = 0;
  blas_dgemm("T", "N", &m, &n, &k, &one, right, &k, left, &k, &zero, out, &m, 1, 1);
}

} // namespace reckon::detail::on_cpu
