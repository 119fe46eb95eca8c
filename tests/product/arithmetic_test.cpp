// The GPU's moduli and biased sums, run on the CPU, and what the bounds assume of the BLAS.
#include "support/products.hpp"

#include <reckon/product/biased_sums.hpp>

#include <cfenv>
#include <complex>

namespace product_arithmetic {

namespace detail = reckon::detail;
using testing::pairing;

template <class T>
std::vector<T> by_byte_moduli(const testing::product_case<T, T>& given, unsigned moduli) {
  using factor = detail::plain_factor<T>;
  const auto lines_of = [](const std::vector<T>& all, std::size_t length) {
    return factor{
        {}, detail::tuple_of(detail::array_source<T>{all.data()}), {{}, {{length}}, {{1}}, {}}};
  };
  std::vector<T> out(given.addend.size());
  const factor addend = lines_of(given.addend, given.columns);
  const auto one = detail::divisor::of(1);
  const detail::matrix_product<T, factor, factor, factor> product{
      {1, given.rows, given.columns, given.inner, {one, one}},
      lines_of(given.left, given.inner),
      lines_of(given.right, given.inner),
      addend,
      true,
      out.data(),
      addend.steps};
  const auto erased = detail::on_cpu::any_product<T>::of(product);
  detail::on_cpu::product_worker<T, detail::byte_moduli>("test", erased, detail::precision_of<T>,
                                                         {true, {detail::method::residues, moduli}})
      .run(erased);
  return out;
}

TEST_CASE("every count of the GPU's moduli is right", "[product]") {
  testing::for_each_real([]<class T>(T) {
    std::vector cases{testing::product_case<T, T>::at_the_bounds()};
    for (const pairing kind : testing::pairings) {
      cases.emplace_back(kind, 7, 6, 41, 5);
    }
    for (const auto& given : cases) {
      const auto expected = given.expected(true);
      for (unsigned moduli = 2; moduli <= detail::byte_moduli::most; ++moduli) {
        CAPTURE(&given - cases.data(), moduli, sizeof(T));
        CHECK(testing::count_wrong(by_byte_moduli(given, moduli), expected) == 0);
      }
    }
  });
}

TEST_CASE("biased sums decide ordinary outputs, and are never wrong", "[product]") {
  constexpr unsigned rows = 2;
  constexpr unsigned columns = 4;
  for (const pairing kind : testing::pairings) {
    std::size_t undecided = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      const testing::product_case<double, double> given(kind, rows, columns, seed * seed / 8 + 1,
                                                        seed);
      detail::biased_sums<rows, columns> sums;
      for (std::size_t l = 0; l < given.inner; ++l) {
        const auto at = [&](const auto& all, std::size_t line) {
          return all[line * given.inner + l];
        };
        sums.add_products<double>(
            {at(given.left, 0), at(given.left, 1)},
            {at(given.right, 0), at(given.right, 1), at(given.right, 2), at(given.right, 3)});
      }
      const auto expected = given.expected(false);
      auto got = expected;
      for (unsigned i = 0; i < got.size(); ++i) {
        const auto value = detail::rounded<double>(sums.at(i / columns, i % columns));
        got[i] = detail::is_undecided(value) ? got[i] : value;
        undecided += detail::is_undecided(value) ? 1U : 0U;
      }
      CAPTURE(kind, seed);
      CHECK(testing::count_wrong(got, expected) == 0);
    }
    CAPTURE(kind);
    CHECK((undecided == 0 ||
           (kind != pairing::normal && kind != pairing::spread && kind != pairing::sparse &&
            kind != pairing::few_bits && kind != pairing::zeros)));
  }
}

// These matrices are large enough for a BLAS's threads, and for Strassen's method if it had that.
constexpr std::size_t lines = 520;

TEST_CASE("the parts of a complex product make one real matrix, in either order", "[product]") {
  const reckon::device_vector<std::complex<float>, reckon::cpu> all(64);
  for (const auto& matrix : {reckon::row_major(all, {8, 8}), reckon::column_major(all, {8, 8})}) {
    const auto x = detail::as_tensors(detail::view_of(matrix));
    std::size_t matrices = 0;
    detail::multiply_as_real(
        "matmul", x.first().array.memory.where, {"matmul", x.first().shape, x.first().shape}, x, x,
        x, false, x,
        [&matrices](const auto& a, const auto& b, const auto& c, bool /*has_addend*/,
                    const auto& out) {
          const detail::product_extents extents("matmul", a.first().shape, b.first().shape);
          using role = detail::operand_role;
          std::array steps{detail::array_steps(extents, role::left, a.first().shape),
                           detail::array_steps(extents, role::right, b.first().shape),
                           detail::array_steps(extents, role::result, c.first().shape),
                           detail::array_steps(extents, role::result, out.first().shape)};
          matrices = detail::product_axes(extents, steps).shape().matrices;
        });
    CHECK(matrices == 1);
  }
}

TEST_CASE("the BLAS multiplies the largest residues exactly, in any rounding mode", "[product]") {
  constexpr std::size_t length = detail::double_moduli::most_terms;
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  std::vector<double> x(lines * length);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto residue =
        detail::double_moduli::largest / 2 - static_cast<std::int64_t>(random() % 8);
    x[i] = static_cast<double>(i / length % 3 == 0 && random() % 2 == 0 ? -residue : residue);
  }
  for (const int mode : {FE_TONEAREST, FE_UPWARD}) {
    std::vector out(lines * lines,
                    std::numeric_limits<double>::quiet_NaN()); // which it must not read
    std::fesetround(mode);
    detail::on_cpu::multiply_lines(x.data(), lines, x.data(), lines, length, out.data());
    std::fesetround(FE_TONEAREST);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < out.size(); i += 331) {
      std::int64_t sum = 0;
      for (std::size_t l = 0; l < length; ++l) {
        sum += static_cast<std::int64_t>(x[i / lines * length + l] * x[i % lines * length + l]);
      }
      wrong += out[i] == static_cast<double>(sum) ? 0U : 1U;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("the BLAS's error in an output depends only on that output's terms", "[product]") {
  constexpr std::size_t length = detail::tuning::cpu_terms_by_norms;
  std::vector<double> x = testing::numbers_in<double>(
      testing::make_elements<float>(testing::family::normal, lines * length, 1));
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = std::ldexp(x[i], static_cast<int>(i / length * 37 % 201) - 100);
  }
  x[length] = std::numeric_limits<double>::infinity();
  std::vector<double> out(lines * lines);
  detail::on_cpu::multiply_lines(x.data(), lines, x.data(), lines, length, out.data());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < out.size(); i += 331) {
    long double sum = 0;
    long double mass = 0;
    for (std::size_t l = 0; l < length; ++l) {
      const long double term = x[i / lines * length + l] * x[i % lines * length + l];
      sum += term;
      mass += std::abs(term);
    }
    const bool is_right = std::isfinite(sum)
                              ? std::abs(out[i] - sum) <= mass * detail::error_of_additions(length)
                              : out[i] == sum;
    wrong += is_right ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

} // namespace product_arithmetic
