// Which lines, or slices of lines, each warp reduces. This also compiles as host code, so that it
// can be tested without a GPU.
//
// The work is cut into items of about equal cost. A warp takes an item in steps. In each step its
// lanes form teams of one size, and each team reads from one line. A line that is too long for one
// item is split into slices, whose totals are merged through scratch memory. So scratch grows with
// the number of items, which is bounded, and not with the number of lines.
#pragma once

#include <reckon/base/tuning/gpu.hpp>
#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/input/tensor_lines.hpp>

#include <bit>

namespace reckon::detail {

/// One lane's work in one step: its team reads elements [begin, end) of `line`. Only `line`,
/// `active`, first_slot and later_slot differ across the warp, and `end` too if the line is not
/// split.
struct lane_task {
  team_shape teams;
  std::size_t line;
  bool active;
  std::size_t begin;
  std::size_t end;

  // Slice p of a split line is in item first_item + p * item_step. Each item has `slots` slots for
  // totals in scratch. Slice 0 uses its item's first_slot, and the others their items' later_slot.
  unsigned slice = 0;
  unsigned slices = 1;
  unsigned first_item = 0;
  unsigned item_step = 0;
  unsigned slots = 0;
  unsigned first_slot = 0;
  unsigned later_slot = 0;

  [[nodiscard]] RECKON_HOST_DEVICE unsigned item_of(unsigned p) const {
    return first_item + p * item_step;
  }

  [[nodiscard]] RECKON_HOST_DEVICE unsigned slot_of(unsigned p) const {
    return item_of(p) * slots + (p == 0 ? first_slot : later_slot);
  }
};

/// The limits within which a schedule divides one pass's work.
struct schedule_limits {
  std::size_t lane_elements; ///< the elements that a lane should have before its team grows
  std::size_t least_slice;   ///< a lane's fewest elements in a slice; a whole number of tiles
  std::size_t items;         ///< enough items to fill the device; at most half the tickets
  std::size_t slots;         ///< how many totals fit in scratch; at least 64
  unsigned most_across;      ///< the most long interleaved lines that one warp reads together

  // These are for lines of equal length.
  std::size_t least_team = 1;
  std::size_t least_slices = 2; ///< if there are too few lines to fill the device
};

/// One lane's place in a pass.
struct lane_place {
  std::size_t item;
  unsigned lane;
  /// Whether every line has valid offsets. If not, the lines' starts cannot be searched, so the
  /// items divide the lines by number, and no line is split.
  bool valid;
  bool skips_short; ///< whether short_segments_kernel has already finished the short segments
};

/// The schedule for lines of equal length. A panel is the lines that a warp reads together, and an
/// item is one slice of one panel.
struct matrix_schedule {
  team_shape teams;
  unsigned slices;
  std::size_t panels;
  std::size_t slice_length;

  template <class Input>
  static matrix_schedule of(const Input& input, const schedule_limits& limits) {
    const std::size_t length = input.length(0);
    const std::size_t shares = divide_up(length, limits.lane_elements);
    const std::size_t useful = std::bit_floor(clamped(
        larger(larger(smaller(shares, tuning::coalescing_team), shares / tuning::wide_team_factor),
               limits.least_team),
        1, warp_size));
    team_shape teams{static_cast<unsigned>(useful), 1};
    if constexpr (Input::arranged == arrangement::interleaved) {
      std::size_t neighbours = limits.most_across;
      if constexpr (has_line_order<Input>) {
        neighbours = smaller(neighbours, input.order.neighbours);
      }
      const std::size_t across = larger(neighbours, warp_size / useful);
      teams.stride = static_cast<unsigned>(std::bit_ceil(smaller(input.count, across)));
      teams.size = warp_size / teams.stride;
    }
    const std::size_t across = warp_size / teams.size;
    const std::size_t panels = divide_up(input.count, across);
    const std::size_t tile = teams.size * limits.least_slice;
    const std::size_t wanted =
        panels < limits.items ? larger(limits.items / panels, limits.least_slices) : 1;
    const std::size_t most_slices =
        smaller(wanted, smaller(limits.slots / across / panels, length / tile));
    if (most_slices < 2) {
      return {teams, 1, panels, length};
    }
    const std::size_t slice_length = divide_up(divide_up(length, most_slices), tile) * tile;
    return {teams, static_cast<unsigned>(divide_up(length, slice_length)), panels, slice_length};
  }

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t items() const { return panels * slices; }

  /// Returns the item's first line. The others are among the same 32, counted from a multiple
  /// of 32.
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t first_line_of_unsplit(std::size_t item) const {
    return item * (warp_size >> team_shape::log2(teams.size));
  }

