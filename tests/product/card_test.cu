// What only the GPU has: its large tiles, its choice from a sample, graphs, streams and memory.
#include "support/products.hpp"
// With g++ 13 and Catch2 3, nvcc 13.0 never finishes if graph.hpp comes before products.hpp.
#include "support/busy.hpp"
#include "support/graph.hpp"

#include <reckon/reckon.hpp>

#include <thread>

namespace {

using reckon::column_major;
using reckon::device_vector;
using reckon::row_major;
using testing::pairing;

/// A case on the device. Its expected outputs are from `dot`, since MPFR would take minutes.
template <class T>
struct large_case {
  std::size_t m;
  std::size_t n;
  std::size_t k;
  device_vector<T> a;
  device_vector<T> b;
  device_vector<T> c;

  large_case(pairing kind, std::size_t rows, std::size_t columns, std::size_t inner,
             const reckon::stream& stream = {})
      : m(rows), n(columns), k(inner), a(m * k, stream), b(n * k, stream), c(m * n, stream) {
    fill(kind);
  }

  void fill(pairing kind) {
    const testing::product_case<T, T> given(kind, m, n, k, m + n + k);
    reckon::copy(given.left, a);
    reckon::copy(given.right, b);
  }

  void multiply() { reckon::matmul(row_major(a, m, k), column_major(b, k, n), row_major(c, m, n)); }

  [[nodiscard]] bool is_right() const {
    const auto x = reckon::strided(a, {m, n, k}, {k, 0, 1});
    const auto y = reckon::strided(b, {m, n, k}, {0, k, 1});
    return testing::same_bytes(c.to_host(), reckon::dot(reckon::axes(x, 2), reckon::axes(y, 2)));
  }
};

/// Multiplies while only `spare` bytes of the card are free.
/// With this inside its test, nvcc 13.0 never finishes either.
bool runs_out_with(std::size_t spare, large_case<double>& product) {
  reckon::gpu::trim();
  std::size_t unused = 0;
  std::size_t total = 0;
  REQUIRE(cudaMemGetInfo(&unused, &total) == cudaSuccess);
  const auto hog = device_vector<char>(unused - spare, reckon::unpooled);
  try {
    product.multiply();
    return false;
  } catch (const reckon::out_of_memory&) {
    return true;
  }
}

} // namespace

TEST_CASE("large products of any data have the bits of dot - gpu", "[product]") {
  testing::for_each_real([]<class T>(T) {
    for (const pairing kind : testing::pairings) {
      if (kind == pairing::residual) {
        continue;
      }
      for (const auto& [m, n, k] : {std::array{1700U, 1413U, 45U}, std::array{601U, 650U, 333U},
                                    std::array{33U, 40U, 9001U}, std::array{2500U, 3U, 301U},
                                    std::array{2500U, 3U, 1301U}, std::array{41U, 4U, 60'001U}}) {
        CAPTURE(kind, m, n, k, sizeof(T));
        large_case<T> product(kind, m, n, k);
        product.multiply();
        CHECK(product.is_right());
      }
    }
    for (const pairing kind : {pairing::normal, pairing::spread, pairing::sparse}) { // sampled
      large_case<T> product(kind, 2100, 2050, 2000);
      product.multiply();
      CHECK(product.is_right());
    }
  });
}

TEST_CASE("a replay is right for other data than was captured - gpu", "[product]") {
  const auto stream = reckon::stream::create();
  for (const auto& [m, n, k] :
       {std::array{20U, 30U, 40U}, std::array{5U, 7U, 50'000U}, std::array{1500U, 1400U, 1300U}}) {
    large_case<double> product(pairing::normal, m, n, k, stream);
    const testing::graph work(stream, [&] { product.multiply(); }, m < 1000);
    for (const pairing kind : {pairing::normal, pairing::cancelling, pairing::special}) {
      CAPTURE(kind, m);
      product.fill(kind);
      work.launch(stream);
      CHECK(product.is_right());
    }
  }
}

TEST_CASE("a small product does not wait - gpu", "[product]") {
  const auto stream = reckon::stream::create();
  large_case<float> narrow(pairing::ties, 512, 512, 512, stream);
  large_case<double> wide(pairing::normal, 512, 512, 512, stream);
  large_case<double> sliced(pairing::ties, 2, 2, 100'000, stream);
  const auto multiply = [&] {
    narrow.multiply();
    wide.multiply();
    sliced.multiply();
  };
  multiply();
  stream.synchronize();
  {
    const testing::gate closed(stream);
    multiply();
    CHECK(closed.still_closed());
  }
  CHECK((narrow.is_right() && wide.is_right() && sliced.is_right()));
}

TEST_CASE("threads multiply on their own streams at once - gpu", "[product]") {
  std::array<bool, 4> right{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (bool& own : right) {
      threads.emplace_back([&own] {
        const auto stream = reckon::stream::create();
        large_case<double> by_residues(pairing::spread, 500, 510, 520, stream);
        large_case<float> sliced(pairing::ties, 12, 12, 30'000, stream);
        for (int turn = 0; turn < 20; ++turn) {
          by_residues.multiply();
          sliced.multiply();
        }
        own = by_residues.is_right() && sliced.is_right();
      });
    }
  }
  CHECK(right == std::array{true, true, true, true});
}

TEST_CASE("with the card nearly full, a product is right or changes nothing - gpu",
          "[product][memory]") {
  large_case<double> product(pairing::normal, 1500, 1500, 1500);
  product.multiply(); // loads the kernels
  REQUIRE(product.is_right());
  const auto expected = product.c.to_host();
  for (const std::size_t spare : {std::size_t{400} << 20, std::size_t{8} << 20}) {
    reckon::fill(product.c, 7);
    const bool threw = runs_out_with(spare, product);
    CAPTURE(spare, threw);
    CHECK(product.c.to_host() == (threw ? std::vector(expected.size(), 7.0) : expected));
    CHECK((!threw || spare < std::size_t{400} << 20));
  }
}
