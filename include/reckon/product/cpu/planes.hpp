// The CPU's steps for the routes that call the BLAS: making planes of doubles, and rounding the
// planes that come back. With no moduli, a plane holds the elements themselves.
#pragma once

#include <reckon/cpu/kernels/vector_doubles.hpp>
#include <reckon/product/cpu/blas.hpp>
#include <reckon/product/cpu/direct.hpp>
#include <reckon/product/panels.hpp>
#include <reckon/product/route.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Chunks and panels are multiples of this, so that no vector is partly filled.
inline constexpr std::size_t plane_multiple = lane_count;

template <class Doubles>
Doubles doubles_at(const double* from) {
  Doubles x;
  std::memcpy(&x.at[0], from, sizeof x.at);
  return x;
}

template <class Work>
[[gnu::flatten]] RECKON_DETAIL_VECTOR_CODE void with_vector_doubles(const Work& work) {
  work(std::type_identity<vector_doubles>{});
}

/// Calls work(std::type_identity<Doubles>{}) with the quickest Doubles that the processor has.
template <class Work>
void with_doubles(const Work& work) {
  if (has_vector_instructions()) {
    on_cpu::with_vector_doubles(work);
  } else {
    work(std::type_identity<doubles<1>>{});
  }
}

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

/// Returns much tighter bounds on an output by norms. It reads the planes, where both lines are
/// contiguous, so there must be one pass.
RECKON_DETAIL_VECTOR_CODE inline bounded_sum sum_in_planes(const panel_plan& plan,
                                                           const panel_side& left, std::size_t i,
                                                           const panel_side& right, std::size_t j) {
  tracked_sum<lanes> sums{};
  for (std::size_t chunk = 0; chunk < plan.chunks; ++chunk) {
    const double* const a = plan.line_in<double>(left, chunk, i);
    const double* const b = plan.line_in<double>(right, chunk, j);
    for (std::size_t l = 0; l < plan.chunk; l += lane_count) {
      sums.add(multiply_nearest(load_lanes(a + l), load_lanes(b + l)));
    }
  }
  const tracked_sum<double> total = fold(sums);
  return {total.value, 0, 0, multiply_nearest(total.mass, 0x1p-52)};
}

/// Rounds outputs by norms, from j on, while whole vectors of them are decided. Returns the first
/// that is left. Output j is within error * b[j].squares of sums[j] + addends[j].
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE inline std::size_t
round_in_lanes(float* out, const double* sums, const double* addends, double error,
               const line_facts* b, std::size_t j, std::size_t count) {
  constexpr auto step = static_cast<std::ptrdiff_t>(sizeof *b / sizeof b->squares);
  for (; j + lane_count <= count; j += lane_count) {
    const lanes norms = strided_lanes(&b[j].squares, step);
    // rounded() doubles `lost`. The slack leaves a zero undecided, since the BLAS chose its sign.
    lane_enclosures<0> sum{load_lanes(sums + j),
                           {multiply_add(norms, in_every_lane(multiply_nearest(error, 0.5)),
                                         in_every_lane(underflow_slack))}};
    sum.add(load_lanes(addends + j));
    const lanes values = on_cpu::rounded<float>(sum);
    if (finite_lanes(values) != (1U << lane_count) - 1) {
      break;
    }
    store_lanes(out + j, values);
  }
  return j;
}

template <floating Out, class Moduli>
struct plane_steps {
  const any_product<Out>* product;
  panel_plan plan;
  const residue_system<Moduli>* system; ///< null for the route by norms

  static plane_format format_for(method how) {
    return {sizeof(double), sizeof(double),
            how == method::residues ? Moduli::most_terms : tuning::cpu_terms_by_norms,
            plane_multiple, plane_multiple};
  }

  /// The BLAS adds a chunk in any order, and the chunks are then added in turn.
  static double norm_error(const panel_plan& plan) {
    return error_of_additions(plan.chunk + plan.passes * plan.chunks);
  }

