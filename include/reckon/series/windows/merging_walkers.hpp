// Windows of any reduction. These walkers only add and merge, so they serve tallies such as a
// maximum, from which no element can be taken out.
#pragma once

#include <reckon/reduction/extreme.hpp>
#include <reckon/reduction/special_sums.hpp>
#include <reckon/series/windows/args.hpp>
#include <reckon/series/windows/tuning.hpp>

namespace reckon::detail {

/// The adder of pass one.
template <class Parts, class Entry>
using merging_adder =
    estimate_adder<watched_parts<Parts, typename decltype(Entry::value)::field_type>>;

/// Returns the result of the window at a position from its totals in pass one, or undecided().
template <class Parts, reduction R, class Adder>
RECKON_HOST_DEVICE R::result
finish_window(const windows_args<R, Adder>& args, const typename Adder::totals& totals,
              [[maybe_unused]] std::size_t track, std::size_t position, const line_span& line) {
  const position_range window = args.window_at(position, line);
  auto sums = with_special_sums<Parts>(totals);
  // A window is never empty. larger() tells the compiler so, and with no filter a min or max then
  // need not compute the length.
  auto got = conclude(args.reduction, larger(window.end - window.begin, 1), sums);
  if constexpr (finds_position<R>) {
    got.value -= got.value != npos ? window.begin : 0;
  } else if constexpr (integer<typename R::result> && sizeof totals >= sizeof(int128)) {
    if (got.why == defect::overflow) {
      args.marks.status->defects.atomic_merge(
          first_defect::at(args.out.index_of(args.shape, track, position), got.why));
    }
  }
  return got.value;
}

/// Pass one. A pivot divides each window in two. The totals from the pivot on grow by the entering
/// element at each step. Those before the pivot are added up backwards, a strip at a time, and kept
/// in the strip. When the window has moved past the pivot, a new one is put near the window's end.
template <reduction R, class Parts, class Entry>
class pivot_walker : public walker_base<Entry> {
public:
  using adder = merging_adder<Parts, Entry>;
  using args_type = windows_args<R, adder>;
  using result = R::result;
  using spare = adder::totals;
  static constexpr bool reads_oldest = true;
  static constexpr bool reads_entering = true;

  /// The groups line up with the oldest entries of the strips, so a strip reads only whole groups.
  static constexpr std::size_t group_for(std::size_t strip) {
    return larger(strip, sizeof(spare) > 8 ? tuning::least_group_for_pivots : 1);
  }
  static constexpr std::size_t stretch_divisor = tuning::pivot_stretch_divisor;

  template <class Reader>
  RECKON_HOST_DEVICE void start(const args_type& args, const Reader& /*reader*/,
                                const stretch& mine, std::int64_t* /*limbs*/) {
    track_ = mine.track;
    stretch_end_ = mine.end;
    line_ = args.shape.line_at(mine.begin);
    pivot_step_ = mine.begin;
    from_pivot_ = adder::cleared(nullptr);
  }

  template <class Reader, class Strip>
  RECKON_HOST_DEVICE void walk(const args_type& args, const Reader& reader, Strip& strip,
                               std::size_t position, unsigned count) {
    RECKON_DETAIL_NO_UNROLL
    for (unsigned k = 0, end = 0; k < count; k = end) {
      if (position + k == line_.end) {
        line_ = args.shape.line_after(line_);
        pivot_step_ = position + k;
      }
      if (!args.has_result(position + k, line_)) {
        strip.put(k, result_traits<result>::none());
        end = k + 1;
        continue;
      }
      if (position + k == pivot_step_) {
        move_pivot(args, reader, position + k);
      }
      end = static_cast<unsigned>(
          smaller(count, smaller(pivot_step_, line_.end - args.out.dropped) - position));
      add_backwards(args, reader, strip, position, k, end);
      finish_forwards(args, strip, position, k, end);
    }
  }

private:
  /// Returns the position of a step's oldest element, or the start of the line.
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t oldest_at(const args_type& args,
                                                         std::size_t step) const {
    return args.window_at(step, line_).begin;
  }

  template <class Reader>
  RECKON_HOST_DEVICE void move_pivot(const args_type& args, const Reader& reader,
                                     std::size_t step) {
    // A pivot past the stretch's last oldest element would only lengthen the ranges before it.
    const std::size_t window_end = args.window_at(step, line_).end;
    pivot_step_ = smaller(window_end + args.before, stretch_end_);
    if (args.sums.levels != 0 && pivot_step_ - pivot_step_ % args.sums.group > step) {
      pivot_step_ -= pivot_step_ % args.sums.group;
    }
    const std::size_t pivot = oldest_at(args, pivot_step_);
    from_pivot_ = adder::cleared(nullptr);
    args.sums.add_range(from_pivot_, reader, track_, {pivot, window_end});
    next_entering_ = window_end;
  }

