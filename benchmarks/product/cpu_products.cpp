// The CPU's matrix products beside OpenBLAS, and beside the broadcast `dot` that gives the same
// bits.
#include "cpu_rows.hpp"
#include "product/shapes.hpp"

#include <reckon/device_vector.hpp>

#include <cblas.h>

#include <span>

namespace {

using bench::product_size;

template <class T>
void multiply_by_blas(const product_size& size, const T* a, const T* b, T* c) {
  const auto m = static_cast<int>(size.m);
  const auto n = static_cast<int>(size.n);
  const auto k = static_cast<int>(size.k);
  const bool turns_a = size.order[0] == 'T';
  const bool turns_b = size.order[1] == 'T';
  const auto operation = [](bool turns) { return turns ? CblasTrans : CblasNoTrans; };
  const auto [gemm, gemv] = std::get<std::same_as<T, double>>(
      std::pair(std::pair(&cblas_sgemm, &cblas_sgemv), std::pair(&cblas_dgemm, &cblas_dgemv)));
  for (std::size_t i = 0; i < size.batch;
       ++i, a += size.m * size.k, b += size.n * size.k, c += size.m * size.n) {
    if (n == 1) {
      gemv(CblasRowMajor, operation(turns_a), turns_a ? k : m, turns_a ? m : k, 1, a,
           turns_a ? m : k, b, 1, 0, c, 1);
    } else {
      gemm(CblasRowMajor, operation(turns_a), operation(turns_b), m, n, k, 1, a, turns_a ? m : k, b,
           turns_b ? k : n, 0, c, n);
    }
  }
}

template <class T>
void add_product(const product_size& size) {
  const auto add = [&size](const char* contender, const auto& run) {
    bench::add<T>(size.name("normal"), size.terms(), contender, [=](benchmark::State& state) {
      const std::size_t in_left = size.batch * size.m * size.k;
      const auto all = bench::normal_values<T>(in_left + size.batch * size.n * size.k);
      const reckon::device_vector<T> a(std::span{all}.first(in_left));
      const reckon::device_vector<T> b(std::span{all}.subspan(in_left));
      reckon::device_vector<T> c(size.batch * size.m * size.n);
      bench::time(state, (all.size() + c.size()) * sizeof(T), [&] { run(a, b, c); });
      bench::require(state, contender != std::string_view("reckon") || size.is_right(a, b, c));
    });
  };
  add("reckon", [size](auto& a, auto& b, auto& c) { size.multiply(a, b, c); });
  add("openblas",
      [size](auto& a, auto& b, auto& c) { multiply_by_blas(size, a.data(), b.data(), c.data()); });
  if (size.terms() <= std::size_t{1} << 27) {
    add("dot",
        [size](auto& a, auto& b, auto& c) { size.multiply_by_dot(a, b, c, size.batch, size.m); });
  }
}

template <class T>
void add_products() {
  for (const std::size_t n : {4U, 16U, 40U, 100U, 300U, 1024U, 1777U}) {
    add_product<T>({n, n, n});
  }
  add_product<T>({1024, 3072, 768, "NT"});
  add_product<T>({256, 256, 64, "NT", 12});
  add_product<T>({4, 4, 4, "NN", 10'000});
  for (const char* order : {"NN", "TN"}) {
    add_product<T>({3000, 1, 3000, order});
    add_product<T>({3000, 4, 3000, order});
  }
  add_product<T>({32, 32, 100'000, "TN"});
}

} // namespace

int main(int count, char** arguments) { // NOLINT(bugprone-exception-escape)
  benchmark::Initialize(&count, arguments);
  add_products<float>();
  add_products<double>();
  benchmark::RunSpecifiedBenchmarks();
}