  /// Calls take(task) with this lane's task, unless wanted(line) is false for all the item's lines.
  /// Neighbouring items read neighbouring memory.
  template <class Input, class Wanted, class Take>
  RECKON_HOST_DEVICE void for_each_task(const Input& input, const lane_place& at,
                                        const Wanted& wanted, const Take& take) const {
    const std::size_t item = at.item;
    const unsigned lane = at.lane;
    constexpr bool interleaved = Input::arranged == arrangement::interleaved;
    lane_task mine{teams, 0, false, 0, slice_length};
    std::size_t panel = item;
    const unsigned across = warp_size >> team_shape::log2(teams.size);
    if (slices > 1) {
      const auto index = static_cast<unsigned>(item);
      const auto count = static_cast<unsigned>(panels);
      panel = interleaved ? index % count : index / slices;
      mine.slice = interleaved ? index / count : index % slices;
      mine.slices = slices;
      mine.item_step = interleaved ? count : 1;
      mine.first_item = index - mine.slice * mine.item_step;
      mine.slots = across;
      mine.first_slot = mine.later_slot = teams.team_at(lane);
      mine.begin = mine.slice * slice_length;
      mine.end = smaller(mine.begin + slice_length, input.length(0));
    }
    mine.line = panel * across + teams.team_at(lane);
    const unsigned active = lanes_where(lane, [&](unsigned each) {
      const std::size_t line = panel * across + teams.team_at(each);
      return line < input.count && wanted(line);
    });
    mine.active = has_lane(active, lane);
    if (active != 0) {
      take(mine);
    }
  }
};

/// The longest line that short_segments_kernel always finishes. If the lines have no starts,
/// neighbours usually have one length. Their lanes then have equal work, and can take longer lines.
template <class Input>
inline constexpr unsigned most_in_short_segment =
    Input::has_starts ? tuning::short_segment : tuning::lone_segment;

/// Whether the set of 32 segments from `first` has too many elements for one warp of
/// short_segments_kernel. If so, that kernel leaves the set's long segments to lines_kernel.
template <class Input>
RECKON_HOST_DEVICE bool is_heavy([[maybe_unused]] const Input& input,
                                 [[maybe_unused]] std::size_t first) {
  if constexpr (!Input::has_starts) {
    return true;
  } else {
    return input.first().start(smaller(first + warp_size, input.count)) -
               input.first().start(first) >
           tuning::most_in_light_set;
  }
}

/// The schedule for lines of any lengths, which only the device may know. Picture the lines laid
/// end to end, each followed by a gap that stands for its fixed cost. Each item takes an equal
/// leg of that path.
struct ragged_schedule {
  std::size_t item_count;
  std::size_t lane_elements;
  std::size_t least_item_length;

  template <class Input>
  static ragged_schedule of(const Input& input, const schedule_limits& limits) {
    const std::size_t least_item_length = warp_size * limits.least_slice;
    const std::size_t useful =
        divide_up(input.most_elements + input.count * limits.lane_elements, least_item_length);
    return {smaller(useful, smaller(limits.items, limits.slots / 2)), limits.lane_elements,
            least_item_length};
  }

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t items() const { return item_count; }

  /// Calls take(task) with this lane's task for each step of the item. It leaves out any line for
  /// which wanted(line) is false.
  template <class Input, class Wanted, class Take>
  RECKON_HOST_DEVICE void for_each_task(const Input& input, const lane_place& at,
                                        const Wanted& wanted, const Take& take) const {
    const leg<Input> mine(*this, input, at);
    const std::size_t begin = mine.first_line();
    const std::size_t end = mine.first_line_from(mine.low + mine.item_length);
    constexpr std::size_t set = warp_size;
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t base = begin - begin % set; base < end; base += warp_size * set) {
      // Each lane looks at one set of 32 lines, so that the sets with nothing left cost little.
      unsigned sets = lanes_where(at.lane, [&](unsigned lane) {
        return base + lane * set < end && (!at.skips_short || is_heavy(input, base + lane * set));
      });
      RECKON_DETAIL_NO_UNROLL
      for (; sets != 0; sets &= sets - 1) {
        const std::size_t first = base + lowest_lane(sets) * set;
        const unsigned lines = lanes_where(at.lane, [&](unsigned lane) {
          return first + lane >= begin && first + lane < end && wanted(first + lane);
        });
        if (lines != 0) {
          mine.take_set(first, lines, take);
        }
      }
    }
  }

  /// Calls take(task) for each of the item's lines that has at least `least` elements, with the
  /// same task in every lane.
  template <class Input, class Take>
  RECKON_HOST_DEVICE void for_each_line(const Input& input, const lane_place& at, team_shape teams,
                                        std::size_t least, const Take& take) const {
    const leg<Input> mine(*this, input, at);
    const std::size_t end = mine.first_line_from(mine.low + mine.item_length);
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t first = mine.first_line(); first < end; first += warp_size) {
      unsigned lines = lanes_where(at.lane, [&](unsigned lane) {
        return first + lane < end && input.length(first + lane) >= least;
      });
      RECKON_DETAIL_NO_UNROLL
      for (; lines != 0; lines &= lines - 1) {
        take(mine.task_for(teams, first + lowest_lane(lines), true));
      }
    }
  }

