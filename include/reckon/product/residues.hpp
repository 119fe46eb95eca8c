// The arithmetic of a product by residues, for both back ends. It is Ozaki's second scheme, with a
// bound on the error. docs/internals/products.md gives the argument.
//
// Each line is scaled by a power of two and rounded to integers. A library multiplies the integers'
// residues, which is exact, and the Chinese remainder theorem then gives their exact dot products.
// The only error is from the elements that the rounding changed, which are said to be *cut*.
#pragma once

#include <reckon/exact/doubles.hpp>
#include <reckon/product/bounded_sum.hpp>
#include <reckon/product/line_facts.hpp>
#include <reckon/product/moduli.hpp>

namespace reckon::detail {

/// Returns the integers nearest to x * by.
RECKON_DETAIL_ANY_SPACE
template <class Doubles>
RECKON_HOST_DEVICE Doubles nearest_integers(const Doubles& x, double by) {
  return Doubles(integer_rounder).plus(x, by) - integer_rounder;
}

/// Returns residues of the integers x. Below 2^50 they are the ones nearest to zero. Up to 2^53
/// less the modulus, their magnitudes may be 2 more than half the modulus.
RECKON_DETAIL_ANY_SPACE
template <class Doubles>
RECKON_HOST_DEVICE Doubles residues_of(const Doubles& x, const modulus& by) {
  return x.plus(detail::nearest_integers(x, by.inverse), -by.value);
}

/// Units are from 2^-most_unit_exponent up to this power. A line with the highest may not fit.
inline constexpr int most_unit_exponent = 1022;

/// Returns the exponent of the unit that a line's integers will count: nearly the lowest for which
/// their norm fits. `tightness` is from residue_system.
RECKON_HOST_DEVICE inline int unit_exponent(const line_facts& line, std::size_t length,
                                            double tightness) {
  const auto half_exponent = [tightness](double squares) {
    return ((top_word(multiply_nearest(squares, tightness)) >> 20) - 1021) >> 1;
  };
  if (line.top == 0) {
    return 0;
  }
  // Outside this range the sum of squares may be wrong, so each element counts as the largest.
  const int exponent = line.highest() > -380 && line.highest() < 480
                           ? half_exponent(line.squares)
                           : half_exponent(static_cast<double>(length)) + line.highest();
  return smaller<int>(larger<int>(exponent, -most_unit_exponent), most_unit_exponent);
}

/// Some elements of a line, as integers. `Digits` may be more than the table needs.
template <class Moduli, class Doubles, unsigned Digits>
struct scaled_integers {
  Doubles digits[Digits];
  Doubles losses; ///< not zero for an element that is cut

  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE scaled_integers(const Doubles& x, int exponent) : digits{}, losses{} {
    Doubles rest = x * power_of_two(-exponent);
    const Doubles underflowed = x.plus(rest, -power_of_two(exponent));
    RECKON_DETAIL_UNROLL
    for (int j = Digits - 1; j >= 0; --j) {
      digits[j] = detail::nearest_integers(rest, power_of_two(-j * Moduli::digit_bits));
      rest = rest.plus(digits[j], -power_of_two(j * Moduli::digit_bits));
    }
    losses = rest.magnitudes() + underflowed.magnitudes();
  }

  [[nodiscard]] RECKON_HOST_DEVICE unsigned cuts() const {
    unsigned count = 0;
    RECKON_DETAIL_UNROLL
    for (std::size_t i = 0; i < Doubles::size; ++i) {
      count += is_zero(losses.at[i]) ? 0U : 1U;
    }
    return count;
  }

  /// Returns the residues nearest to zero. If `InLowBits`, integer_rounder is added to them.
  RECKON_DETAIL_ANY_SPACE
  template <bool InLowBits = false>
  [[nodiscard]] RECKON_HOST_DEVICE Doubles residues(const splitting_table<Moduli>& table,
                                                    unsigned i) const {
    Doubles sum = digits[0];
    RECKON_DETAIL_UNROLL
    for (unsigned j = 1; j < Digits; ++j) {
      sum = sum.plus(digits[j], table.powers[i][j - 1]);
    }
    const Doubles quotients = detail::nearest_integers(sum, table.moduli[i].inverse);
    return (InLowBits ? sum + integer_rounder : sum).plus(quotients, -table.moduli[i].value);
  }
};

/// Calls use() with the scaled_integers of x. Their digits are a constant, to unroll the loops.
RECKON_DETAIL_ANY_SPACE
template <class Moduli, class Doubles, class Use>
RECKON_HOST_DEVICE void with_integers(const splitting_table<Moduli>& table, const Doubles& x,
                                      int exponent, const Use& use) {
  constexpr unsigned most = Moduli::factor_digits;
  if (table.digits == 1) {
    use(scaled_integers<Moduli, Doubles, 1>(x, exponent));
  } else if (table.digits <= (most + 1) / 2) {
    use(scaled_integers<Moduli, Doubles, (most + 1) / 2>(x, exponent));
  } else {
    use(scaled_integers<Moduli, Doubles, most>(x, exponent));
  }
}

/// Some integers, each within 2^-49 of its mass from head + tail + rest.
template <class Doubles>
struct rebuilt_integers {
  Doubles heads;
  Doubles tails;
  Doubles rests;
  Doubles masses;

