// Pass one of a running sum of several tracks. Walkers take it, unless each track is one short
// line, which would not repay a walker's start.
#pragma once

#include <reckon/series/gpu/walks.cuh>
#include <reckon/series/scan/tuning.hpp>
#include <reckon/series/scan/walker.hpp>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

template <number T, bool Filters>
struct tracks_pass : walk_pass<scan_walker<T, Filters, 0>> {
  [[nodiscard]] RECKON_HOST_DEVICE bool has_short_tracks() const {
    const series_shape& shape = this->args.shape;
    return shape.positions <= tuning::most_in_short_track && shape.line_length == shape.positions;
  }

  template <class Series>
  __device__ void scan_short_track(const Series& input, std::size_t track) const {
    constexpr unsigned at_once = tuning::short_track_loads;
    const auto& all = this->args;
    const scan_total<T>& start = member<0>(all.start);
    running_outputs<T, running_estimate<T>, Filters> outputs{running_estimate<T>(start),
                                                             start.value()};
    const auto positions = static_cast<unsigned>(all.shape.positions);
    const auto load = [&](T(&terms)[at_once], unsigned first) {
#pragma unroll
      for (unsigned j = 0; j < at_once; ++j) {
        terms[j] =
            input.in_line(track, smaller<unsigned>(first + j, positions - 1)).value.fields[0];
      }
    };
    bool any_undecided = false;
    bool any_overflow = false;
    T next[at_once];
    load(next, 0);
#pragma unroll 1
    for (unsigned done = 0; done < positions; done += at_once) {
      T terms[at_once];
      std::memcpy(terms, next, sizeof terms);
      if (done + at_once < positions) {
        load(next, done + at_once);
      }
#pragma unroll
      for (unsigned j = 0; j < at_once; ++j) {
        if (done + j < positions) {
          any_overflow = any_overflow || outputs.overflows(terms[j], all.is_exclusive);
          const T sum = outputs.next(terms[j], all.is_exclusive);
          any_undecided = any_undecided || needs_pass_two(sum);
          all.out.first[((done + j) * all.shape.tracks + track) * all.out.step] = sum;
        }
      }
    }
    if (any_undecided) {
      all.marks.set(track, {0, positions});
    }
    if (any_overflow) {
      set_bits(all.marks.status->any_overflow, 1);
    }
  }

  template <class Series>
  void enqueue(const walks<gpu>& back_end, const Series& input) const;
};

template <class Pass, class Series>
__global__ void __launch_bounds__(tuning::loop_threads)
    short_tracks_kernel(Series input, Pass pass) {
  for (std::size_t track = index_in_grid(); track < pass.args.shape.tracks;
       track += threads_in_grid()) {
    pass.scan_short_track(input, track);
  }
}

template <number T, bool Filters>
template <class Series>
void tracks_pass<T, Filters>::enqueue(const walks<gpu>& back_end, const Series& input) const {
  if (has_short_tracks() && input.uneven_length == 0) {
    back_end.launch(short_tracks_kernel<tracks_pass, Series>,
                    divide_up(this->args.shape.tracks, tuning::loop_threads), tuning::loop_threads,
                    input, *this);
  } else {
    tracks_pass::walk_pass::enqueue(back_end, input);
  }
}

template <number T, bool Filters>
struct crew_pass<tracks_pass<T, Filters>> : crew_pass<walk_pass<scan_walker<T, Filters, 0>>> {
  using walkers = crew_pass<walk_pass<scan_walker<T, Filters, 0>>>;

  template <class Series>
  __device__ static bool take(crew& team, const Series& input, const tracks_pass<T, Filters>& one,
                              std::byte* shared) {
    if (!one.has_short_tracks() || input.uneven_length != 0) {
      return walkers::take(team, input, one, shared);
    }
    const block_place at = team.place();
#pragma unroll 1
    for (unsigned track = at.block * blockDim.x + threadIdx.x; track < one.args.shape.tracks;
         track += at.blocks * blockDim.x) {
      one.scan_short_track(input, track);
    }
    return true;
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
