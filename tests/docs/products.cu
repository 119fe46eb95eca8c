// The code of docs/products.md.
#include <reckon/matmul.hpp>
#include <reckon/reckon.hpp>

#include <cstddef>
#include <vector>

int main() { // NOLINT(bugprone-exception-escape)
  constexpr std::size_t m = 2;
  constexpr std::size_t k = 3;
  constexpr std::size_t n = 1;
  const reckon::device_vector<double> a{1e300, 1, -1e300, 1, 2, 3};
  const reckon::device_vector<double> b(k, 1);
  const reckon::device_vector<double> x(k, 2);
  const reckon::device_vector<double> y(m, 5);
  reckon::device_vector<double> c(m * n);
  reckon::device_vector<double> r(m);
  using reckon::column_major, reckon::row_major;
#include <products_1.inc>
  return c.to_host() == std::vector{1.0, 6.0} && r.to_host() == std::vector{3.0, -7.0} ? 0 : 1;
}
