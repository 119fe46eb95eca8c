// Reduces each line of an input on the CPU. Threads divide the lines among them, and take each
// panel through both passes.
#pragma once

#include <reckon/cpu/kernels/panel_results.hpp>
#include <reckon/cpu/kernels/panel_totals.hpp>
#include <reckon/cpu/kernels/record_block.hpp>
#include <reckon/cpu/kernels/record_tile.hpp>
#include <reckon/cpu/kernels/totals.hpp>
#include <reckon/reduction/two_passes.hpp>

#include <atomic>
#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Copies bytes, because a result of a user's vector type is computed as a record of its
/// components.
template <class T>
void write_result(T* to, const T& value) {
  std::memcpy(static_cast<void*>(to), &value, sizeof value);
}

/// The shape of any input with lines. Like record_reader, it hides the input's type.
struct line_layout {
  const void* input;
  /// Writes the length and the defect of each line in [first, first + lines). A line with a defect
  /// has length 0. Both arrays have room for a full panel. Returns the greatest length, or npos if
  /// any line has a defect.
  std::size_t (*shapes_of)(const void* input, std::size_t first, std::size_t lines,
                           std::size_t* lengths, defect* defects);
  std::size_t count;
  std::size_t most_elements;
  bool interleaved;        ///< whether even long lines go side by side
  const line_order* order; ///< null unless the input is a tensor

  /// The input must outlive the layout.
  template <has_lines Input>
  static line_layout of(const Input& input) {
    const auto shapes_of = [](const void* erased, std::size_t first,
                              [[maybe_unused]] std::size_t lines, std::size_t* lengths,
                              defect* defects) {
      const Input& typed = *static_cast<const Input*>(erased);
      if constexpr (Input::arranged != arrangement::ragged) {
        const std::size_t length = typed.length(first);
        // A fixed count becomes vector stores.
        for (std::size_t k = 0; k < tuning::panel_lines; ++k) {
          lengths[k] = length;
        }
        std::memset(defects, static_cast<int>(defect::none), tuning::panel_lines);
        return length;
      } else {
        std::size_t longest = 0;
        for (std::size_t k = 0; k < lines; ++k) {
          const defect why = typed.defect_of(first + k);
          const std::size_t length = typed.length(first + k);
          defects[k] = why;
          lengths[k] = why == defect::none ? length : 0;
          longest = larger(longest, why == defect::none ? length : npos);
        }
        return longest;
      }
    };
    line_layout layout{&input,
                       shapes_of,
                       input.count,
                       input.most_elements,
                       Input::arranged == arrangement::interleaved,
                       nullptr};
    if constexpr (has_line_order<Input>) {
      layout.order = &input.order;
      layout.interleaved =
          layout.interleaved &&
          (input.order.neighbours > 1 || input.order.run_of_elements <= tuning::most_in_short_line);
    }
    return layout;
  }
};

/// Where the threads of one call put their results.
template <class T>
struct line_results {
  result_array<T> out;
  const line_order* order;
  first_defect found;

  [[nodiscard]] std::size_t result_of(std::size_t line) const {
    return order != nullptr ? order->result_of(line) : line;
  }

  void deliver(std::size_t line, const answer<T>& got) {
    const std::size_t result = result_of(line);
    on_cpu::write_result(out.at(result), got.value);
    found.atomic_merge(first_defect::at(result, got.why));
  }

  /// Delivers values[k] for each line k in the set.
  void deliver(const panel& together, line_set lines, const T* values) const {
    const bool are_in_order = order == nullptr || is_contiguous(order->results.axes());
    if (are_in_order && out.step == 1 && lines == all_lines(together.lines)) {
      std::memcpy(out.at(result_of(together.first_line)), values, together.lines * sizeof(T));
      return;
    }
    for (; lines != 0; lines &= lines - 1) {
      const std::size_t k = lowest_line(lines);
      on_cpu::write_result(out.at(result_of(together.first_line + k)), values[k]);
    }
  }
};

