// Seeded matrices that aim at the hard cases of a product, and their products from MPFR.
#pragma once

#include "elements.hpp"
#include "testing.hpp"

#include <reckon/device_vector.hpp>
#include <reckon/matmul.hpp>

#include <array>
#include <cstddef>
#include <random>
#include <vector>

namespace testing {

enum class pairing : std::uint8_t {
  normal,
  wide,       ///< exponents over half the range
  any_finite, ///< random bits, so that outputs overflow and underflow
  spread,     ///< exponents over +-12
  ties,       ///< each row's sum is on or near a tie, and each column is one power of two
  cancelling, ///< the second half of the terms takes back all but a few of the first
  residual,   ///< the addend is minus the rounded product
  sparse,     ///< most outputs have no term that is not zero
  triangular, ///< half the outputs have none, and their terms have either sign
  few_bits,   ///< small integers, so that many outputs are zero
  zeros,      ///< rows of -0, and columns of one sign
  special,    ///< a few infinities and NaNs, in the addend too
  subnormal,  ///< outputs near the smallest normal value
  overflowing
};

inline constexpr std::array pairings{pairing::normal,    pairing::wide,       pairing::any_finite,
                                     pairing::spread,    pairing::ties,       pairing::cancelling,
                                     pairing::residual,  pairing::sparse,     pairing::few_bits,
                                     pairing::zeros,     pairing::special,    pairing::triangular,
                                     pairing::subnormal, pairing::overflowing};

/// The lines of both factors are contiguous, and so are the addend's rows.
template <class T, class Out>
struct product_case {
  std::size_t rows;
  std::size_t columns;
  std::size_t inner;
  std::vector<T> left;
  std::vector<T> right;
  std::vector<Out> addend;

  product_case(pairing kind, std::size_t m, std::size_t n, std::size_t k, std::uint64_t seed)
      : rows(m), columns(n), inner(k), left(lines(left_family(kind), m, seed)),
        right(lines(right_family(kind), n, seed + 1000)),
        addend(make_elements<Out>(right_family(kind), m * n, seed + 2000)) {
    const default_environment environment;
    std::mt19937_64 random(seed);
    for (std::vector<T>* all : {&left, &right}) {
      for (std::size_t i = 0; i < all->size(); ++i) {
        (*all)[i] = reckon::detail::to_format<T>(changed(kind, *all, i, all == &left, random()));
      }
    }
    const std::vector<double> plain =
        kind == pairing::residual ? expected(false) : std::vector<double>{};
    for (std::size_t i = 0; i < addend.size(); ++i) {
      if (kind == pairing::residual) {
        addend[i] = reckon::detail::to_format<Out>(-plain[i]);
      } else if (kind == pairing::zeros || kind == pairing::sparse || kind == pairing::triangular ||
                 kind == pairing::subnormal) {
        addend[i] = reckon::detail::to_format<Out>(i % 3 == 0 ? 0.0 : -0.0);
      }
    }
  }

  /// Returns a case in which nearly all that a bound allows for is really lost, and takes the sum
  /// across a tie. Each row ends in many equal terms that are just under some power of two. In some
  /// row that is half a unit, or half the last place of a double. The odd columns scale all but the
  /// first term down, so that their norms are small too.
  static product_case at_the_bounds() {
    constexpr int precision = reckon::detail::precision_of<Out>;
    constexpr std::size_t length = 256;
    const default_environment environment;
    product_case made(pairing::normal, 128, 6, length, 1);
    const auto scale = [](std::size_t line) { return line % 2 == 0 ? 1 : 0x1p-20; };
    for (std::size_t i = 0; i < made.left.size(); ++i) {
      const double small = std::ldexp(0.99, -precision - static_cast<int>(i / length / 2));
      const double first[] = {1, std::ldexp(1, -precision) / scale(i / length),
                              -0.75 * length * small};
      made.left[i] = static_cast<T>(i % length < 3 ? first[i % length] : small);
    }
    for (std::size_t i = 0; i < made.right.size(); ++i) {
      made.right[i] = static_cast<T>(i % length == 0 ? 1 : scale(i / length));
    }
    made.addend.assign(made.addend.size(), 0);
    return made;
  }

  /// Returns the outputs row by row.
  [[nodiscard]] std::vector<double> expected(bool with_addend) const {
    const auto a = numbers_in(left);
    const auto b = numbers_in(right);
    const auto c = numbers_in(addend);
    std::vector<double> all;
    for (std::size_t i = 0; i < rows * columns; ++i) {
      std::vector<long double> x(a.data() + i / columns * inner,
                                 a.data() + (i / columns + 1) * inner);
      std::vector<long double> y(b.data() + i % columns * inner,
                                 b.data() + (i % columns + 1) * inner);
      if (with_addend) {
        x.push_back(c[i]);
        y.push_back(1);
      }
      all.push_back(oracle::statistic_of(oracle::statistic::dot, format_of<Out>, x, y));
    }
    return all;
  }

private:
  static family right_family(pairing kind) {
    return kind == pairing::wide         ? family::wide
           : kind == pairing::any_finite ? family::any_finite
           : kind == pairing::special    ? family::special
                                         : family::normal;
  }