  void encode_left(const panel_side& side) const { encode(product->left, side); }
  void encode_right(const panel_side& side) const { encode(product->right, side); }

  void multiply(const panel_side& left, const panel_side& right, std::byte* sums) const {
    for (std::size_t plane = 0; plane < plan.planes(); ++plane) {
      multiply_lines(plan.line_in<double>(left, plane, 0), left.lines,
                     plan.line_in<double>(right, plane, 0), plan.columns, plan.chunk,
                     plan.row_in<double>(sums, plane, 0));
    }
  }

  /// Adds a pass's sums to the planes that are carried.
  void carry(const panel_side& left, std::byte* sums) const {
    on_cpu::for_each_task(left.lines, plan.columns * plan.planes(), [&](std::size_t i) {
      for (std::size_t plane = 0; plane < plan.planes(); ++plane) {
        const std::size_t modulus = plane % plan.moduli;
        const double* const from = plan.row_in<double>(sums, plane, i);
        double* const to = plan.row_in<double>(sums, plan.planes() + modulus, i);
        const bool is_first = left.begin == 0 && plane == modulus;
        on_cpu::with_doubles([&]<class Doubles>(std::type_identity<Doubles>) {
          for (std::size_t j = 0; j < plan.columns; j += Doubles::size) {
            Doubles total = doubles_at<Doubles>(from + j);
            total = is_first ? total : total + doubles_at<Doubles>(to + j);
            if (system != nullptr) {
              total = detail::residues_of(total, system->rebuilding.moduli[modulus]);
            }
            std::memcpy(to + j, &total.at[0], sizeof total.at);
          }
        });
      }
    });
  }

  void finish(const panel_side& left, const panel_side& right, std::byte* sums) const {
    on_cpu::for_each_task(
        left.lines, right.lines * (plan.planes() + tuning::cost_of_a_result), [&](std::size_t i) {
          for (std::size_t j = 0; j < right.lines; j += tile_length) {
            finish_run(left, i, right, j, smaller(tile_length, right.lines - j), sums);
          }
        });
  }

private:
  static constexpr std::size_t tile_lines = 16;
  static constexpr std::size_t tile_length = 256;