/// The two passes over one panel. It needs the default floating-point environment.
template <reduction R, class Parts, class Record>
struct panel_job {
  static constexpr bool has_sums = may_need_pass_two<R>;

  const R* reduction;
  const record_reader<Record>* reader;
  const tile_reader<Record>* tiles;
  line_results<typename R::result>* results;
  panel together;
  line_set undecided; ///< the lines that this job has yet to deliver

  verdict pass_one() {
    if (together.lines == 1 || is_shared<Record>(together)) {
      typename Parts::estimate totals[tuning::panel_lines];
      if (together.lines == 1) {
        on_cpu::compute_totals<Parts>(&totals[0], *reader, together);
      } else {
        on_cpu::compute_totals<Parts>(&totals[0], *tiles, together);
      }
      for (line_set lines = undecided; lines != 0; lines &= lines - 1) {
        try_to_deliver(lowest_line(lines), totals[lowest_line(lines)]);
      }
    } else {
      const panel_totals<Parts> totals(*tiles, together, 0, together.length);
      if constexpr (finishes_in_lanes<R>) {
        static_assert(tuning::least_pieces_to_share * piece_length<Record> <= most_in_rounded_line);
        typename R::result values[tuning::panel_lines];
        const line_set decided =
            has_vector_instructions()
                ? undecided & on_cpu::round_panel(*reduction, totals, together, &values[0])
                : 0;
        results->deliver(together, decided, &values[0]);
        undecided &= ~decided;
      } else if constexpr (!has_sums && number<typename R::result>) {
        deliver_together(totals);
      }
      for (line_set lines = undecided; lines != 0; lines &= lines - 1) {
        try_to_deliver(lowest_line(lines), totals.of_line(lowest_line(lines)));
      }
    }
    return undecided == 0 ? verdict::decided : verdict::undecided;
  }

  /// Delivers the lines that have no defect, which is quicker than one at a time.
  [[gnu::flatten]] void deliver_together(const panel_totals<Parts>& totals) {
    typename R::result values[tuning::panel_lines];
    line_set left = 0;
    for (std::size_t k = 0; k < together.lines; ++k) {
      auto own = totals.of_line(k);
      const auto got = conclude(*reduction, together.lengths[k], own);
      values[k] = got.value;
      left |= got.why > defect::too_few ? line_set{1} << k : 0;
    }
    results->deliver(together, undecided & ~left, &values[0]);
    undecided &= left;
  }

  void try_to_deliver(std::size_t k, Parts::estimate totals) {
    const auto got = conclude(*reduction, together.lengths[k], totals);
    if (!needs_pass_two(got.value)) {
      results->deliver(together.first_line + k, got);
      undecided &= ~(line_set{1} << k);
    }
  }

  void pass_two(which_results /*which*/) {
    for (line_set lines = undecided; lines != 0; lines &= lines - 1) {
      const std::size_t k = lowest_line(lines);
      const panel one{together.first_line + k, 1, together.lengths[k], together.lengths + k};
      typename Parts::exact totals;
      on_cpu::compute_totals<Parts>(&totals, *reader, one);
      results->deliver(one.first_line, conclude(*reduction, one.length, totals));
    }
  }

  [[nodiscard]] bool prefers_pass_two() const {
    return wants_exact_totals<R> ||
           (together.lines == 1 &&
            on_cpu::skips_pass_one<Parts>(*reader, together.first_line, together.length));
  }
};

/// Divides lines into panels, and calls take(panel, lines, why) for each, in the default
/// floating-point environment. `lines` are the ones to deliver. Only a panel of one line can have a
/// defect, which `why` gives.
///
/// Short lines and interleaved lines go side by side. Every other line is a panel of its own.
class panel_maker {
public:
  using callback = function_ref<const panel&, line_set, defect>;

