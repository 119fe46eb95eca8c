// The kernels that measure a panel's lines, and split them into planes of bytes.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/product/gpu/staged_tile.cuh>
#include <reckon/product/panels.hpp>
#include <reckon/product/residues.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

inline constexpr unsigned split_threads = 256;

/// A tile of a panel's lines in shared memory. Eight neighbouring threads share each line.
template <class Factor>
struct line_tile {
  static constexpr unsigned lines = 32;
  static constexpr unsigned depth = 128;
  static constexpr unsigned share = 16;
  using staged = staged_tile<Factor, lines, depth, split_threads>;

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
  std::size_t length;  ///< of the lines' part from side.begin on, with padding
  divisor stretches;   ///< along a line
  std::size_t stretch; ///< a multiple of a tile's depth
};

/// Calls use(tile, its first position after side.begin) for each tile of the block's stretch of its
/// lines.
template <class Factor, class Use>
__device__ void for_each_tile(const Factor& from, const side_args& args, const Use& use) {
  using tile_type = line_tile<Factor>;
  __shared__ tile_type tile;
  const auto [stretch, group] = args.stretches.split(blockIdx.x);
  const std::size_t first = group * tile_type::lines;
  const std::size_t end = smaller((stretch + 1) * args.stretch, args.length);
  const std::size_t inner = args.plan.inner - args.side.begin;
  std::size_t begin = stretch * args.stretch;
  typename tile_type::staged next(from, args.side.matrix, args.side.first + first,
                                  args.side.lines - smaller(first, args.side.lines),
                                  args.side.begin + begin);
  const auto load = [&](std::size_t at) {
    next.load(from, inner - smaller(at, inner), from_bits<typename Factor::value_type>(0));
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
__global__ void __launch_bounds__(split_threads)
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
    atomic_max(all.from_start, member<0>(own).from_start);
    atomic_max(all.from_end, member<0>(own).from_end);
    atomic_add(all.signs, member<0>(own).signs);
  }
}

/// Writes the planes, and completes the facts. Within a tile, both factors' elements are stored in
/// the order that the threads hold them, which changes no dot product.
template <class Factor>
__global__ void __launch_bounds__(split_threads, 2)
    split_kernel(const RECKON_DETAIL_GRID_CONSTANT Factor from,
                 const RECKON_DETAIL_GRID_CONSTANT side_args args,
                 const RECKON_DETAIL_GRID_CONSTANT splitting_table<byte_moduli> table,
                 double tightness) {
  using values = doubles<8>;
  const panel_plan& plan = args.plan;
  const std::size_t line = line_of_thread(args);
  line_facts& facts = args.side.facts[line];
  await_earlier_kernels();
  const int exponent =
      unit_exponent({facts.squares, facts.top, 0, 0, 0, 0, 0}, plan.inner, tightness);
  const std::size_t between = args.side.padded * plan.chunk / sizeof(uint2);

  on_gpu::for_each_tile(from, args, [&](const line_tile<Factor>& tile, std::size_t begin) {
    const std::size_t chunk = plan.chunks == 1 ? 0 : begin / plan.chunk;
    auto* const first =
        reinterpret_cast<uint2*>(plan.line_in<std::int8_t>(args.side, chunk * plan.moduli, line) +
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

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
