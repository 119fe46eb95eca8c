// The shapes of the products that both back ends' benchmarks time.
#pragma once

#include "rows.hpp"

#include <reckon/matmul.hpp>
#include <reckon/sum.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace bench {

/// A batch of m x k matrices times k x n ones. `order` says, as BLAS does, whether each factor is
/// stored as it is (N) or transposed (T), here by rows.
struct product_size {
  std::size_t m;
  std::size_t n;
  std::size_t k;
  std::string_view order = "NN";
  std::size_t batch = 1;

  [[nodiscard]] std::size_t terms() const { return batch * m * n * k; }

  [[nodiscard]] std::string name(std::string_view data) const {
    return "matmul_" + (batch > 1 ? std::to_string(batch) + "_of_" : "") + std::to_string(m) + "x" +
           std::to_string(n) + "x" + std::to_string(k) + "_" + std::string(order) + "_" +
           std::string(data);
  }

  template <class Array>
  [[nodiscard]] auto left(const Array& a) const {
    const bool by_rows = order[0] == 'N';
    return reckon::strided(a, {batch, m, k}, {m * k, by_rows ? k : 1, by_rows ? 1 : m});
  }

  template <class Array>
  [[nodiscard]] auto right(const Array& b) const {
    const bool by_rows = order[1] == 'N';
    return reckon::strided(b, {batch, k, n}, {n * k, by_rows ? n : 1, by_rows ? 1 : k});
  }

  template <class Array>
  void multiply(const Array& a, const Array& b, Array& c) const {
    reckon::matmul(left(a), right(b), reckon::row_major(c, {batch, m, n}));
  }

  /// Computes the first `rows` rows of the first `matrices` matrices as a broadcast `dot`.
  template <class Array>
  void multiply_by_dot(const Array& a, const Array& b, Array& c, std::size_t matrices,
                       std::size_t rows) const {
    const bool a_by_rows = order[0] == 'N';
    const bool b_by_rows = order[1] == 'N';
    const auto x = reckon::strided(a, {matrices, rows, n, k},
                                   {m * k, a_by_rows ? k : 1, 0, a_by_rows ? 1 : m});
    const auto y = reckon::strided(b, {matrices, rows, n, k},
                                   {n * k, 0, b_by_rows ? 1 : k, b_by_rows ? n : 1});
    reckon::dot(reckon::axes(x, 3), reckon::axes(y, 3), reckon::into(c));
  }

  /// Whether the first rows of `c` have the bits of `dot`.
  template <class Array>
  [[nodiscard]] bool is_right(const Array& a, const Array& b, const Array& c) const {
    const std::size_t rows = std::min<std::size_t>(m, 1 + (std::size_t{1} << 27) / (n * k));
    Array expected(rows * n);
    multiply_by_dot(a, b, expected, 1, rows);
    const auto got = c.first(rows * n).to_host();
    return std::memcmp(got.data(), expected.to_host().data(), got.size() * sizeof got[0]) == 0;
  }
};

} // namespace bench