  RECKON_HOST_DEVICE bounded_sum operator[](std::size_t i) const {
    return {heads.at[i], tails.at[i], rests.at[i], multiply_nearest(masses.at[i], 0x1p-49)};
  }
};

/// Rebuilds some integers from their residues. It starts as zeros. `Digits` may be more than the
/// table needs, since its higher digits are zeros.
template <class Moduli, class Doubles, unsigned Digits>
struct residue_sums {
  Doubles digits[Digits];

  /// Call this once for each modulus, with what residues_of() returns.
  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE void add(const rebuilding_table<Moduli>& table, unsigned i,
                              const Doubles& residues) {
    RECKON_DETAIL_UNROLL
    for (unsigned j = 0; j < Digits; ++j) {
      digits[j] = digits[j].plus(residues, table.weights[i][j]);
    }
  }

  /// Subtracts the nearest multiple of the moduli's product. The digits are then added from the
  /// top, so that whatever cancels does so exactly.
  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE rebuilt_integers<Doubles>
  integers(const rebuilding_table<Moduli>& table) const {
    Doubles roughly = digits[0];
    RECKON_DETAIL_UNROLL
    for (int j = 1; j < int{Digits}; ++j) {
      roughly = roughly.plus(digits[j], power_of_two(j * Moduli::digit_bits));
    }
    const Doubles multiples = detail::nearest_integers(roughly, table.inverse);
    const auto digit = [&](int j) { return digit_less(multiples, table, j); };
    rebuilt_integers<Doubles> sum{digit(Digits - 1), {}, {}, {}};
    sum.tails = sum.heads.add_with_errors(digit(Digits - 2));
    RECKON_DETAIL_UNROLL
    for (int j = Digits - 3; j >= 0; --j) {
      const Doubles errors = sum.tails.add_with_errors(sum.heads.add_with_errors(digit(j)));
      sum.rests = sum.rests + errors;
      sum.masses = sum.masses + errors.magnitudes();
    }
    return sum;
  }

  RECKON_DETAIL_ANY_SPACE
  [[nodiscard]] RECKON_HOST_DEVICE Doubles digit_less(const Doubles& multiples,
                                                      const rebuilding_table<Moduli>& table,
                                                      int j) const {
    return digits[j].plus(multiples, -table.product[j]) * power_of_two(j * Moduli::digit_bits);
  }
};

/// Passes add_all() empty residue_sums with enough digits, and rebuilds the sums that it returns.
RECKON_DETAIL_ANY_SPACE
template <class Doubles, class Moduli, class AddAll>
RECKON_HOST_DEVICE rebuilt_integers<Doubles> rebuilt(const rebuilding_table<Moduli>& table,
                                                     const AddAll& add_all) {
  constexpr unsigned most = Moduli::output_digits;
  if (table.digits <= most / 2) {
    return add_all(residue_sums<Moduli, Doubles, most / 2>{}).integers(table);
  }
  return table.digits <= most * 2 / 3
             ? add_all(residue_sums<Moduli, Doubles, most * 2 / 3>{}).integers(table)
             : add_all(residue_sums<Moduli, Doubles, most>{}).integers(table);
}

/// What a line's integers stand for.
struct line_scale {
  double cuts;
  double largest; ///< above every integer's magnitude, and every element's in units
  int exponent;   ///< out of any range if the line is not finite, or did not fit

  RECKON_HOST_DEVICE static line_scale of(const line_facts& line) {
    const double largest = multiply_nearest(line.ceiling(), power_of_two(-line.exponent));
    return {static_cast<double>(line.cuts), line.top == 0 ? 0 : add_nearest(largest, 1),
            line.all_finite() && line.exponent != most_unit_exponent ? line.exponent : 4096};
  }
};

/// Turns the dot product of two lines' integers into bounds on that of the lines. An element that
/// is cut moves by at most half a unit, and is multiplied by at most the other line's largest.
RECKON_HOST_DEVICE inline bounded_sum of_lines(const bounded_sum& integers, const line_scale& a,
                                               const line_scale& b) {
  const int exponent = a.exponent + b.exponent;
  const double moved =
      add_nearest(multiply_nearest(a.cuts, b.largest), multiply_nearest(b.cuts, a.largest));
  const double radius = add_nearest(integers.radius, multiply_nearest(moved, 0x1.0001p-1));
  // An integer times a normal power of two is exact, unless it overflows.
  const double unit =
      exponent >= -1022 && exponent <= 1023 ? power_of_two(exponent) : canonical_nan<double>();
  return {multiply_nearest(integers.head, unit), multiply_nearest(integers.tail, unit),
          multiply_nearest(integers.rest, unit), multiply_nearest(radius, unit)};
}

/// Returns the output of two lines whose dot product is x, or undecided().
template <floating Out>
RECKON_HOST_DEVICE inline Out output_of(const bounded_sum& x, double addend, const line_facts& a,
                                        const line_facts& b, std::size_t length) {
  return a.has_nan() || b.has_nan() ? canonical_nan<Out>()
                                    : rounded<Out>(lie_apart(a, b, length) ? bounded_sum{} : x,
                                                   addend, may_be_minus_zero(a, b, length));
}

} // namespace reckon::detail
