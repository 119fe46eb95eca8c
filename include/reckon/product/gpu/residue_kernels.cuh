// The GPU's kernels for a product by residues: sampling the outputs, measuring the lines, splitting
// them into planes of bytes, and rebuilding the outputs from cuBLAS's planes of sums.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/product/gpu/outputs.cuh>
#include <reckon/product/gpu/staged_tile.cuh>
#include <reckon/product/panels.hpp>
#include <reckon/product/sample.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

inline constexpr unsigned residue_threads = 256;
inline constexpr unsigned sample_threads = 1024;

/// Each block writes each route's chance of missing one output of the sample.
template <class Product>
__global__ void __launch_bounds__(sample_threads)
    sample_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                  const RECKON_DETAIL_GRID_CONSTANT for_each_route<byte_moduli> constants,
                  float* chances) {
  __shared__ sample_sums sums;
  __shared__ sample_depths depths;
  if (threadIdx.x / 2 <= sample_depths::most) {
    depths.counts[threadIdx.x % 2][threadIdx.x / 2] = 0;
  }
  const output_index at = sampled_output(product.shape, blockIdx.x);
  const auto for_each_pair = [&](const auto& visit) {
    on_gpu::for_each_term<1, 1, 4>(
        product, {at, 0, 0}, {threadIdx.x, product.shape.inner, sample_threads},
        [&visit](unsigned, unsigned, auto a, auto b) { visit(as_double(a), as_double(b)); });
  };

  tuple<sample_sums> own{};
  for_each_pair([&own](double a, double b) { member<0>(own).add(a, b); });
  merge_block<sample_threads>(own);
  if (threadIdx.x == 0) {
    sums = member<0>(own);
  }
  __syncthreads();
  for_each_pair([](double a, double b) {
    atomicAdd(&depths.count_for(sums, 0, a), 1U);
    atomicAdd(&depths.count_for(sums, 1, b), 1U);
  });
  __syncthreads();
  if (const unsigned way = threadIdx.x; way < constants.size) {
    chances[blockIdx.x * constants.size + way] =
        static_cast<float>(chance_of_miss<typename Product::result>(
            sums, depths, as_double(product.addend_at(at)), product.shape.inner, way == 0,
            constants.fields[way]));
  }
}

/// A tile of a panel's lines in shared memory. Eight neighbouring threads share each line.
template <class Factor>
struct line_tile {
  static constexpr unsigned lines = 32;
  static constexpr unsigned depth = 128;
  static constexpr unsigned share = 16;
  using staged = staged_tile<Factor, lines, depth, residue_threads>;

  staged::element elements[lines * staged::pitch];

  __device__ static unsigned line() { return threadIdx.x / 8; }

  /// Where the thread's element i lies along the line. This order meets no bank conflict.
  __device__ static unsigned position(unsigned i) {
    return threadIdx.x % 8 * 4 + i % 4 + i / 4 * 32;
  }

  __device__ double operator[](unsigned i) const {
    return as_double(elements[line() * staged::pitch + position(i)]);
  }
};

/// What the kernels for one side of a panel take. Blocks are numbered with the stretch fastest.
struct side_args {
  panel_plan plan;
  panel_side side;
  std::size_t inner;
  divisor stretches;   ///< along a line
  std::size_t stretch; ///< a multiple of a tile's depth
};

/// Calls use(tile, its first position) for each tile of the block's stretch of its lines.
template <class Factor, class Use>
__device__ void for_each_tile(const Factor& from, const side_args& args, const Use& use) {
  using tile_type = line_tile<Factor>;
  __shared__ tile_type tile;
  const auto [stretch, group] = args.stretches.split(blockIdx.x);
  const std::size_t first = group * tile_type::lines;
  const std::size_t end = smaller((stretch + 1) * args.stretch, args.plan.chunks * args.plan.chunk);
  std::size_t begin = stretch * args.stretch;
  typename tile_type::staged next(from, args.side.matrix, args.side.first + first,
                                  args.side.lines - smaller(first, args.side.lines), begin);
  const auto load = [&](std::size_t at) {
    next.load(from, args.inner - smaller(at, args.inner),
              from_bits<typename Factor::value_type>(0));
  };
  await_earlier_kernels();
  for (load(begin); begin < end; begin += tile_type::depth) {
    __syncthreads(); // every thread has finished with the last tile
    next.store(&tile.elements[0]);
    __syncthreads();
    if (begin + tile_type::depth < end) {
      load(begin + tile_type::depth);
    }
    use(tile, begin);
  }
}

__device__ inline std::size_t line_of_thread(const side_args& args) {
  return args.stretches.split(blockIdx.x).rest * 32 + threadIdx.x / 8;
}

