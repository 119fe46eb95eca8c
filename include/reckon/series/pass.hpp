// A pass of a scan or of windows, as a value that says all that is to be done.
//
// enqueue(back_end, input) takes each step of a pass by itself. For a small input, the GPU instead
// hands both passes to one kernel: see gpu/crew_passes.cuh.
#pragma once

#include <reckon/series/pyramid.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Stands for a pass that a call does not need.
struct no_pass {
  template <class Walks, class Series>
  void enqueue(const Walks& /*back_end*/, const Series& /*input*/) const {}
};

/// Builds the pyramid args.sums, and then walks the stretches. `Totaller` fills the lowest level.
template <class Walker,
          class Totaller = group_walker<typename Walker::adder, typename Walker::entry>>
struct walk_pass {
  using parents = parent_walker<typename Walker::adder, typename Walker::entry>;

  Walker::args_type args;
  std::size_t grouping_length; ///< of the Totaller's stretches

  template <class Backend>
  static walk_pass of(const walks<Backend>& back_end, const Walker::args_type& args) {
    const std::size_t least =
        back_end.is_one_launch()
            ? 1
            : tuning::strips_in_grouping_stretch * walks<Backend>::template strip_length<Totaller>;
    return {args, divide_up(least, args.sums.group) * args.sums.group};
  }

  /// Calls take(std::type_identity<W>, arguments) for the walker W of each level, from the lowest
  /// up. Stops and returns false if that does.
  RECKON_DETAIL_ANY_SPACE
  template <class Take>
  [[nodiscard]] RECKON_HOST_DEVICE bool for_each_level(const Take& take) const {
    const auto& sums = args.sums;
    typename Totaller::args_type level{args, sums.group, nullptr, sums.nodes};
    level.when = args.when == walk_when::always ? args.when : walk_when::if_any_undecided;
    level.before = sums.shift;
    level.stretches = {sums.tracks, sums.groups * sums.group, grouping_length};
    if (sums.levels != 0 && !take(std::type_identity<Totaller>(), level)) {
      return false;
    }
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t above = 1, groups = sums.groups; above < sums.levels; ++above) {
      level.below = level.level;
      level.level += sums.tracks * groups;
      groups /= pyramid_shape::fan_in;
      level.stretches = {sums.tracks, groups, 1};
      if (!take(std::type_identity<parents>(), level)) {
        return false;
      }
    }
    return true;
  }

  template <class Walks, class Series>
  void enqueue(const Walks& back_end, const Series& input) const {
    const auto run = [&]<class Each>(std::type_identity<Each>, const Each::args_type& step) {
      back_end.template run<Each>(input, step);
      return true;
    };
    if (for_each_level(run)) {
      run(std::type_identity<Walker>(), args);
    }
  }
};

/// The first step of a call with segments. Index i checks segment i.
struct check_offsets {
  series_shape shape;
  call_status* status;

  RECKON_HOST_DEVICE void operator()(std::size_t i) const {
    if (shape.offsets[i] > shape.offsets[i + 1] || shape.offsets[i + 1] > shape.positions) {
      set_bits(status->has_bad_offsets, 1);
      status->defects.atomic_merge(first_defect::at(i, defect::bad_offsets));
    }
  }
};

} // namespace reckon::detail
#pragma GCC visibility pop
