// Iterative refinement. A system with the condition number 10^13 leaves a solver in double
// precision three right digits. A correction is only as good as the residual b - A x, whose terms
// cancel, so an ordinary residual gains nothing. An exact one gives every digit in a few steps.
#include <reckon/matmul.hpp>
#include <reckon/reckon.hpp>

#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t n = 10;

/// Hilbert's matrix, times a number that makes each element an integer.
std::vector<double> hilbert() {
  std::vector<double> a(n * n);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::size_t divisor = i / n + i % n + 1;
    a[i] = 232'792'560 / static_cast<double>(divisor);
  }
  return a;
}

/// Gauss-Jordan elimination, which stands for any inexact solver.
std::vector<double> rough_inverse(std::vector<double> a) {
  for (std::size_t p = 0; p < n; ++p) {
    const double pivot = std::exchange(a[p * n + p], 1);
    for (std::size_t j = 0; j < n; ++j) {
      a[p * n + j] /= pivot;
    }
    for (std::size_t i = 0; i < n; ++i) {
      const double factor = i != p ? std::exchange(a[i * n + p], 0) : 0;
      for (std::size_t j = 0; j < n; ++j) {
        a[i * n + j] -= factor * a[p * n + j];
      }
    }
  }
  return a;
}

struct negate {
  RECKON_HOST_DEVICE double operator()(double x) const { return -x; }
};

struct error_of {
  RECKON_HOST_DEVICE double operator()(double x) const { return std::fabs(x - 1); }
};

} // namespace

int main() try {
  const reckon::device_vector elements(hilbert());
  const reckon::device_vector inverse(rough_inverse(hilbert()));
  const auto a = reckon::row_major(elements, n, n);
  const reckon::device_vector b(reckon::sum(reckon::rows(a))); // so the solution is all ones

  reckon::device_vector<double> x(n);
  reckon::device_vector<double> r(n);
  double error = 1;
  for (int step = 1; step <= 10 && error > 0; ++step) {
    reckon::matmul_add(reckon::map(negate{}, a), x, b, r);         // r = b - A x
    reckon::matmul_add(reckon::row_major(inverse, n, n), r, x, x); // x += A^-1 r
    error = reckon::max(reckon::map(error_of{}, x));
    std::cout << "step " << step << ": the largest error is " << error << '\n';
  }
  return error > 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
