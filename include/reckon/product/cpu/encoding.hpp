// Makes the planes of doubles that the BLAS multiplies, and measures their lines. With no moduli, a
// plane holds the elements themselves.
#pragma once

#include <reckon/cpu/kernels/vector_doubles.hpp>
#include <reckon/product/cpu/reading.hpp>
#include <reckon/product/panels.hpp>
#include <reckon/product/residues.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Chunks and panels are multiples of this, so that no vector is partly filled.
inline constexpr std::size_t plane_multiple = lane_count;

/// Gives what line_facts::add() would, but for the ends of the line. `length` is a multiple of
/// plane_multiple.
RECKON_DETAIL_VECTOR_CODE inline line_facts facts_in_lanes(const double* x, std::size_t begin,
                                                           std::size_t length) {
  using words = lanes_of<std::int64_t>;
  lanes squares{};
  words highest{};
  words signs{};
  words positions{};
  for (std::size_t i = 0; i < lane_count; ++i) {
    positions[i] = static_cast<std::int64_t>(begin + i + 1);
  }
  for (std::size_t i = 0; i < length; i += lane_count, positions += std::int64_t{lane_count}) {
    const lanes values = load_lanes(x + i);
    squares = add_nearest(squares, multiply_nearest(values, values));
    highest = lane_max(highest, bits_as<words>(to_bits(absolute(values))));
    signs += positions & bits_as<words>(bits_as<words>(to_bits(values)) < 0);
  }
  line_facts all{};
  for (std::size_t i = 0; i < lane_count; ++i) {
    all.merge(
        {squares[i],
         line_facts::top_of_magnitude(from_bits<double>(static_cast<std::uint64_t>(highest[i]))),
         static_cast<std::uint32_t>(signs[i]), 0, 0, 0, 0});
  }
  return all;
}

inline line_facts facts_of(const double* x, std::size_t begin, std::size_t length) {
  if (has_vector_instructions()) {
    line_facts all = facts_in_lanes(x, begin, length);
    if (all.top != 0) {
      const auto position_of = [x, begin](const double* at, std::ptrdiff_t step) {
        while (is_zero(*at)) {
          at += step;
        }
        return static_cast<std::uint32_t>(begin + static_cast<std::size_t>(at - x));
      };
      all.from_start = position_of(x + length - 1, -1) + 1;
      all.from_end = ~position_of(x, 1);
    }
    return all;
  }
  line_facts all{};
  for (std::size_t i = 0; i < length; ++i) {
    all.add(x[i], begin + i);
  }
  return all;
}

template <real Term, class Moduli>
struct plane_encoder {
  const any_factor<Term>* from;
  panel_plan plan;
  const residue_system<Moduli>* system; ///< null for the route by norms

  void encode(const panel_side& side) const {
    const auto encode_lines = [&](std::size_t task) {
      const std::size_t first = task * tile_lines;
      const std::size_t lines = smaller(tile_lines, side.padded - first);
      if (side.begin == 0) {
        measure(side, first, lines);
      }
      if (system != nullptr || side.begin != 0) {
        for_each_run(side, first, lines, plan.chunks, [&](auto... run) { write(side, run...); });
      }
    };
    on_cpu::for_each_task(divide_up(side.padded, tile_lines),
                          tile_lines * plan.pass_length() * (plan.moduli + 4), encode_lines);
  }

private:
  static constexpr std::size_t tile_lines = 16;
  static constexpr std::size_t tile_length = 256;

  /// Calls use(line, elements, chunk, position in the chunk, length) for each run in some chunks of
  /// some lines, from side.begin on. The lines are padded with zeros.
  template <class Use>
  void for_each_run(const panel_side& side, std::size_t first, std::size_t lines,
                    std::size_t chunks, const Use& use) const {
    constexpr std::size_t pitch = tile_length + 8; // so that its lines do not share cache sets
    double tile[tile_lines * pitch];
    const std::size_t real_lines = smaller(lines, side.lines - smaller(first, side.lines));
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      for (std::size_t at = 0; at < plan.chunk; at += tile_length) {
        const std::size_t begin = side.begin + chunk * plan.chunk + at;
        const std::size_t length = smaller(tile_length, plan.chunk - at);
        const std::size_t real_length = smaller(length, plan.inner - smaller(begin, plan.inner));
        from->read({side.matrix, side.first + first, real_lines, begin, real_length},
                   {&tile[0], pitch, 1});
        for (std::size_t i = 0; i < lines; ++i) {
          for (std::size_t l = i < real_lines ? real_length : 0; l < length; ++l) {
            tile[i * pitch + l] = 0;
          }
          use(first + i, &tile[i * pitch], chunk, at, length);
        }
      }
    }
  }

  /// Sets the facts of some whole lines. By norms, it also writes the first pass's planes.
  void measure(const panel_side& side, std::size_t first, std::size_t lines) const {
    std::memset(side.facts + first, 0, lines * sizeof(line_facts));
    for_each_run(
        side, first, lines, plan.passes * plan.chunks,
        [&](std::size_t i, const double* x, std::size_t chunk, std::size_t at, std::size_t length) {
          side.facts[i].merge(facts_of(x, chunk * plan.chunk + at, length));
          if (system == nullptr && chunk < plan.chunks) {
            write(side, i, x, chunk, at, length);
          }
        });
    for (line_facts* line = side.facts + first; line < side.facts + first + lines; ++line) {
      if (system != nullptr) {
        line->exponent = unit_exponent(*line, plan.inner, system->tightness(plan.inner));
      } else {
        line->squares = std::sqrt(line->squares); // the route by norms needs only the root
      }
    }
  }

  void write(const panel_side& side, std::size_t line, const double* x, std::size_t chunk,
             std::size_t at, std::size_t length) const {
    double* const to = plan.line_in<double>(side, chunk * plan.moduli, line) + at;
    if (system == nullptr) {
      std::memcpy(to, x, length * sizeof *x);
      return;
    }
    const std::size_t between = side.padded * plan.chunk;
    const splitting_table<Moduli>& table = system->splitting;
    line_facts& facts = side.facts[line];
    on_cpu::with_doubles([=, &table, &facts]<class Doubles>(std::type_identity<Doubles>) {
      for (std::size_t l = 0; l < length; l += Doubles::size) {
        detail::with_integers(
            table, doubles_at<Doubles>(x + l), facts.exponent, [&](const auto& whole) {
              facts.cuts += whole.cuts();
              for (unsigned i = 0; i < table.count; ++i) {
                const Doubles residues = whole.residues(table, i);
                std::memcpy(to + i * between + l, &residues.at[0], sizeof residues.at);
              }
            });
      }
    });
  }
};

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
