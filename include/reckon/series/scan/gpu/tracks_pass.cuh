// Pass one of a running sum of several tracks. Walkers take it, unless the lines are too short
// to repay a walker's start, or are enough to fill the card with a thread each.
#pragma once

#include <reckon/series/gpu/walks.cuh>
#include <reckon/series/scan/tuning.hpp>
#include <reckon/series/scan/walker.hpp>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

template <number T, bool Filters>
struct tracks_pass : walk_pass<scan_walker<T, Filters, 0>> {
  /// Returns how many lines there are if each should have a thread, and otherwise 0.
  template <class Series>
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t lines_for_threads(const Series& input) const {
    const series_shape& shape = this->args.shape;
    if (shape.line_length == 0 || shape.line_length > tuning::most_in_many_lines ||
        input.uneven_length != 0 ||
        (shape.line_length != shape.positions &&
         shape.tracks < tuning::least_tracks_side_by_side)) {
      return 0;
    }
    const std::size_t lines = shape.positions / shape.line_length * shape.tracks;
    return shape.line_length <= tuning::most_in_short_track || lines >= tuning::many_lines ? lines
                                                                                           : 0;
  }

  template <class Series>
  __device__ void scan_line(const Series& input, std::size_t line) const {
    constexpr unsigned at_once = tuning::short_track_loads;
    const auto& all = this->args;
    const scan_total<T>& start = member<0>(all.start);
    running_outputs<T, running_estimate<T>, Filters> outputs{running_estimate<T>(start),
                                                             start.value()};
    const auto positions = static_cast<unsigned>(all.shape.line_length);
    const std::size_t track = line % all.shape.tracks;
    const std::size_t begin = line / all.shape.tracks * positions;
    const auto load = [&](T(&terms)[at_once], unsigned first) {
#pragma unroll
      for (unsigned j = 0; j < at_once; ++j) {
        terms[j] = input.in_line(track, begin + smaller<unsigned>(first + j, positions - 1))
                       .value.fields[0];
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
          all.out.first[((begin + done + j) * all.shape.tracks + track) * all.out.step] = sum;
        }
      }
    }
    if (any_undecided) {
      all.marks.set(track, {begin, begin + positions});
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
    line_for_thread_kernel(Series input, Pass pass, std::size_t lines) {
  for (std::size_t line = index_in_grid(); line < lines; line += threads_in_grid()) {
    pass.scan_line(input, line);
  }
}

template <number T, bool Filters>
template <class Series>
void tracks_pass<T, Filters>::enqueue(const walks<gpu>& back_end, const Series& input) const {
  if (const std::size_t lines = lines_for_threads(input); lines != 0) {
    back_end.launch(line_for_thread_kernel<tracks_pass, Series>,
                    divide_up(lines, tuning::loop_threads), tuning::loop_threads, input, *this,
                    lines);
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
    const std::size_t lines = one.lines_for_threads(input);
    if (lines == 0) {
      return walkers::take(team, input, one, shared);
    }
    const block_place at = team.place();
#pragma unroll 1
    for (unsigned line = at.block * blockDim.x + threadIdx.x; line < lines;
         line += at.blocks * blockDim.x) {
      one.scan_line(input, line);
    }
    return true;
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