  /// Calls use(line, elements, chunk, position in the chunk, length) for each run in some chunks of
  /// some lines, from side.begin on. The lines are padded with zeros.
  template <class Use>
  void for_each_run(const any_factor<product_term<Out>>& from, const panel_side& side,
                    std::size_t first, std::size_t lines, std::size_t chunks,
                    const Use& use) const {
    constexpr std::size_t pitch = tile_length + 8; // so that its lines do not share cache sets
    double tile[tile_lines * pitch];
    const std::size_t real_lines = smaller(lines, side.lines - smaller(first, side.lines));
    const std::size_t inner = product->shape.inner;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      for (std::size_t at = 0; at < plan.chunk; at += tile_length) {
        const std::size_t begin = side.begin + chunk * plan.chunk + at;
        const std::size_t length = smaller(tile_length, plan.chunk - at);
        const std::size_t real_length = smaller(length, inner - smaller(begin, inner));
        from.read({side.matrix, side.first + first, real_lines, begin, real_length},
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
  void measure(const any_factor<product_term<Out>>& from, const panel_side& side, std::size_t first,
               std::size_t lines) const {
    std::memset(side.facts + first, 0, lines * sizeof(line_facts));
    for_each_run(
        from, side, first, lines, plan.passes * plan.chunks,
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

  void encode(const any_factor<product_term<Out>>& from, const panel_side& side) const {
    const auto encode_lines = [&](std::size_t task) {
      const std::size_t first = task * tile_lines;
      const std::size_t lines = smaller(tile_lines, side.padded - first);
      if (side.begin == 0) {
        measure(from, side, first, lines);
      }
      if (system != nullptr || side.begin != 0) {
        for_each_run(from, side, first, lines, plan.chunks,
                     [&](auto... run) { write(side, run...); });
      }
    };
    on_cpu::for_each_task(divide_up(side.padded, tile_lines),
                          tile_lines * plan.pass_length() * (plan.moduli + 4), encode_lines);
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

  /// Sets rebuilt[j] from the residues at first[j], for at least `count` outputs.
  void rebuild(const double* first, std::size_t count, bounded_sum* rebuilt) const {
    const std::size_t between = plan.rows * plan.columns;
    const std::size_t planes = plan.chunks_of_sums() * plan.moduli;
    const rebuilding_table<Moduli>& table = system->rebuilding;
    on_cpu::with_doubles([=, &table]<class Doubles>(std::type_identity<Doubles>) {
      for (std::size_t j = 0; j < count; j += Doubles::size) {
        const auto integers = detail::rebuilt<Doubles>(table, [&](auto sums) {
          for (unsigned i = 0; i < table.count; ++i) {
            Doubles residues{};
            for (std::size_t plane = i; plane < planes; plane += table.count) {
              residues = detail::residues_of(
                  residues + doubles_at<Doubles>(first + plane * between + j), table.moduli[i]);
            }
            sums.add(table, i, residues);
          }
          return sums;
        });
        for (std::size_t lane = 0; lane < Doubles::size; ++lane) {
          rebuilt[j + lane] = integers[lane];
        }
      }
    });
  }

  /// Finishes `count` outputs of row i, from column `first` on.
  void finish_run(const panel_side& left, std::size_t i, const panel_side& right, std::size_t first,
                  std::size_t count, std::byte* sums) const {
    const output_index start{left.matrix, left.first + i, right.first + first};
    double addends[tile_length];
    product->read_addends({start.matrix, start.row, 1, start.column, count}, {&addends[0], 0, 1});
    const line_facts a = left.facts[i];
    const line_facts* const b = right.facts + first;
    const std::size_t inner = product->shape.inner;
    Out* const out = &(*product)[start];
    const auto step = static_cast<std::ptrdiff_t>(product->out_steps.inner.in[0]);
    const auto store = [&](std::size_t j, Out value) {
      out[static_cast<std::ptrdiff_t>(j) * step] =
          is_undecided(value)
              ? on_cpu::dot_of_output(*product, {start.matrix, start.row, start.column + j}, false)
              : value;
    };

    double* const row = plan.row_in<double>(sums, 0, i) + first;
    if (system != nullptr) {
      bounded_sum integers[tile_length];
      rebuild(row, count, &integers[0]);
      for (std::size_t j = 0; j < count; ++j) {
        store(j, output_of<Out>(of_lines(integers[j], line_scale::of(a), line_scale::of(b[j])),
                                addends[j], a, b[j], inner));
      }
    } else if constexpr (shorter_than_double<Out>) {
      for (std::size_t chunk = 1; chunk < plan.chunks_of_sums(); ++chunk) {
        const double* const more = plan.row_in<double>(sums, chunk, i) + first;
        for (std::size_t j = 0; j < count; ++j) {
          row[j] = add_nearest(row[j], more[j]);
        }
      }
      const double error = multiply_nearest(norm_error(plan), a.squares);
      for (std::size_t j = 0; j < count; ++j) {
        if constexpr (std::same_as<Out, float>) {
          if (step == 1 && j % lane_count == 0 && has_vector_instructions()) {
            j = on_cpu::round_in_lanes(out, row, &addends[0], error, b, j, count);
            if (j == count) {
              break;
            }
          }
        }
        bounded_sum sum{row[j], 0, 0, multiply_nearest(error, b[j].squares)};
        Out value = quickly_rounded<Out>(sum, addends[j]);
        if (is_undecided(value)) [[unlikely]] {
          if (!is_zero(sum.radius) && is_finite(sum.radius) && plan.passes == 1 &&
              !lie_apart(a, b[j], inner) && has_vector_instructions()) {
            sum = sum_in_planes(plan, left, i, right, first + j);
          }
          value = output_of<Out>(sum, addends[j], a, b[j], inner);
        }
        store(j, value);
      }
    }
  }
};

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
