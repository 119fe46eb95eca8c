// Turns the planes of sums that the BLAS gives back into rounded outputs.
#pragma once

#include <reckon/cpu/kernels/vector_doubles.hpp>
#include <reckon/product/cpu/direct.hpp>
#include <reckon/product/panels.hpp>
#include <reckon/product/residues.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// The BLAS adds a chunk in any order, and the chunks are then added in turn.
inline double norm_error(const panel_plan& plan) {
  return error_of_additions(plan.chunk + plan.passes * plan.chunks);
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
struct plane_finisher {
  const any_product<Out>* product;
  panel_plan plan;
  const residue_system<Moduli>* system; ///< null for the route by norms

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
          for (std::size_t j = 0; j < right.lines; j += run_length) {
            finish_run(left, i, right, j, smaller(run_length, right.lines - j), sums);
          }
        });
  }

private:
  static constexpr std::size_t run_length = 256;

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
    double addends[run_length];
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
      bounded_sum integers[run_length];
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
