// The kernels that read cuBLAS's planes of sums: one carries them from pass to pass, and one
// rebuilds the outputs and rounds them.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/product/gpu/redo.cuh>
#include <reckon/product/panels.hpp>
#include <reckon/product/residues.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

__device__ inline doubles<4> widened(int4 x) {
  const int all[] = {x.x, x.y, x.z, x.w};
  return doubles<4>::made_by([&all](std::size_t j) { return all[j]; });
}

/// Each thread takes four sums. A plane's sides are multiples of 32, so its sums fill whole blocks.
inline constexpr unsigned carry_threads = 256;

/// Adds a pass's sums to the planes that are carried, and keeps only their residues.
template <class Moduli>
__global__ void __launch_bounds__(carry_threads)
    carry_kernel(const RECKON_DETAIL_GRID_CONSTANT panel_plan plan,
                 const RECKON_DETAIL_GRID_CONSTANT rebuilding_table<Moduli> table, std::byte* sums,
                 bool is_first) {
  const auto plane = static_cast<unsigned>(plan.rows * plan.columns / 4);
  const unsigned own = blockIdx.x * carry_threads + threadIdx.x;
  int4* at = reinterpret_cast<int4*>(sums) + own;
  doubles<4> total{};
  for (std::size_t chunk = 0; chunk < plan.chunks; ++chunk, at += table.count * plane) {
    total = total + widened(*at);
  }
  total = residues_of(is_first ? total : total + widened(*at), table.moduli[own / plane]);
  const auto whole = [&total](std::size_t j) { return static_cast<int>(total.at[j]); };
  *at = {whole(0), whole(1), whole(2), whole(3)};
}

/// Each thread takes some rows of four neighbouring columns, and each warp has its own rows.
struct rebuild_args {
  static constexpr unsigned most_rows = 8; ///< for a warp
  static constexpr unsigned warps = product_threads / warp_size;
  static constexpr unsigned columns = 4 * warp_size;

  panel_plan plan;
  panel_side left;
  panel_side right;
  std::byte* sums;
  divisor across;
  unsigned rows;
};

/// Takes an output that quickly_rounded() left: a zero, a tie, a special value or a miss.
template <class Product>
__device__ __noinline__ Product::result carefully_rounded(bounded_sum sum, double addend,
                                                          const line_facts* a, const line_facts* b,
                                                          std::size_t length) {
  return output_of<typename Product::result>(sum, addend, *a, *b, length);
}

template <class Product>
__global__ void __launch_bounds__(product_threads, 4)
    rebuild_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                   const RECKON_DETAIL_GRID_CONSTANT rebuild_args args,
                   const RECKON_DETAIL_GRID_CONSTANT rebuilding_table<byte_moduli> table) {
  using values = doubles<4>;
  constexpr unsigned ahead = 4;
  const auto& [plan, left, right, all_sums, across, rows] = args;
  // The scratch is small enough for 32-bit offsets.
  const auto [in_row, in_column] = across.split(blockIdx.x);
  const unsigned first_row =
      (static_cast<unsigned>(in_column) * rebuild_args::warps + threadIdx.x / warp_size) * rows;
  const unsigned own_column =
      static_cast<unsigned>(in_row) * rebuild_args::columns + threadIdx.x % warp_size * 4;
  const unsigned column = smaller<unsigned>(own_column, static_cast<unsigned>(plan.columns) - 4);
  const int columns = static_cast<int>(right.lines) - static_cast<int>(own_column);
  const auto plane = static_cast<unsigned>(plan.rows * plan.columns / 4);
  const auto chunks = static_cast<unsigned>(plan.chunks_of_sums());
  const output_index start{left.matrix, left.first + first_row, right.first + own_column};
  output_cursor<Product> row_start(product, start);
  await_earlier_kernels();
  line_scale b[values::size];
#pragma unroll
  for (unsigned j = 0; j < values::size; ++j) {
    b[j] = line_scale::of(right.facts[column + j]);
  }

  unsigned missed = 0;
#pragma unroll 1
  for (unsigned i = 0; i < rows && first_row + i < left.lines; ++i, row_start.move(product, 1, 0)) {
    const auto* const first = reinterpret_cast<const int4*>(
        plan.row_in<const std::int32_t>(all_sums, 0, first_row + i) + column);
    const line_facts* const facts = left.facts + first_row + i;
    const line_scale a = line_scale::of(*facts);
    const auto integers = detail::rebuilt<values>(table, [&](auto sums) {
#pragma unroll 1
      for (unsigned done = 0; done < table.count; done += ahead) {
        int4 terms[ahead];
#pragma unroll
        for (unsigned l = 0; l < ahead; ++l) {
          if (done + l < table.count) {
            terms[l] = __ldcs(first + (done + l) * plane);
          }
        }
#pragma unroll
        for (unsigned l = 0; l < ahead && done + l < table.count; ++l) {
          values total = widened(terms[l]);
#pragma unroll 1
          for (unsigned chunk = 1; chunk < chunks; ++chunk) {
            total = total + widened(first[(chunk * table.count + done + l) * plane]);
          }
          sums.add(table, done + l, residues_of(total, table.moduli[done + l]));
        }
      }
      return sums;
    });
    // A thread has registers for too few loads to keep memory busy, so it asks for its next row
    // now.
    for (unsigned l = threadIdx.x % 2; i + 1 < rows && l < table.count; l += 2) {
      prefetch_to_l2(first + (plan.columns / 4 + l * plane));
    }
    auto at = row_start;
#pragma unroll
    for (unsigned j = 0; j < values::size; ++j, at.move(product, 0, 1)) {
      const bool exists = static_cast<int>(j) < columns;
      const double addend = product.has_addend && exists ? at.addend(product) : negative_zero();
      const bounded_sum sum = of_lines(integers[j], a, b[j]);
      auto value = quickly_rounded<typename Product::result>(sum, addend);
      if (exists && is_undecided(value)) [[unlikely]] {
        value = on_gpu::carefully_rounded<Product>(sum, addend, facts, right.facts + column + j,
                                                   product.shape.inner);
        missed |= is_undecided(value) ? 1U << (rebuild_args::most_rows * j + i) : 0;
      }
      if (exists && !is_undecided(value)) {
        at.store(value);
      }
    }
  }
#pragma unroll 1
  for (unsigned j = 0; j < values::size; ++j, missed >>= rebuild_args::most_rows) {
    on_gpu::redo_any(product, {{start.matrix, start.row, start.column + j}, 1, 0},
                     missed % (1U << rebuild_args::most_rows));
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