  /// `piece` is the number of records that a thread takes at a time.
  panel_maker(const line_layout& layout, std::size_t piece, callback take)
      : layout_(layout), piece_(piece), take_(take) {}

  /// The short panels come first, divided among the threads. The long ones follow one at a time, so
  /// that every thread can work on each.
  void take_all() {
    const std::size_t line_cost = layout_.most_elements / layout_.count + tuning::cost_of_a_result;
    const std::size_t grain = divide_up(piece_, line_cost);
    const std::size_t group =
        layout_.interleaved ? tuning::panel_lines : smaller(grain, tuning::panel_lines);
    // No group crosses the end of a run of lines.
    const std::size_t run =
        layout_.order != nullptr && layout_.order->run_of_lines >= tuning::least_lines_in_run
            ? layout_.order->run_of_lines
            : layout_.count;
    const std::size_t in_run = divide_up(run, group);
    const auto take_groups = [this, group, run, in_run](std::size_t begin, std::size_t end,
                                                        bool long_ones) {
      in_default_environment([this, group, run, in_run, begin, end, long_ones] {
        std::size_t start = begin / in_run * run;
        std::size_t along = begin % in_run * group;
        for (std::size_t left = end - begin; left > 0; --left) {
          take_group(start + along, smaller(group, run - along), long_ones);
          along += group;
          if (along >= run) {
            start += run;
            along = 0;
          }
        }
      });
    };
    const std::size_t groups = layout_.count / run * in_run;
    parallel_for(
        groups, divide_up(grain, group),
        [&take_groups](std::size_t begin, std::size_t end) { take_groups(begin, end, false); });
    if (any_long_) {
      take_groups(0, groups, true);
    }
  }

private:
  void take_group(std::size_t first, std::size_t lines, bool long_ones) {
    std::size_t lengths[tuning::panel_lines];
    defect defects[tuning::panel_lines];
    std::size_t longest = layout_.shapes_of(layout_.input, first, lines, &lengths[0], &defects[0]);
    if (layout_.interleaved || longest <= tuning::most_in_short_line) {
      offer({first, lines, longest, &lengths[0]}, all_lines(lines), defect::none, long_ones);
      return;
    }
    line_set beside = 0;
    longest = 0;
    for (std::size_t k = 0; k < lines; ++k) {
      if (defects[k] == defect::none && lengths[k] <= tuning::most_in_short_line) {
        beside |= line_set{1} << k;
        longest = larger(longest, lengths[k]);
      } else {
        offer({first + k, 1, lengths[k], &lengths[k]}, 1, defects[k], long_ones);
        lengths[k] = 0;
      }
    }
    if (beside != 0) {
      offer({first, lines, longest, &lengths[0]}, beside, defect::none, long_ones);
    }
  }

  void offer(const panel& together, line_set lines, defect why, bool long_ones) {
    const bool is_long = together.length * together.lines >= tuning::pieces_in_long_line * piece_;
    if (is_long == long_ones) {
      take_(together, lines, why);
    } else if (is_long) {
      any_long_ = true;
    }
  }

  line_layout layout_;
  std::size_t piece_;
  callback take_;
  std::atomic<bool> any_long_ = false;
};

template <class Parts, reduction R, class Record>
[[gnu::noinline]] first_defect reduce_lines(const R& reduction, const record_reader<Record>& reader,
                                            const tile_reader<Record>& tiles,
                                            const line_layout& layout,
                                            result_array<typename R::result> out) {
  line_results<typename R::result> results{out, layout.order, {}};
  const auto take = [&](const panel& together, line_set lines, defect why) {
    if (why != defect::none) {
      results.deliver(together.first_line, no_answer<typename R::result>(why));
      return;
    }
    panel_job<R, Parts, Record> job{&reduction, &reader, &tiles, &results, together, lines};
    two_passes(job);
  };
  panel_maker(layout, piece_length<Record>, take).take_all();
  return results.found;
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
