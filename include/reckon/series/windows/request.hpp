// Runs a reduction that has one result for each window.
#pragma once

#include <reckon/dispatch/reduce.hpp>
#include <reckon/series/call.hpp>
#include <reckon/series/view.hpp>
#include <reckon/series/windows/merging_walkers.hpp>
#include <reckon/series/windows/sliding_walker.hpp>
#include <reckon/series/windows/tuning.hpp>
#include <reckon/series/windows/view.hpp>

#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// The windows of a series that have results.
struct window_layout {
  series_shape shape;
  std::size_t before;
  std::size_t after;
  std::size_t walked;  ///< the positions of each track that are walked
  std::size_t dropped; ///< as in series_output
  std::size_t results;

  static window_layout of(const series_shape& shape, const window_reach& reach) {
    if (shape.positions == 0 || (!reach.is_cut_short && reach.after >= shape.line_length)) {
      return {shape, 0, 0, 0, 0, 0};
    }
    const std::size_t lines = shape.positions / shape.line_length;
    const std::size_t dropped = reach.is_cut_short ? 0 : reach.after;
    return {shape,
            smaller(reach.before, shape.line_length - 1),
            smaller(reach.after, shape.line_length - 1),
            shape.positions - dropped,
            lines > 1 ? dropped : 0,
            shape.tracks * (shape.positions - lines * dropped)};
  }

  [[nodiscard]] std::size_t width() const { return smaller(before + after + 1, shape.line_length); }

  /// The most elements for one launch, which adds up each window afresh.
  [[nodiscard]] std::size_t most_at_once() const {
    const std::size_t adds =
        width() <= tuning::widest_with_no_pyramid ? width() : tuning::adds_with_a_pyramid;
    return tuning::most_adds_in_crew / (adds + tuning::adds_worth_a_window);
  }
};

/// The job for the windows of one series.
template <reduction R, class Backend, class Series>
class windows_job {
  using entry = Series::entry;
  using parts = parts_for<R, typename Series::formula_type>;
  static constexpr int stride =
      walks<Backend>::template limb_stride<limb_totals<parts, true>::limbs>;

  template <bool Exact>
  static auto walker_type() {
    if constexpr (slides<R>) {
      return std::type_identity<sliding_walker<R, entry, Exact ? stride : 0>>();
    } else if constexpr (Exact && parts::has_sums) {
      return std::type_identity<afresh_walker<R, parts, entry, stride>>();
    } else {
      return std::type_identity<pivot_walker<R, parts, entry>>();
    }
  }
  using first_walker = decltype(walker_type<false>())::type;
  using second_walker = decltype(walker_type<true>())::type;
  using crew_walker = afresh_walker<R, parts, entry, 0>;

public:
  windows_job(call_name call, const place<Backend>& where, const R& reduction,
              const window_layout& layout, const series_output<typename R::result>& out)
      : reduction_(reduction), layout_(layout), out_(out),
        back_end_(call, where, layout.shape, layout.most_at_once()),
        walks_(back_end_, layout.shape, {layout.shape.tracks, layout.walked, second_length()},
               {parts::has_sums, larger(back_end_.is_one_launch() ? node_bytes<crew_walker>()
                                                                  : node_bytes<first_walker>(),
                                        parts::has_sums ? node_bytes<second_walker>() : 0)}) {}

  /// Enqueues the work. If it `waits`, it returns the status.
  call_status run(const Series& input, bool waits) {
    const auto first = walk<first_walker>(first_length(), walk_when::always);
    const auto at_once = walk<crew_walker>(1, walk_when::always);
    if constexpr (parts::has_sums) {
      return walks_.run(input, first, at_once,
                        walk<second_walker>(second_length(), walk_when::if_marked), waits);
    } else {
      return walks_.run(input, first, at_once, no_pass{}, waits);
    }
  }

private:
  static constexpr std::size_t strip = larger(walks<Backend>::template strip_length<first_walker>,
                                              walks<Backend>::template strip_length<second_walker>);