/// Adds to the lines' facts, which start as zeros.
template <class Factor>
__global__ void __launch_bounds__(residue_threads)
    measure_kernel(const RECKON_DETAIL_GRID_CONSTANT Factor from,
                   const RECKON_DETAIL_GRID_CONSTANT side_args args) {
  tuple<line_facts> own{};
  on_gpu::for_each_tile(from, args, [&own](const line_tile<Factor>& tile, std::size_t begin) {
#pragma unroll
    for (unsigned i = 0; i < line_tile<Factor>::share; ++i) {
      member<0>(own).add(tile[i], begin + tile.position(i));
    }
  });
  merge_team(own, {8, 1});
  if (threadIdx.x % 8 == 0) {
    line_facts& all = args.side.facts[line_of_thread(args)];
    atomicAdd(&all.squares, member<0>(own).squares);
    atomic_max(all.top, member<0>(own).top);
    atomic_add(all.signs, member<0>(own).signs);
  }
}

/// Writes the planes, and completes the facts. Within a tile, both factors' elements are stored in
/// the order that the threads hold them, which changes no dot product.
template <class Factor>
__global__ void __launch_bounds__(residue_threads, 2)
    split_kernel(const RECKON_DETAIL_GRID_CONSTANT Factor from,
                 const RECKON_DETAIL_GRID_CONSTANT side_args args,
                 const RECKON_DETAIL_GRID_CONSTANT splitting_table<byte_moduli> table,
                 double tightness) {
  using values = doubles<8>;
  const panel_plan& plan = args.plan;
  const std::size_t line = line_of_thread(args);
  line_facts& facts = args.side.facts[line];
  await_earlier_kernels();
  const int exponent = unit_exponent({facts.squares, facts.top, 0, 0, 0}, args.inner, tightness);
  const std::size_t between = plan.chunks * args.side.padded * plan.chunk / sizeof(uint2);

  on_gpu::for_each_tile(from, args, [&](const line_tile<Factor>& tile, std::size_t begin) {
    const std::size_t chunk = plan.chunks == 1 ? 0 : begin / plan.chunk;
    auto* const first = reinterpret_cast<uint2*>(plan.line_in<std::int8_t>(args.side, chunk, line) +
                                                 (begin - chunk * plan.chunk));
    unsigned cuts = 0;
#pragma unroll 1
    for (unsigned half = 0; half < 2; ++half) {
      const auto x =
          values::made_by([&](std::size_t i) { return tile[half * 8 + static_cast<unsigned>(i)]; });
      detail::with_integers(table, x, exponent, [&](const auto& whole) {
        cuts += whole.cuts();
        uint2* to = first + half * 8 + threadIdx.x % 8;
#pragma unroll 1
        for (unsigned i = 0; i < table.count; ++i, to += between) {
          const values low = whole.template residues<true>(table, i);
          const auto pair_at = [&low](unsigned j) {
            return __byte_perm(static_cast<unsigned>(to_bits(low.at[j])),
                               static_cast<unsigned>(to_bits(low.at[j + 1])), 0x40);
          };
          *to = {__byte_perm(pair_at(0), pair_at(2), 0x5410),
                 __byte_perm(pair_at(4), pair_at(6), 0x5410)};
        }
      });
    }
    if (cuts != 0) {
      atomic_add(facts.cuts, cuts);
    }
    if (begin == 0 && threadIdx.x % 8 == 0) {
      facts.exponent = exponent;
    }
  });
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
  const auto chunks = static_cast<unsigned>(plan.chunks);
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
      const auto widened = [](int4 x) {
        return values{{static_cast<double>(x.x), static_cast<double>(x.y), static_cast<double>(x.z),
                       static_cast<double>(x.w)}};
      };
#pragma unroll 1
      for (unsigned done = 0; done < table.count; done += ahead) {
        int4 terms[ahead];
#pragma unroll
        for (unsigned l = 0; l < ahead; ++l) {
          if (done + l < table.count) {
            terms[l] = __ldcs(first + (done + l) * chunks * plane);
          }
        }
#pragma unroll
        for (unsigned l = 0; l < ahead && done + l < table.count; ++l) {
          values total = widened(terms[l]);
#pragma unroll 1
          for (unsigned chunk = 1; chunk < chunks; ++chunk) {
            total = total + widened(first[((done + l) * chunks + chunk) * plane]);
          }
          sums.add(table, done + l, residues_of(total, table.moduli[done + l]));
        }
      }
      return sums;
    });
    // A thread has registers for too few loads to keep memory busy, so it asks for its next row
    // now.
    for (unsigned l = threadIdx.x % 2; i + 1 < rows && l < table.count; l += 2) {
      prefetch_to_l2(first + (plan.columns / 4 + l * chunks * plane));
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
                     missed % (1U << rebuild_args::most_rows), false);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
