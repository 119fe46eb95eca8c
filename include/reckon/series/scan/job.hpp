// Plans and runs the passes of a running sum of one series.
#pragma once

#include <reckon/series/call.hpp>
#include <reckon/series/scan/cpu/lane_scan.hpp>
#include <reckon/series/scan/running_sum.hpp>
#include <reckon/series/scan/tuning.hpp>
#include <reckon/series/scan/walker.hpp>

#if defined(__CUDACC__) && !defined(RECKON_CPU_ONLY)
#include <reckon/series/scan/gpu/scans.cuh>
#endif

#pragma GCC visibility push(hidden)
namespace reckon::detail {

template <number T>
struct scan_options {
  series_shape shape;
  std::size_t element_bytes; ///< of the input, which bounds the scratch
  running_start<T> start;
  series_output<T> out;
  bool is_exclusive;
};

/// The stretches and the pyramid of one pass. Each stretch is some whole groups.
struct scan_plan {
  stretch_list stretches;
  pyramid_shape pyramid;

  template <class Walker, class Backend>
  static scan_plan of(const walks<Backend>& back_end, const series_shape& shape,
                      std::size_t element_bytes) {
    constexpr std::size_t node_bytes = sizeof(typename Walker::adder::stored);
    const bool is_small = back_end.is_one_launch();
    const std::size_t unit =
        larger(walks<Backend>::template strip_length<Walker>, tuning::least_scan_group);
    const std::size_t elements = shape.tracks * shape.positions;
    const std::size_t bytes =
        larger(elements / tuning::pyramid_divisor * element_bytes,
               is_small ? tuning::crew_pyramid_bytes : tuning::least_pyramid_bytes);
    const std::size_t group = divide_up(divide_up(elements, bytes / node_bytes), unit) * unit;
    const std::size_t length = back_end.stretch_length(group);
    const bool has_pyramid = shape.positions > larger(length, tuning::most_with_no_pyramid);
    return {{shape.tracks, shape.positions, length},
            pyramid_shape::of(shape, group, 0, has_pyramid ? shape.line_length : 0)};
  }
};

/// The job for a running sum. The series may have several lines in a track if `HasCuts`, and
/// several tracks if `HasTracks`.
template <number T, bool Filters, bool HasCuts, bool HasTracks, class Backend>
class scan_job {
  using first_walker = scan_walker<T, Filters, 0>;
  using first_pass = scans<Backend>::template first_pass<T, Filters, HasCuts, HasTracks>;
  static constexpr bool has_pass_one = !floating<T> || !scans<Backend>::template has_one_pass<T>;
  static constexpr bool walks_first =
      has_pass_one && std::derived_from<first_pass, walk_pass<first_walker>>;

  static auto second_walker_type() {
    if constexpr (floating<T>) {
      return std::type_identity<typename scans<Backend>::template exact_walker<T, Filters>>();
    } else {
      return std::type_identity<first_walker>();
    }
  }
  using second_walker = decltype(second_walker_type())::type;

public:
  scan_job(call_name call, const place<Backend>& where, const scan_options<T>& asked)
      : asked_(&asked),
        back_end_(call, where, asked.shape,
                  HasTracks ? tuning::most_in_crew_tracks : tuning::most_in_crew_scan),
        first_(walks_first ? plan<first_walker>() : scan_plan{}), second_(plan<second_walker>()),
        walks_(back_end_, asked.shape, second_.stretches, memory_needed()) {}

  /// Enqueues the work. If it `waits`, it returns the status.
  template <class Series>
  call_status run(const Series& input, bool waits) {
    const auto first = pass_one();
    return walks_.run(input, first, first, pass_two(), waits);
  }

private:
  [[nodiscard]] auto pass_one() const {
    if constexpr (walks_first) {
      return first_pass{walk<first_walker>(first_, asked_->start.estimate, walk_when::always)};
    } else if constexpr (has_pass_one) {
      return first_pass::of(back_end_, walks_.over({}, walk_when::always), walks_.own_memory(),
                            asked_->start.estimate, asked_->out, asked_->is_exclusive);
    } else {
      return no_pass{};
    }
  }

  [[nodiscard]] auto pass_two() const {
    if constexpr (floating<T>) {
      return walk<second_walker>(second_, asked_->start.exact,
                                 has_pass_one ? walk_when::if_marked : walk_when::always);
    } else {
      return no_pass{};
    }
  }

  template <class Walker>
  [[nodiscard]] scan_plan plan() const {
    return scan_plan::of<Walker>(back_end_, asked_->shape, asked_->element_bytes);
  }

  [[nodiscard]] walk_memory memory_needed() const {
    walk_memory needed{floating<T> && has_pass_one,
                       floating<T> ? bytes_of_pyramid<second_walker>(second_.pyramid) : 0};
    if constexpr (walks_first) {
      needed.pyramid_bytes =
          larger(needed.pyramid_bytes, bytes_of_pyramid<first_walker>(first_.pyramid));
    } else if constexpr (has_pass_one) {
      needed.own_bytes = first_pass::own_bytes(back_end_, asked_->shape.positions);
    }
    return needed;
  }

  template <class Walker, class Start>
  [[nodiscard]] auto walk(const scan_plan& planned, const Start& start, walk_when when) const {
    return walk_pass<Walker, typename Walker::totaller>::of(
        back_end_,
        {walks_.over(planned.stretches, when), walks_.template room_for<Walker>(planned.pyramid),
         detail::tuple_of(start), asked_->out, asked_->is_exclusive});
  }

  const scan_options<T>* asked_;
  walks<Backend> back_end_;
  scan_plan first_; ///< empty unless walkers do pass one
  scan_plan second_;
  walk_call<Backend> walks_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