  template <class Walker>
  [[nodiscard]] pyramid_shape pyramid_for() const {
    constexpr std::size_t group = Walker::group_for(walks<Backend>::template strip_length<Walker>);
    const bool has_none =
        std::same_as<Walker, crew_walker> && layout_.width() <= tuning::widest_with_no_pyramid;
    return pyramid_shape::of(layout_.shape, group, layout_.before % group,
                             has_none ? 0 : layout_.width());
  }

  template <class Walker>
  [[nodiscard]] std::size_t node_bytes() const {
    return bytes_of_pyramid<Walker>(pyramid_for<Walker>());
  }

  /// Pass two takes long for each result, so its stretches are only long enough to repay starting.
  [[nodiscard]] std::size_t second_length() const {
    const std::size_t start = smaller(layout_.before + layout_.after, 2 * tuning::group_for_limbs);
    return larger(start / tuning::adds_worth_an_exact_result / strip, 1) * strip;
  }

  [[nodiscard]] std::size_t first_length() const {
    // Starting a walker takes about as long as a step for each element of its window, up to a
    // group.
    const std::size_t reach = layout_.before + layout_.after;
    const std::size_t least = larger(
        divide_up(back_end_.stretch_length(strip), first_walker::stretch_divisor * strip) * strip,
        smaller(reach, tuning::group_for_sliding) / strip * strip);
    // If the reach is nearly a whole number of stretches, each element is entering for one walker
    // while it is the oldest for another, and the second reading comes from the cache.
    const auto mismatch = [reach](std::size_t length) {
      return smaller(reach % length, length - reach % length);
    };
    std::size_t best = least;
    for (std::size_t length = least; length < 2 * least && length <= reach; length += strip) {
      best = mismatch(length) < mismatch(best) ? length : best;
    }
    return best;
  }

  template <class Walker>
  [[nodiscard]] walk_pass<Walker> walk(std::size_t length, walk_when when) const {
    walk_args common = walks_.over({layout_.shape.tracks, layout_.walked, length}, when);
    common.before = layout_.before;
    common.after = layout_.after;
    return walk_pass<Walker>::of(
        back_end_,
        {common, walks_.template room_for<Walker>(pyramid_for<Walker>()), reduction_, out_});
  }

  R reduction_;
  window_layout layout_;
  series_output<typename R::result> out_;
  walks<Backend> back_end_;
  walk_call<Backend> walks_;
};

template <class Result, reduction R, class View>
struct windows_request : request<Result, R, View> {
  using base = request<Result, R, View>;
  using base::call, base::reduction, base::input;
  using backend = base::backend;

  [[nodiscard]] std::size_t count() const { return checked_layout().results; }

  void download(const place<backend>& where, std::vector<Result>& results) {
    if constexpr (std::same_as<backend, cpu>) {
      write(where, results.data(), true);
    } else {
      const temporary_array<Result, backend> there(call, results.size(), where);
      write(where, there.data(), true);
      runtime<backend>::download(call, results.data(), there.data(),
                                 results.size() * sizeof(Result), where);
    }
  }

  /// If `throws_defects`, this waits for any defect that there could be.
  void write(const place<backend>& where, Result* out, bool throws_defects = false) {
    const window_layout layout = checked_layout();
    this->for_each_group(out, [this, &where, &layout, throws_defects](auto to) {
      const auto run = [this, &where, &layout, to,
                        throws_defects]<class Series>(const Series& series) {
        windows_job<R, backend, Series> job(call, where, reduction, layout,
                                            {to.first, to.step, layout.dropped});
        const bool waits =
            throws_defects && (layout.shape.offsets.count != 0 || !R::parts::has_sums);
        if (const call_status status = job.run(series, waits); waits) {
          check_lines(call, status.defects, 0);
        }
      };
      detail::with_series(input.formula, lines(), layout.shape, run);
    });
  }

private:
  [[nodiscard]] auto lines() const {
    return detail::with_leaves(input, [](const auto& leaf) { return leaf.lines; });
  }

  [[nodiscard]] window_layout checked_layout() const {
    return window_layout::of(detail::checked_shape_of(call, lines()), input.first().reach);
  }
};

template <class Lines>
struct request_choice<windows_leaf<Lines>> {
  static constexpr bool is_by_component = true;
  template <class Result, class R, class View>
  using type = windows_request<Result, R, View>;
};

} // namespace reckon::detail
#pragma GCC visibility pop
