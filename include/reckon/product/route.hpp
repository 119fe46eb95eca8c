// The routes that a product can take, and the choice among them. All give the same bits. Each
// bounds every output, and redoes as a dot product any whose bounds do not round alike.
#pragma once

#include <reckon/product/sample.hpp>
#include <reckon/product/tuning.hpp>

#include <cmath>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

enum class method : std::uint8_t {
  direct,   ///< encloses each output as `dot` does
  in_tiles, ///< the same on a GPU's tensor cores; for doubles, by leads
  by_norms, ///< adds exact products of floats as doubles, and bounds the error by the lines' norms
  residues, ///< see residues.hpp
};

struct route {
  method how = method::direct;
  unsigned moduli = 0;
};

/// The tests set these, to reach each route and several panels with small inputs.
struct product_settings {
  bool is_forced = false;
  route forced;
  std::size_t most_scratch = ~std::size_t{0};
};

/// Estimates how long each route takes on one back end, in nanoseconds.
template <class Moduli>
struct route_planner {
  product_shape shape;
  int element_bits;
  int result_bits;
  tuning::route_costs costs;
  double norm_error; ///< see chance_of_miss(); 0 to expect no misses without residues
  bool takes_norms;  ///< if that route is not open, the error is the direct route's

  /// Returns the constants for chance_of_miss(), with 0 for a route that is not open.
  [[nodiscard]] for_each_route<Moduli> constants() const {
    for_each_route<Moduli> all{{norm_error}};
    for (unsigned count = 1; count <= Moduli::most; ++count) {
      const auto& system = residue_system<Moduli>::of(count);
      all.fields[count] = system.takes_length(shape.inner) ? system.tightness(shape.inner) : 0;
    }
    return all;
  }

  /// Returns the quickest route. If the product is large enough to repay that, and may_sample(), it
  /// calls sample(constants()) for each route's share of undecided outputs.
  template <std::predicate MaySample, class Sample>
  [[nodiscard]] route choose(const MaySample& may_sample, const Sample& sample) const {
    // The bound by norms grows with the length, and a typical output only with its root.
    const double root = std::sqrt(static_cast<double>(shape.inner));
    timed best = quickest_without_residues(
        takes_norms ? norm_error * root * power_of_two(result_bits + 3) : 0);
    if (best.time < costs.start || shape.inner >> 32 != 0) { // `cuts` has 32 bits
      return best.way;
    }
    const int margin = result_bits > larger<int>(element_bits, 24) ? tuning::bits_for_none_cut
                                                                   : tuning::spare_bits;
    unsigned usual = 1;
    while (usual < Moduli::most && residue_system<Moduli>::of(usual).largest_norm <
                                       root * power_of_two(element_bits + margin)) {
      ++usual;
    }
    for (unsigned count = usual; count <= smaller(usual + 2, Moduli::most); ++count) {
      best.consider(by_residues(count, 0, usual_misses(count)));
    }
    const double repays_sample =
        costs.worth_sampling + static_cast<double>(shape.inner) * costs.sampled_line;
    if (best.time < repays_sample || !may_sample()) {
      return best.way;
    }
    const for_each_route<Moduli> open = constants();
    const for_each_route<Moduli> misses = sample(open);
    best = quickest_without_residues(is_zero(norm_error) ? 0 : misses.fields[0]);
    for (unsigned count = 1; count <= Moduli::most; ++count) {
      if (!is_zero(open.fields[count])) {
        best.consider(by_residues(count, misses.fields[count], misses.fields[count]));
      }
    }
    return best.way;
  }

private:
  struct timed {
    route way;
    double time;

    void consider(const timed& other) { *this = other.time < time ? other : *this; }
  };

  /// However few its outputs, a route takes this long, since few threads share a whole line.
  [[nodiscard]] double along_a_line(double misses) const {
    return static_cast<double>(shape.inner) * costs.line *
           (1 + std::fmin(misses * static_cast<double>(shape.outputs()), 1));
  }

  /// Returns roughly the share of outputs that residues leave undecided in normal data. Each bit
  /// to spare halves both the elements that are cut and what a cut loses.
  [[nodiscard]] double usual_misses(unsigned count) const {
    const double root = std::sqrt(static_cast<double>(shape.inner));
    const double spare =
        residue_system<Moduli>::of(count).largest_norm / root / power_of_two(element_bits);
    return root * power_of_two(result_bits - element_bits + 4) / spare / spare;
  }

  /// A library's tiles have `padding` lines, whether or not the matrix fills them.
  [[nodiscard]] double over_batch(double each, double for_term, double for_element,
                                  double for_output, std::size_t padding = 1) const {
    const auto rows = static_cast<double>(shape.rows);
    const auto columns = static_cast<double>(shape.columns);
    const auto inner = static_cast<double>(shape.inner);
    const auto padded = [padding](std::size_t lines) {
      return static_cast<double>(larger(lines, padding));
    };
    return static_cast<double>(shape.matrices) *
           (each + padded(shape.rows) * padded(shape.columns) * inner * for_term +
            rows * columns * for_output + (rows + columns) * inner * for_element);
  }

  [[nodiscard]] timed quickest_without_residues(double misses) const {
    const double redoing = takes_norms ? 0 : misses * costs.redo;
    timed best{{},
               over_batch(costs.direct.matrix, costs.direct.term + redoing, costs.direct.element,
                          costs.direct.output)};
    if (takes_norms) {
      const tuning::step_costs& own = costs.by_norms;
      best.consider({{method::by_norms},
                     along_a_line(misses) + over_batch(own.matrix, own.term + misses * costs.redo,
                                                       own.element, own.output)});
    }
    return best;
  }

  /// With no sample, the share of misses is only `guessed`, and counts only for whether there are
  /// any.
  [[nodiscard]] timed by_residues(unsigned count, double misses, double guessed) const {
    const tuning::step_costs& once = costs.residues;
    const tuning::step_costs& each = costs.modulus;
    return {{method::residues, count},
            along_a_line(guessed) + over_batch(once.matrix + count * each.matrix,
                                               count * each.term + misses * costs.redo,
                                               once.element + count * each.element,
                                               once.output + count * each.output,
                                               costs.library_lines)};
  }
};

} // namespace reckon::detail
#pragma GCC visibility pop