  /// Leaves in spare(k) the totals from step k's oldest element up to the pivot.
  template <class Reader, class Strip>
  RECKON_HOST_DEVICE void add_backwards(const args_type& args, const Reader& reader, Strip& strip,
                                        std::size_t position, unsigned begin, unsigned end) const {
    auto totals = adder::cleared(nullptr);
    args.sums.add_range(totals, reader, track_,
                        {oldest_at(args, position + end), oldest_at(args, pivot_step_)});
    const std::size_t first_whole = line_.begin + args.before;
    const auto cut_short =
        static_cast<unsigned>(smaller(first_whole - smaller(first_whole, position), end));
    RECKON_DETAIL_UNROLL_BY_4
    for (unsigned k = end; k-- > begin;) {
      if (const Entry x = strip.oldest(k); k >= cut_short && x.is_kept) {
        adder::add(totals, x.value, position + k - args.before);
      }
      strip.spare(k) = totals;
    }
  }

  template <class Strip>
  RECKON_HOST_DEVICE void finish_forwards(const args_type& args, Strip& strip, std::size_t position,
                                          unsigned begin, unsigned end) {
    // The steps whose entering element is in the line, and not yet in the totals.
    const std::size_t entering = position + args.after;
    const unsigned first = begin + (entering + begin < next_entering_ ? 1 : 0);
    const auto last = static_cast<unsigned>(smaller(line_.end - smaller(line_.end, entering), end));
    bool any_undecided = false;
    RECKON_DETAIL_UNROLL_BY_4
    for (unsigned k = begin; k < end; ++k) {
      if (const Entry x = strip.entering(k); k >= first && k < last && x.is_kept) {
        adder::add(from_pivot_, x.value, entering + k);
      }
      spare totals = strip.spare(k);
      merge_totals(totals, from_pivot_);
      const result got = detail::finish_window<Parts>(args, totals, track_, position + k, line_);
      any_undecided = any_undecided || needs_pass_two(got);
      strip.put(k, got);
    }
    if (any_undecided) {
      args.marks.set(track_, {position + begin, position + end});
    }
  }

  spare from_pivot_;
  line_span line_;
  std::size_t track_;
  std::size_t stretch_end_;
  std::size_t pivot_step_;    ///< the step whose oldest element is the pivot
  std::size_t next_entering_; ///< the end of the window for which the pivot was chosen
};

/// Adds up each window afresh. In pass two, `Stride` is that of the limbs, and it takes only the
/// undecided windows. A stride of 0 selects pass one, for a small input on the GPU: this walker
/// starts at once, so every window can have a thread of its own.
template <reduction R, class Parts, class Entry, int Stride>
class afresh_walker : public walker_base<Entry> {
public:
  using adder = std::conditional_t<Stride == 0, merging_adder<Parts, Entry>,
                                   exact_adder<Parts, larger<int>(Stride, 1)>>;
  using args_type = windows_args<R, adder>;
  static constexpr unsigned limbs = adder::limbs;

  static constexpr std::size_t group_for(std::size_t /*strip*/) {
    return Stride == 0 ? tuning::least_group_for_pivots : tuning::group_for_limbs;
  }

  template <class Reader>
  RECKON_HOST_DEVICE void start(const args_type& args, const Reader& /*reader*/,
                                const stretch& mine, std::int64_t* limb_memory) {
    limbs_ = limb_memory;
    track_ = mine.track;
    line_ = args.shape.line_at(mine.begin);
  }

  template <class Reader, class Strip>
  RECKON_HOST_DEVICE void walk(const args_type& args, const Reader& reader, Strip& /*strip*/,
                               std::size_t position, unsigned count) {
    RECKON_DETAIL_NO_UNROLL
    for (const std::size_t end = position + count; position < end; ++position) {
      if (position == line_.end) {
        line_ = args.shape.line_after(line_);
      }
      const std::size_t index = args.out.index_of(args.shape, track_, position);
      if (index == npos) {
        continue;
      }
      auto& stored = args.out.first[index * args.out.step];
      if (line_.is_gap) {
        stored = result_traits<typename R::result>::none();
      } else if (Stride == 0 || needs_pass_two(stored)) {
        const position_range window = args.window_at(position, line_);
        auto totals = adder::cleared(limbs_);
        args.sums.add_range(totals, reader, track_, window);
        if constexpr (Stride == 0) {
          const auto got = detail::finish_window<Parts>(args, totals, track_, position, line_);
          stored = got;
          if (needs_pass_two(got)) {
            args.marks.set(track_, {position, position + 1});
          }
        } else {
          stored = conclude(args.reduction, window.end - window.begin, totals).value;
        }
      }
    }
  }

private:
  line_span line_;
  std::int64_t* limbs_;
  std::size_t track_;
};

} // namespace reckon::detail
