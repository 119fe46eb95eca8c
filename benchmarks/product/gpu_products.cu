// Matrix products beside cuBLAS, and beside the broadcast `dot` that gives the same bits.
#include "product/factors.cuh"

#include <exception>
#include <iostream>

namespace {

using bench::product_data;
using bench::product_size;

template <class T>
void add_product(const product_size& size, product_data kind = product_data::normal) {
  const auto add = [&](const char* contender, const auto& run) {
    bench::add<T>(size.name(bench::product_data_names[static_cast<std::size_t>(kind)]),
                  size.terms(), contender, [=](benchmark::State& state) {
                    bench::factors<T> x(size, kind);
                    const std::size_t bytes = (x.a.size() + x.b().size() + x.c.size()) * sizeof(T);
                    const auto call = [&] { run(x); };
                    if (size.terms() > std::size_t{1} << 36) { // one call hides the wait
                      bench::time(state, bytes, [&] { call(), bench::wait(); });
                    } else {
                      bench::time_on_device(state, bytes, call);
                    }
                    bench::require(state, contender != std::string_view("reckon") ||
                                              size.is_right(x.a, x.b(), x.c));
                  });
  };
  add("reckon", [size](auto& x) { size.multiply(x.a, x.b(), x.c); });
  add("cublas",
      [size](auto& x) { bench::multiply_by_cublas(size, x.a.data(), x.b().data(), x.c.data()); });
  if (size.terms() <= std::size_t{1} << 30) {
    add("dot", [size](auto& x) { size.multiply_by_dot(x.a, x.b(), x.c, size.batch, size.m); });
  }
}

template <class T>
void add_products() {
  for (const std::size_t n :
       {16U, 64U, 128U, 256U, 384U, 512U, 777U, 1024U, 1500U, 2048U, 3001U, 4096U, 8192U, 16384U}) {
    add_product<T>({n, n, n});
  }
  for (const product_data kind :
       {product_data::rectified, product_data::softmax, product_data::spread, product_data::sparse,
        product_data::inverse}) {
    add_product<T>({4096, 4096, 4096}, kind);
  }
  add_product<T>({4096, 4096, 4096, "TN"}, product_data::orthogonal);
  for (const char* order : {"NN", "NT", "TN", "TT"}) {
    add_product<T>({8192, 3072, 768, order});
  }
  add_product<T>({8192, 768, 3072});
  add_product<T>({1024, 1024, 64, "NT", 96});
  add_product<T>({1024, 64, 1024, "NN", 96});
  add_product<T>({4, 4, 4, "NN", 100'000});
  for (const std::size_t n : {1000U, 8192U}) {
    for (const std::size_t vectors : {1U, 4U}) {
      add_product<T>({n, vectors, n});
      add_product<T>({vectors, n, n});
    }
  }
  add_product<T>({16, 3072, 768, "NT"});
  add_product<T>({1, 1, 10'000'000});
  add_product<T>({32, 32, 1'000'000, "TN"}, product_data::gram);
  add_product<T>({512, 512, 65536, "TN"});
  add_product<T>({1000, 1000, 300'000});
  add_product<T>({900'001, 19, 23});
  add_product<T>({12, 12, 12, "NN", 10'001});
  for (const product_data kind :
       {product_data::sparse, product_data::wide, product_data::cancelling}) {
    add_product<T>({1024, 1024, 1024, "TN"}, kind);
  }
  add_product<T>({4096, 1, 4096, "TN"}, product_data::cancelling);
}

} // namespace

int main(int count, char** arguments) try {
  benchmark::Initialize(&count, arguments);
  bench::record_card();
  add_products<float>();
  add_products<double>();
  for (const std::size_t n : {512U, 4096U}) {
    add_product<reckon::bfloat16>({n, n, n});
    add_product<reckon::float16>({n, n, n});
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