  static family left_family(pairing kind) {
    return kind == pairing::ties          ? family::tie
           : kind == pairing::zeros       ? family::zeros
           : kind == pairing::subnormal   ? family::subnormal
           : kind == pairing::overflowing ? family::overflowing
                                          : right_family(kind);
  }

  /// With special values, only every third line has them.
  [[nodiscard]] std::vector<T> lines(family kind, std::size_t count, std::uint64_t seed) const {
    std::vector<T> all;
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_plain = kind == family::special && i % 3 != 0;
      const auto line = make_elements<T>(is_plain ? family::normal : kind, inner, seed + i);
      all.insert(all.end(), line.begin(), line.end());
    }
    return all;
  }

  [[nodiscard]] double changed(pairing kind, const std::vector<T>& all, std::size_t i, bool is_left,
                               std::uint64_t bits) const {
    const auto at = [&all](std::size_t j) { return reckon::detail::to_format<double>(all[j]); };
    const std::size_t half = (inner - inner % 3) / 2;
    const std::size_t line = i / inner;
    if (kind == pairing::spread) {
      return std::ldexp(at(i), static_cast<int>(bits % 25) - 12);
    }
    if (kind == pairing::cancelling && i % inner >= half && i % inner < 2 * half) {
      return is_left ? at(i - half) : -at(i - half);
    }
    if (kind == pairing::sparse) {
      return bits % (inner / 2 + 1) == 0 ? at(i) : 0;
    }
    if (kind == pairing::triangular) { // lines 4 and 5 have one sign each, so some outputs are -0
      const double value =
          line / 2 == 2 ? std::copysign(at(i), 4.5 - static_cast<double>(line)) : at(i);
      const std::size_t diagonal = line * 5 % inner;
      return (is_left ? i % inner >= diagonal : i % inner <= diagonal) ? value
                                                                       : std::copysign(0, value);
    }
    if (kind == pairing::few_bits) {
      return static_cast<int>(bits % 5) - 2;
    }
    if (!is_left && (kind == pairing::ties || kind == pairing::zeros)) {
      return std::ldexp(line % 2 == 0 ? 1 : -1, static_cast<int>(line % 3) - 1);
    }
    return at(i);
  }
};

/// Returns a matrix's elements column by column, given them row by row.
template <class T>
std::vector<T> transposed(const std::vector<T>& all, std::size_t rows, std::size_t columns) {
  std::vector<T> other = all;
  for (std::size_t i = 0; i < all.size(); ++i) {
    other[i % columns * rows + i / columns] = all[i];
  }
  return other;
}

/// Returns how many outputs have other bits than the expected ones, and reports the first.
template <class Out>
std::size_t count_wrong(const std::vector<Out>& outputs, const std::vector<double>& expected) {
  const auto got = numbers_in<double>(outputs);
  REQUIRE(got.size() == expected.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::bit_cast<std::uint64_t>(got[i]) != std::bit_cast<std::uint64_t>(expected[i]) &&
        wrong++ == 0) {
      UNSCOPED_INFO("output " << i << " is " << bits(got[i]) << ", and not " << bits(expected[i]));
    }
  }
  return wrong;
}

/// Runs a case on a back end. Each bit of `layout` transposes one of the two factors and the
/// output. An addend is updated in place.
template <class Backend, class T, class Out>
std::vector<Out> product_of(const product_case<T, Out>& given, bool with_addend, unsigned layout,
                            const reckon::detail::product_settings& settings = {}) {
  const auto laid_out = [layout](const auto& all, std::size_t rows, std::size_t columns,
                                 unsigned bit) {
    return (layout & bit) != 0 ? transposed(all, rows, columns) : all;
  };
  const auto matrix = [](auto& all, std::size_t rows, std::size_t columns, bool by_columns) {
    return by_columns ? reckon::column_major(all, {rows, columns})
                      : reckon::row_major(all, {rows, columns});
  };
  const auto& [m, n, k, left, right, addend] = given;
  const reckon::device_vector<T, Backend> a(laid_out(left, m, k, 1));
  const reckon::device_vector<T, Backend> b(laid_out(right, n, k, 2));
  reckon::device_vector<Out, Backend> c(laid_out(addend, m, n, 4));
  const auto a_view = matrix(a, m, k, (layout & 1) != 0);
  const auto b_view = matrix(b, k, n, (layout & 2) == 0);
  const auto out = matrix(c, m, n, (layout & 4) != 0);
  reckon::detail::run_product("matmul", a_view, b_view, out, with_addend, out, settings);
  return laid_out(c.to_host(), n, m, 4);
}

} // namespace testing