private:
  /// One item's leg of the path. A line belongs to the item where it starts. If the line is
  /// more than a whole warp should take, each item that it reaches takes a slice.
  template <class Input>
  struct leg {
    const Input* input;
    lane_place at;
    unsigned lane_elements;
    unsigned gap;
    std::size_t item_length;
    std::size_t low;

    RECKON_HOST_DEVICE leg(const ragged_schedule& schedule, const Input& lines,
                           const lane_place& place)
        : input(&lines), at(place), lane_elements(static_cast<unsigned>(schedule.lane_elements)),
          gap(place.skips_short ? tuning::cost_of_a_skipped_line : lane_elements),
          item_length(divide_up(divide_up(position(lines.count), schedule.item_count),
                                schedule.least_item_length) *
                      schedule.least_item_length),
          low(place.item * item_length) {}

    [[nodiscard]] RECKON_HOST_DEVICE std::size_t position(std::size_t line) const {
      return (at.valid ? input->first().start(line) - input->first().start(0) : 0) + line * gap;
    }

    [[nodiscard]] RECKON_HOST_DEVICE bool is_split(std::size_t line) const {
      return at.valid && input->length(line) > warp_size * lane_elements;
    }

    [[nodiscard]] RECKON_HOST_DEVICE std::size_t first_line_from(std::size_t start) const {
      return first_where(at.lane, input->count,
                         [this, start](std::size_t line) { return position(line) >= start; });
    }

    [[nodiscard]] RECKON_HOST_DEVICE std::size_t first_line() const {
      const std::size_t line = first_line_from(low);
      return line > 0 && is_split(line - 1) && position(line) - gap > low ? line - 1 : line;
    }

    /// Takes the lines of the mask `left`, where bit 0 is line `first`. The longest go first, and
    /// lines that need teams of one size go together.
    template <class Take>
    RECKON_HOST_DEVICE void take_set(std::size_t first, unsigned left, const Take& take) const {
      const auto length_at = [this, first, left](unsigned lane) {
        return has_lane(left, lane)
                   ? static_cast<unsigned>(smaller(input->length(first + lane), ~0U))
                   : 0;
      };
      [[maybe_unused]] const unsigned own = length_at(at.lane);
      const auto longer_than = [&](unsigned length) {
        return lanes_where(at.lane, [&]([[maybe_unused]] unsigned lane) {
          return RECKON_DETAIL_DEVICE_ELSE_HOST(own, length_at(lane)) > length;
        });
      };
      if (at.skips_short) {
        left = longer_than(most_in_short_segment<Input>);
      }
      RECKON_DETAIL_NO_UNROLL
      for (unsigned size = warp_size; left != 0; size /= 2) {
        const unsigned alike = size == 1 ? left : left & longer_than(size / 2 * lane_elements);
        left &= ~alike;
        const unsigned room = warp_size >> team_shape::log2(size);
        RECKON_DETAIL_NO_UNROLL
        for (unsigned done = 0; done < lanes_in(alike); done += room) {
          // If the lines are too few to fill the warp, their teams grow.
          const unsigned together = smaller<unsigned>(room, lanes_in(alike) - done);
          const team_shape teams{warp_size >> team_shape::log2(2 * together - 1), 1};
          const unsigned team = teams.team_at(at.lane);
          const bool active = team < together;
          take(task_for(teams, first + lane_after(active ? done + team : done, alike), active));
        }
      }
    }

    [[nodiscard]] RECKON_HOST_DEVICE lane_task task_for(team_shape teams, std::size_t line,
                                                        bool active) const {
      lane_task task{teams, line, active, 0, input->length(line)};
      if (is_split(line)) {
        const std::size_t start = position(line);
        task.first_item = static_cast<unsigned>(start / item_length);
        task.slice = static_cast<unsigned>(at.item) - task.first_item;
        task.slices =
            static_cast<unsigned>((start + task.end - 1) / item_length) - task.first_item + 1;
        // An item needs two slots: one for a split line that starts in it, and one for a split line
        // that continues from an earlier item.
        task.item_step = 1;
        task.slots = 2;
        task.later_slot = 1;
        task.begin = larger(low, start) - start;
        task.end = smaller(low + item_length - start, task.end);
      }
      return task;
    }
  };
};

template <class Input>
struct schedule_choice {
  using type = std::conditional_t<is_matrix<Input>, matrix_schedule, ragged_schedule>;
};

template <class Input>
using schedule_for = schedule_choice<Input>::type;

} // namespace reckon::detail
