// The GPU's loop for walkers. Each lane walks one stretch. A warp moves all its lanes' strips
// through shared memory together, so that its loads and stores coalesce.
#pragma once

#include <reckon/gpu/kernels/limb_room.cuh>
#include <reckon/series/gpu/staging.cuh>
#include <reckon/series/tuning.hpp>
#include <reckon/series/walk.hpp>

#include <cuda_runtime.h>

#include <bit>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// One lane's strip in shared memory. It has at most `Most` steps.
template <class Walker, unsigned Most = warp_size>
struct strip {
  using entry = Walker::entry;

  union slot {
    entry oldest;
    Walker::spare spare;
    Walker::result result;

    __device__ slot() {} // NOLINT(modernize-use-equals-default): that may be deleted
  };

  static constexpr bool is_alone = false;
  /// A warp's strips of large slots must still fit in shared memory.
  static constexpr std::size_t least_length = sizeof(slot) > 128 ? 4 : tuning::least_in_strip;
  static constexpr auto length =
      smaller<unsigned>(static_cast<unsigned>(larger(
                            std::bit_floor(tuning::strip_bytes / sizeof(slot)), least_length)),
                        Most);
  /// The extra slot puts the lanes' strips in different banks.
  static constexpr unsigned pitch = length + 1;

  slot* slots;
  const entry* entering_entries;

  [[nodiscard]] __device__ entry oldest(unsigned k) const { return slots[k].oldest; }
  [[nodiscard]] __device__ entry entering(unsigned k) const { return entering_entries[k]; }
  [[nodiscard]] __device__ Walker::spare& spare(unsigned k) const { return slots[k].spare; }
  __device__ void put(unsigned k, const Walker::result& value) const { slots[k].result = value; }
};

/// The slots that one lane loads and stores. Number j is slot + j * slot_step, and is for position
/// first + j * step of the track.
template <class Strip>
struct lane_share {
  std::size_t track;
  std::size_t first;
  std::size_t step;
  unsigned slot;
  unsigned slot_step;

  /// With several tracks, neighbouring lanes have neighbouring elements, so each moves its own
  /// strip. With one, they move each strip together.
  __device__ static lane_share of(const stretch_list& all, std::size_t first_stretch,
                                  const stretch& mine) {
    const unsigned lane = threadIdx.x % warp_size;
    if (all.tracks > 1) {
      return {mine.track, mine.begin, 1, lane * Strip::pitch, 1};
    }
    constexpr unsigned together = warp_size / Strip::length;
    const unsigned owner = lane / Strip::length;
    const unsigned k = lane % Strip::length;
    return {0, (first_stretch + owner) * all.length + k, together * all.length,
            owner * Strip::pitch + k, together * Strip::pitch};
  }
};

/// Stores the results of the lanes in `working`.
template <class Strip, class Args>
__device__ void store_results(const Args& args, const lane_share<Strip>& share, std::size_t first,
                              const typename Strip::slot* slots, unsigned working) {
  const auto& out = args.out;
  slots += share.slot;
  if (out.dropped == 0 && working == ~0U &&
      first + (Strip::length - 1) * share.step < args.stretches.positions) {
    auto* to = out.first + out.index_of(args.shape, share.track, first) * out.step;
    const std::size_t next = share.step * args.shape.tracks * out.step;
#pragma unroll 8
    for (unsigned j = 0; j < Strip::length; ++j, to += next) {
      *to = slots[j * share.slot_step].result;
    }
    return;
  }
#pragma unroll 1
  for (unsigned j = 0; j < Strip::length; ++j, first += share.step) {
    if (first < args.stretches.positions &&
        has_lane(working, (share.slot + j * share.slot_step) / Strip::pitch)) {
      if (const std::size_t i = out.index_of(args.shape, share.track, first); i != npos) {
        out.first[i * out.step] = slots[j * share.slot_step].result;
      }
    }
  }
}

