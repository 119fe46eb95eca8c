// Divides a product into panels that fit the scratch memory, for the routes that call a library.
//
// The library multiplies *planes*: packed matrices whose lines are contiguous. There is one for
// each modulus and each *chunk*, which is as much of a line as the library may add at once.
//
// If the lines are so long that the scratch holds few of them, a panel takes several *passes*, each
// with some of the chunks. The sums then have planes for one more chunk, which carry the total of
// the earlier passes.
#pragma once

#include <reckon/product/line_facts.hpp>
#include <reckon/product/operands.hpp>
#include <reckon/product/tuning.hpp>

namespace reckon::detail {

/// How a back end's library wants its planes.
struct plane_format {
  std::size_t factor_bytes;
  std::size_t output_bytes;
  std::size_t most_terms;     ///< in a chunk
  std::size_t inner_multiple; ///< of a chunk's length; it must divide `most_terms`
  std::size_t line_multiple;
};

/// Some lines of one factor, and the scratch memory for them.
struct panel_side {
  matrix_index matrix;
  std::size_t first;
  std::size_t lines;
  std::size_t padded; ///< the lines in each plane
  line_facts* facts;
  std::byte* planes;
  std::size_t begin; ///< the pass's first position. At 0, encoding also measures the whole lines.
};

/// All panels have the same padded shape, so the library uses one kernel for them all.
struct panel_plan {
  plane_format format{};
  std::size_t moduli = 0; ///< 1 for the route by norms
  std::size_t inner = 0;
  std::size_t passes = 0;
  std::size_t chunks = 0; ///< in a pass
  std::size_t chunk = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;

  panel_plan() = default;

  /// The inner size must not be 0.
  panel_plan(const product_shape& shape, const plane_format& its_format, std::size_t count)
      : format(its_format), moduli(count), inner(shape.inner),
        rows(padded(shape.rows, format.line_multiple)),
        columns(padded(shape.columns, format.line_multiple)) {
    divide_lines(1);
  }

  /// The planes that a pass multiplies.
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t planes() const { return moduli * chunks; }
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t pass_length() const { return chunks * chunk; }

  /// The chunks whose planes of sums add up to the whole, after the last pass.
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t chunks_of_sums() const {
    return passes > 1 ? chunks + 1 : chunks;
  }

  // Planes are numbered with the modulus fastest.

  template <class T>
  [[nodiscard]] RECKON_HOST_DEVICE T* line_in(const panel_side& side, std::size_t plane,
                                              std::size_t line) const {
    return reinterpret_cast<T*>(side.planes) + (plane * side.padded + line) * chunk;
  }

  template <class T>
  [[nodiscard]] RECKON_HOST_DEVICE T* row_in(std::byte* sums, std::size_t plane,
                                             std::size_t row) const {
    return reinterpret_cast<T*>(sums) + (plane * rows + row) * columns;
  }

  /// Halves the panel until its scratch fits, and returns false if it would be too small to be
  /// quick. Rows go first, because they are encoded again for each panel of columns. With several
  /// passes, the same holds for the columns.
  bool fits_in(std::size_t most_bytes) {
    constexpr std::size_t least_lines = 64;
    const bool takes_passes =
        passes > 1 || factor_bytes(inner / tuning::length_for_a_line_held) > most_bytes;
    while (total_bytes() > most_bytes) {
      std::size_t& lines =
          rows > larger(least_lines, takes_passes ? columns : columns / 8) ? rows : columns;
      if (takes_passes && pass_length() > tuning::pass_length_for_a_line * lines) {
        divide_lines(2 * passes);
      } else if (lines > least_lines) {
        lines = padded(divide_up(lines, 2), format.line_multiple);
      } else {
        return false;
      }
    }
    return true;
  }

  /// Call this once the panel fits.
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(total_bytes()); }

  /// Takes each panel through the back end's steps. `scratch` must have bytes(). Nothing is written
  /// to the output before the first finish().
  template <class Steps>
  void run(const product_shape& shape, std::byte* scratch, const Steps& steps) const {
    const auto take = [&scratch](uint128 bytes) {
      return std::exchange(scratch, scratch + static_cast<std::size_t>(bytes));
    };
    const auto side_of = [&](std::size_t lines) {
      auto* const facts = reinterpret_cast<line_facts*>(take(facts_bytes(lines)));
      return panel_side{{}, 0, 0, lines, facts, take(factor_bytes(lines)), 0};
    };
    panel_side left = side_of(rows);
    panel_side right = side_of(columns);
    for (std::size_t number = 0; number < shape.matrices; ++number) {
      left.matrix = right.matrix = shape.matrix(number);
      for (right.first = 0; right.first < shape.columns; right.first += columns) {
        right.lines = smaller(columns, shape.columns - right.first);
        for (left.first = 0; left.first < shape.rows; left.first += rows) {
          left.lines = smaller(rows, shape.rows - left.first);
          for (std::size_t pass = 0; pass < passes; ++pass) {
            left.begin = right.begin = pass * pass_length();
            if (left.first == 0 || passes > 1) {
              steps.encode_right(right);
            }
            steps.encode_left(left);
            steps.multiply(left, right, scratch);
            if (pass + 1 < passes) {
              steps.carry(left, scratch);
            }
          }
          steps.finish(left, right, scratch);
        }
      }
    }
  }

private:
  static std::size_t padded(std::size_t count, std::size_t multiple) {
    return divide_up(count, multiple) * multiple;
  }

  void divide_lines(std::size_t parts) {
    const std::size_t length = divide_up(inner, parts);
    chunks = divide_up(length, format.most_terms);
    chunk = padded(divide_up(length, chunks), format.inner_multiple);
    passes = divide_up(inner, pass_length());
  }

  static uint128 aligned(uint128 bytes) { return (bytes + 255) / 256 * 256; }

  static uint128 facts_bytes(std::size_t lines) {
    return aligned(uint128{lines} * sizeof(line_facts));
  }

  [[nodiscard]] uint128 factor_bytes(std::size_t lines) const {
    return aligned(uint128{planes()} * chunk * lines * format.factor_bytes);
  }

  [[nodiscard]] uint128 total_bytes() const {
    return facts_bytes(rows) + factor_bytes(rows) + facts_bytes(columns) + factor_bytes(columns) +
           uint128{moduli} * chunks_of_sums() * rows * columns * format.output_bytes;
  }
};

} // namespace reckon::detail
