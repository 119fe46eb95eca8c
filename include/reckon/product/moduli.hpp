// The moduli of a product by residues, and the constants that go with them.
//
// A large integer is held as digits in base 2^digit_bits, each a double of either sign. The digits
// are short enough that every product and sum of them in residues.hpp is exact.
// docs/internals/products.md has the arithmetic.
#pragma once

#include <reckon/base/environment.hpp>
#include <reckon/exact/rounded.hpp>

#include <cmath>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// A residue fits a signed byte, and 32 bits hold the sum of `most_terms` products of two.
struct byte_moduli {
  static constexpr std::int64_t largest = 256;
  static constexpr unsigned most = 31;
  static constexpr std::size_t most_terms = 65536;
  static constexpr int digit_bits = 40;
  static constexpr unsigned factor_digits = 3;
  static constexpr unsigned output_digits = 6;
};

/// A double holds the sum of `most_terms` products of two residues.
struct double_moduli {
  static constexpr std::int64_t largest = (1 << 22) - 3;
  static constexpr unsigned most = 11;
  static constexpr std::size_t most_terms = 2048;
  static constexpr int digit_bits = 27;
  static constexpr unsigned factor_digits = 5;
  static constexpr unsigned output_digits = 9;
};

struct modulus {
  double value;
  double inverse;
};

/// What turning integers into residues needs.
template <class Moduli>
struct splitting_table {
  unsigned count;
  unsigned digits;
  modulus moduli[Moduli::most];
  double powers[Moduli::most][Moduli::factor_digits - 1]; ///< the residues of the base, and so on
};

/// What turning residues into integers needs. P is the product of the moduli.
template <class Moduli>
struct rebuilding_table {
  unsigned count;
  unsigned digits;
  double inverse; ///< 1 / P
  double product[Moduli::output_digits];
  modulus moduli[Moduli::most];
  /// Weight i is 1 modulo modulus i, and 0 modulo the others.
  double weights[Moduli::most][Moduli::output_digits];
};

/// The constants for the first `count` moduli.
template <class Moduli>
struct residue_system {
  splitting_table<Moduli> splitting{};
  rebuilding_table<Moduli> rebuilding{};
  /// If no line of integers has a larger 2-norm, every dot product of two is below P / 2, with a
  /// margin, so its residues tell what it is.
  double largest_norm = 0;

  /// `count` may be from 1 to Moduli::most.
  static const residue_system& of(unsigned count) {
    static const struct systems {
      residue_system all[Moduli::most];

      systems() {
        in_default_environment([this] {
          for (unsigned i = 0; i < Moduli::most; ++i) {
            all[i].compute(i + 1);
          }
        });
      }
    } known;
    return known.all[count - 1];
  }

  /// Whether lines of this length can be scaled to fit. Rounding them to integers may add half the
  /// root of their length to their norm.
  [[nodiscard]] bool takes_length(std::size_t length) const {
    return largest_norm * largest_norm >= static_cast<double>(length);
  }

  /// Returns what unit_exponent() multiplies a line's sum of squares by. It is a little more than
  /// the inverse square of the norm that a line may have before it is rounded.
  [[nodiscard]] double tightness(std::size_t length) const {
    const double norm = largest_norm - std::sqrt(static_cast<double>(length)) / 2;
    return 0x1.004p0 / (norm * norm);
  }

private:
  using whole = std::int64_t;
  using digits = whole[Moduli::output_digits];

  /// Returns the residue that is nearest to zero.
  static whole reduced(whole x, whole by) {
    x = (x % by + by) % by;
    return x > by / 2 ? x - by : x;
  }

  /// Euclid's algorithm. Returns 0 if x has no inverse.
  static whole inverse_of(whole x, whole by) {
    whole factors[] = {0, 1};
    whole remainders[] = {by, (x % by + by) % by};
    while (remainders[1] != 0) {
      const whole quotient = remainders[0] / remainders[1];
      remainders[0] = std::exchange(remainders[1], remainders[0] - quotient * remainders[1]);
      factors[0] = std::exchange(factors[1], factors[0] - quotient * factors[1]);
    }
    return remainders[0] == 1 ? reduced(factors[0], by) : 0;
  }

  /// Only the last of the `used` digits may be over half the base.
  static void multiply(digits& x, whole by, unsigned used) {
    whole carried = 0;
    for (unsigned j = 0; j < used; ++j) {
      const whole total = x[j] * by + carried;
      x[j] = j + 1 < used ? reduced(total, whole{1} << Moduli::digit_bits) : total;
      carried = (total - x[j]) >> Moduli::digit_bits;
    }
  }

  void compute(unsigned count) {
    whole moduli[Moduli::most] = {};
    double product = 1;
    for (whole next = Moduli::largest, found = 0; found < count; --next) {
      bool is_coprime = true;
      for (whole i = 0; i < found; ++i) {
        is_coprime = is_coprime && inverse_of(next, moduli[i]) != 0;
      }
      if (is_coprime) {
        moduli[found++] = next;
        product *= static_cast<double>(next);
      }
    }
    const auto digits_for = [](double x) {
      return static_cast<unsigned>(std::ilogb(x) / Moduli::digit_bits + 1);
    };
    largest_norm = std::sqrt(product * 0x1.ff8p-2);
    splitting.count = rebuilding.count = count;
    splitting.digits = largest_norm < 0x1p50 ? 1 : digits_for(largest_norm);
    rebuilding.digits = digits_for(product);
    rebuilding.inverse = 1 / product;

    digits exact_product = {1};
    for (unsigned i = 0; i < count; ++i) {
      const whole own = moduli[i];
      multiply(exact_product, own, rebuilding.digits);
      splitting.moduli[i] =
          rebuilding.moduli[i] = {static_cast<double>(own), 1 / static_cast<double>(own)};
      whole power = 1;
      for (double& kept : splitting.powers[i]) {
        power = reduced(power << Moduli::digit_bits, own);
        kept = static_cast<double>(power);
      }
      digits weight = {1};
      whole others = 1;
      for (unsigned other = 0; other < count; ++other) {
        if (other != i) {
          multiply(weight, moduli[other], rebuilding.digits);
          others = reduced(others * moduli[other], own);
        }
      }
      multiply(weight, inverse_of(others, own), rebuilding.digits);
      for (unsigned j = 0; j < Moduli::output_digits; ++j) {
        rebuilding.weights[i][j] = static_cast<double>(weight[j]);
        rebuilding.product[j] = static_cast<double>(exact_product[j]);
      }
    }
  }
};

} // namespace reckon::detail
#pragma GCC visibility pop