/// One warp's shared memory. Its limbs lie as in a limb_room.
template <class Walker, unsigned Most = warp_size>
struct warp_room {
  using strip_type = strip<Walker, Most>;
  static constexpr unsigned size = warp_size * strip_type::pitch;
  static constexpr bool has_limbs =
      Walker::limbs != 0 && limb_room<Walker::limbs, warp_size>::is_shared;

  strip_type::slot slots[Walker::reads_oldest ? size : 1];
  Walker::entry entering[Walker::reads_entering ? size : 1];
  std::int64_t limbs[has_limbs ? Walker::limbs * warp_size : 1];
};

/// Walks the share of the stretches that falls to number `warp` of `warps`.
template <class Walker, unsigned Most, class Series>
__device__ void walk_stretches(const Series& input, const typename Walker::args_type& args,
                               warp_room<Walker, Most>& room, std::size_t warp, std::size_t warps) {
  using strip_type = strip<Walker, Most>;
  constexpr unsigned length = strip_type::length;
  constexpr bool shares_limbs = warp_room<Walker, Most>::has_limbs;
  const unsigned lane = threadIdx.x % warp_size;
  std::int64_t own_limbs[shares_limbs ? 1 : larger(Walker::limbs, 1)];
  std::int64_t* const limbs = Walker::limbs == 0 ? nullptr
                              : shares_limbs     ? &room.limbs[lane]
                                                 : &own_limbs[0];
  const position_range readable = args.shape.in_lines();
  const std::size_t count = args.stretches.count();
#pragma unroll 1
  for (std::size_t first = warp * warp_size; first < count; first += warps * warp_size) {
    const bool works = first + lane < count && args.takes(first + lane);
    const unsigned working = __ballot_sync(~0U, static_cast<int>(works));
    if (working == 0) {
      continue;
    }
    const stretch mine = args.stretches[first + lane];
    const auto share = lane_share<strip_type>::of(args.stretches, first, mine);
    Walker walker;
    if (works) {
      walker.start(args, input, mine, limbs);
    }
    const std::size_t longest = smaller(args.stretches.length, args.stretches.positions);
#pragma unroll 1
    for (std::size_t done = 0; done < longest; done += length) {
      if constexpr (Walker::reads_oldest) {
        on_gpu::stage_entries<length>(
            input, share.track, share.first + done - args.before, share.step, readable,
            [&](unsigned j) { return &room.slots[share.slot + j * share.slot_step].oldest; });
      }
      if constexpr (Walker::reads_entering) {
        on_gpu::stage_entries<length>(
            input, share.track, share.first + done + args.after, share.step, readable,
            [&](unsigned j) { return &room.entering[share.slot + j * share.slot_step]; });
      }
      finish_copies();
      __syncwarp(); // every lane's strip is now complete
      if (const std::size_t position = mine.begin + done; works && position < mine.end) {
        strip_type own{&room.slots[Walker::reads_oldest ? lane * strip_type::pitch : 0],
                       &room.entering[Walker::reads_entering ? lane * strip_type::pitch : 0]};
        walker.walk(args, input, own, position,
                    static_cast<unsigned>(smaller(mine.end - position, length)));
      }
      __syncwarp(); // and now holds its results
      if constexpr (!std::same_as<typename Walker::result, no_result>) {
        // A lane stores from the slots that it loads next, so no barrier is needed between the two.
        on_gpu::store_results(args, share, share.first + done, &room.slots[0], working);
      }
    }
    __syncwarp();
  }
}

/// A step of pass one of a large input. A block is one warp.
template <class Walker, class Series, unsigned Warps = tuning::least_walking_warps>
__global__ void __launch_bounds__(warp_size, Warps)
    walk_kernel(Series input, typename Walker::args_type args) {
  __shared__ warp_room<Walker> room;
  on_gpu::walk_stretches(input, args, room, blockIdx.x, gridDim.x);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
