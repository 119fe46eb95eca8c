// Estimates, from a few outputs, how many each route would leave undecided. That chooses the route,
// and so changes the speed and never a result.
#pragma once

#include <reckon/product/operands.hpp>
#include <reckon/product/residues.hpp>

namespace reckon::detail {

/// A number for the route by norms, and then one for each count of moduli.
template <class Moduli>
using for_each_route = record<double, Moduli::most + 1>;

/// Returns the outputs of a sample, which are spread evenly but follow no row, column or diagonal.
RECKON_HOST_DEVICE inline output_index sampled_output(const product_shape& shape,
                                                      std::size_t sample) {
  const auto pick = [sample](std::uint64_t fraction, std::size_t count) {
    return static_cast<std::size_t>(uint128{(sample + 1) * fraction} * count >> 64);
  };
  // The fractions of the roots of 2, 3 and 5.
  return {shape.matrix(pick(0x6a09e667f3bcc908, shape.matrices)),
          pick(0xbb67ae8584caa73b, shape.rows), pick(0x3c6ef372fe94f82b, shape.columns)};
}

/// What a first reading of an output's two lines finds. It starts as zeros.
struct sample_sums {
  line_facts lines[2];
  double head; ///< with `tail`, the dot product to about 100 bits
  double tail;

  RECKON_HOST_DEVICE void add(double a, double b, std::size_t position) {
    lines[0].add(a, position);
    lines[1].add(b, position);
    const double product = multiply_nearest(a, b);
    add_pair(product, product_error(a, b, product).up);
  }

  RECKON_HOST_DEVICE void merge(const sample_sums& other) {
    lines[0].merge(other.lines[0]);
    lines[1].merge(other.lines[1]);
    add_pair(other.head, other.tail);
  }

  RECKON_HOST_DEVICE void add_pair(double high, double low) {
    const auto [sum, error] = two_sum(head, high);
    head = sum;
    tail = add_nearest(tail, add_nearest(error, low));
  }
};

/// What a second reading finds. An element's *depth* is how far its lowest set bit lies below its
/// line's highest(), and this counts the elements of each depth. The last count takes any deeper.
struct sample_depths {
  static constexpr int most = 127;

  unsigned counts[2][most + 1];

  RECKON_HOST_DEVICE unsigned& count_for(const sample_sums& sums, int side, double x) {
    const decoded<double> parts = decode(x);
    const int lowest = static_cast<int>(parts.position) - 1012 -
                       leading_zeros(parts.significand & (0 - parts.significand));
    const int depth = is_zero(x) ? 0 : sums.lines[side].highest() - lowest;
    return counts[side][smaller<int>(larger<int>(depth, 0), most)];
  }
};

/// Returns the chance that an output like this one is undecided. For the route by norms, `constant`
/// is the error for each unit of the norms' product. For residues it is the tightness.
template <floating Out>
RECKON_HOST_DEVICE double chance_of_miss(sample_sums sums, const sample_depths& depths,
                                         double addend, std::size_t length, bool by_norms,
                                         double constant) {
  auto& [a, b] = sums.lines;
  if (a.has_nan() || b.has_nan() || !is_finite(addend) || lie_apart(a, b, length)) {
    return 0;
  }
  const double size = std::fabs(add_nearest(add_nearest(sums.head, addend), sums.tail));
  const auto chance_with = [size](double radius) {
    // The outputs nearest to zero miss the most, and a sample seldom has them, so this is doubled.
    const double width = radius * power_of_two(precision_of<Out> + 2);
    return is_zero(radius)                                       ? 0
           : is_finite(size) && is_finite(width) && width < size ? width / size
                                                                 : 1;
  };
  if (by_norms) {
    return chance_with(constant * std::sqrt(a.squares) * std::sqrt(b.squares));
  }
  // One cut can leave a whole row undecided, even if too few rows have one for the sample to find
  // it. So a line with none is given a chance of one, which falls with each bit that it has to
  // spare.
  line_scale scales[2];
  double chance_of_cut = 0;
  for (int side = 0; side < 2; ++side) {
    line_facts& line = sums.lines[side];
    line.exponent = unit_exponent(line, length, constant);
    const int kept = larger<int>(line.highest() - line.exponent, 0);
    int deepest = 0;
    for (int depth = 1; depth <= sample_depths::most; ++depth) {
      line.cuts += depth > kept ? depths.counts[side][depth] : 0;
      deepest = depths.counts[side][depth] != 0 ? depth : deepest;
    }
    scales[side] = line_scale::of(line);
    chance_of_cut += line.cuts == 0 && line.top != 0
                         ? power_of_two(2 * larger<int>(deepest - kept, -100) - 1)
                         : 0;
  }
  const double as_sampled = chance_with(of_lines({}, scales[0], scales[1]).radius);
  scales[0].cuts += 1;
  return as_sampled +
         (1 - as_sampled) * chance_of_cut * chance_with(of_lines({}, scales[0], scales[1]).radius);
}

} // namespace reckon::detail
