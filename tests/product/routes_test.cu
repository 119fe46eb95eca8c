// Each route by itself, against MPFR.
#include "support/products.hpp"

#include <limits>
#include <numbers>

namespace product_routes {

using reckon::detail::method;
using reckon::detail::product_settings;
using testing::pairing;

/// The direct route, those by norms and in tiles, and too few, enough and the most moduli.
template <class Backend, class Out>
std::vector<product_settings> every_route() {
  std::vector<product_settings> all{{true, {}}};
  if (!std::same_as<Out, double>) {
    all.push_back({true, {method::by_norms}});
  }
  if (std::same_as<Backend, gpu>) {
    all.push_back({true, {method::in_tiles}});
  }
  for (const unsigned moduli : std::same_as<Backend, gpu> ? std::vector{4U, 11U, 14U, 19U, 31U}
                                                          : std::vector{1U, 4U, 7U, 11U}) {
    all.push_back({true, {method::residues, moduli}});
  }
  return all;
}

template <class Backend, class T, class Out>
void check_case(const testing::product_case<T, Out>& given, bool with_addend, unsigned layout,
                std::size_t most_scratch = ~std::size_t{0}) {
  const auto expected = given.expected(with_addend);
  for (product_settings settings : every_route<Backend, Out>()) {
    settings.most_scratch = most_scratch * (settings.forced.moduli + 1);
    ++layout;
    CAPTURE(given.rows, given.columns, given.inner, sizeof(T), sizeof(Out), with_addend, layout % 8,
            settings.forced.how, settings.forced.moduli);
    CHECK(testing::count_wrong(testing::product_of<Backend>(given, with_addend, layout, settings),
                               expected) == 0);
  }
}

template <class Backend, class T, class Out>
void check_routes(pairing kind, std::size_t m, std::size_t n, std::size_t k,
                  std::size_t most_scratch = ~std::size_t{0}) {
  static unsigned turn = 0;
  const testing::product_case<T, Out> given(kind, m, n, k, ++turn);
  CAPTURE(kind);
  check_case<Backend>(given, kind == pairing::residual || turn % 2 == 0, turn, most_scratch);
}

template <class Backend, class T, class Out>
void check_every_pairing() {
  for (const pairing kind : testing::pairings) {
    check_routes<Backend, T, Out>(kind, 13, 11, 1);
    check_routes<Backend, T, Out>(kind, 37, 34, 7);
    check_routes<Backend, T, Out>(kind, 17, 9, 150);
    if constexpr (std::same_as<Backend, gpu>) { // whole tiles, which it loads in packs if it can
      check_routes<Backend, T, Out>(kind, 68, 64, static_cast<unsigned>(kind) % 2 == 0 ? 68 : 67);
    }
  }
}

BACKEND_TEST("every route gives the correctly rounded product of any data", "[product]") {
  check_every_pairing<TestType, float, float>();
  check_every_pairing<TestType, double, double>();
}

BACKEND_TEST("every route rounds short types, and wider outputs, once", "[product]") {
  check_every_pairing<TestType, reckon::float16, reckon::float16>();
  check_every_pairing<TestType, reckon::bfloat16, float>();
  check_every_pairing<TestType, float, double>();
}

BACKEND_TEST("every route allows for all that it can lose", "[product][bounds]") {
  testing::for_each_real([]<class T>(T) {
    check_case<TestType>(testing::product_case<T, T>::at_the_bounds(), false, 0);
  });
}

BACKEND_TEST("every bit of Q'Q - I is right, for an orthogonal Q", "[product][kernels]") {
  testing::for_each_real([]<class T>(T) {
    constexpr std::size_t n = 48;
    testing::product_case<T, T> given(pairing::normal, n, n, n, 1);
    for (std::size_t i = 0; i < n * n; ++i) { // the sine transform
      const std::size_t turns = (i / n + 1) * (i % n + 1);
      const double angle = static_cast<double>(turns) * std::numbers::pi / (n + 1);
      given.left[i] = given.right[i] = static_cast<T>(std::sin(angle) * std::sqrt(2.0 / (n + 1)));
      given.addend[i] = i / n == i % n ? -1 : 0;
    }
    check_case<TestType>(given, true, 0);
  });
}

BACKEND_TEST("thin and long products are right by every route", "[product][kernels]") {
  testing::for_each_real([]<class T>(T) {
    for (const pairing kind : {pairing::normal, pairing::wide, pairing::ties, pairing::residual,
                               pairing::zeros, pairing::special}) {
      check_routes<TestType, T, T>(kind, 1, 1, 9001);
      check_routes<TestType, T, T>(kind, 70, 1, 700);
      check_routes<TestType, T, T>(kind, 3, 41, 300);
      check_routes<TestType, T, T>(kind, 11, 10, 2100);
    }
    // The GPU slices these lines, and encloses many of the outputs again.
    for (const pairing kind : {pairing::cancelling, pairing::triangular, pairing::subnormal,
                               pairing::overflowing, pairing::any_finite}) {
      check_routes<TestType, T, T>(kind, 21, 20, 1100);
    }
  });
}

BACKEND_TEST("a product that its scratch cannot hold goes in panels", "[product]") {
  testing::for_each_real([]<class T>(T) {
    const std::size_t room_for_one_modulus = std::same_as<TestType, gpu> ? 40'000 : 50'000;
    check_routes<TestType, T, T>(pairing::spread, 150, 140, 5, room_for_one_modulus);
    check_routes<TestType, T, T>(pairing::residual, 70, 270, 3, room_for_one_modulus);
    check_routes<TestType, T, T>(pairing::normal, 20, 20, 20, 1); // not even for one panel
  });
}

BACKEND_TEST("lines that the scratch cannot hold go in passes", "[product][kernels]") {
  testing::for_each_real([]<class T>(T) {
    const std::size_t room_for_one_modulus = std::same_as<TestType, gpu> ? 120'000 : 60'000;
    for (const pairing kind :
         {pairing::spread, pairing::residual, pairing::triangular, pairing::special}) {
      check_routes<TestType, T, T>(kind, 7, 6, 4500, room_for_one_modulus);
    }
    const std::size_t room_for_half =
        std::same_as<TestType, gpu> ? 70'000 : 120'000; // of the lines
    check_routes<TestType, T, T>(pairing::normal, 70, 5, 2500, room_for_half);
    check_routes<TestType, T, T>(pairing::spread, 5, 70, 2500, room_for_half);
  });
}

BACKEND_TEST("a zero times an infinity is a NaN, however far apart the other terms lie",
             "[product][kernels]") {
  testing::for_each_real([]<class T>(T) {
    testing::product_case<T, T> given(pairing::triangular, 40, 40, 150, 1);
    given.left[20 * 150 + 149] = std::numeric_limits<T>::infinity();
    given.right[3 * 150] = -std::numeric_limits<T>::infinity();
    check_case<TestType>(given, false, 0);
  });
}

BACKEND_TEST("an inner size at which 32 bits overflow is right", "[product]") {
  // Modulo 256 these are all -128, so each term adds 2^14 to one plane's sum.
  testing::product_case<float, float> given(pairing::normal, 2, 2, (1U << 17) + 5, 1);
  given.left.assign(given.left.size(), 0x1.0001p0F);
  given.right = given.left;
  given.right[7] = 0x1p-3F;
  const auto expected = given.expected(false);
  for (unsigned moduli = 6; moduli <= 9; ++moduli) {
    // With less scratch there are two passes, of several chunks each.
    for (const std::size_t scratch : {std::size_t{5'000'000} * moduli, ~std::size_t{0}}) {
      CHECK(testing::count_wrong(testing::product_of<TestType>(
                                     given, false, 0, {true, {method::residues, moduli}, scratch}),
                                 expected) == 0);
    }
  }
}

} // namespace product_routes
