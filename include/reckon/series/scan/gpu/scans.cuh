// The GPU's passes of a running sum.
#pragma once

#include <reckon/series/gpu/walks.cuh>
#include <reckon/series/scan/gpu/scan_kernel.cuh>
#include <reckon/series/scan/gpu/tracks_pass.cuh>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Pass one of one track. `HasCuts` may be false only if the track is one line.
template <number T, bool Filters, bool HasCuts>
struct tile_pass {
  tile_scan_args<T> args;

  /// The result is within CUDA's limit on blocks, since no device has room for 2^31 tiles.
  template <bool InCrew>
  RECKON_HOST_DEVICE static std::size_t tiles_for(std::size_t positions) {
    return divide_up(positions, scan_tile<T, Filters, InCrew>::length);
  }

  /// The zeroed scratch that the pass needs.
  static std::size_t own_bytes(const walks<gpu>& back_end, std::size_t positions) {
    const std::size_t tiles =
        back_end.is_one_launch() ? tiles_for<true>(positions) : tiles_for<false>(positions);
    return sizeof(scan_scratch) + tiles * sizeof(tile_post);
  }

  static tile_pass of(const walks<gpu>& back_end, const walk_args& common, std::byte* own,
                      const scan_total<T>& start, const series_output<T>& out, bool is_exclusive) {
    return {{common.shape, common.marks, reinterpret_cast<scan_scratch*>(own), start, out,
             is_exclusive, back_end.multiprocessors() * tuning::scan_ahead_percent / 100}};
  }

  template <class Series>
  void enqueue(const walks<gpu>& back_end, const Series& input) const {
    back_end.launch(scan_kernel<T, Filters, HasCuts, Series>,
                    tiles_for<false>(args.shape.positions), tuning::scan_threads, input, args);
  }
};

template <number T, bool Filters, bool HasCuts>
struct crew_pass<tile_pass<T, Filters, HasCuts>> {
  using pass = tile_pass<T, Filters, HasCuts>;
  using room = scan_room<T, Filters, HasCuts, true>;
  static constexpr unsigned warps = tuning::scan_threads / warp_size;
  static constexpr std::size_t shared_bytes = sizeof(room);
  static_assert(tuning::scan_threads == tuning::crew_threads);

  RECKON_HOST_DEVICE static std::size_t blocks_for(const pass& one) {
    return pass::template tiles_for<true>(one.args.shape.positions);
  }

  template <class Series>
  __device__ static bool take(crew& team, const Series& input, const pass& one, std::byte* shared) {
    const bool takes_several = blocks_for(one) > team.place().blocks;
    while (on_gpu::scan_next_tile(input, one.args, *reinterpret_cast<room*>(shared)) &&
           takes_several) {
      __syncthreads();
    }
    return true;
  }
};

} // namespace reckon::detail::on_gpu

template <>
struct reckon::detail::scans<reckon::gpu> {
  template <class T>
  static constexpr bool has_one_pass = false;
  template <floating T, bool Filters>
  using exact_walker =
      scan_walker<T, Filters,
                  walks<gpu>::limb_stride<running_part<T, Filters>::format::limb_count>>;
  template <number T, bool Filters, bool HasCuts, bool HasTracks>
  using first_pass = std::conditional_t<HasTracks, on_gpu::tracks_pass<T, Filters>,
                                        on_gpu::tile_pass<T, Filters, HasCuts>>;
};
#pragma GCC visibility pop
