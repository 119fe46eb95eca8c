// Computes the results of an input with keys, in a back end's memory.
//
// A sum or mean is first added straight into its bins. Any other reduction, and a sum that was left
// undecided, groups the rows by key, and then reduces each bin as a line.
#pragma once

#include <reckon/dispatch/kernels.hpp>
#include <reckon/dispatch/request.hpp>
#include <reckon/keys/bin_lines.hpp>
#include <reckon/keys/cpu/grouping.hpp>
#include <reckon/keys/reductions.hpp>
#include <reckon/keys/rows.hpp>
#include <reckon/keys/view.hpp>

#if defined(__CUDACC__) && !defined(RECKON_CPU_ONLY)
#include <reckon/keys/gpu/bin_schedule.hpp>
#include <reckon/keys/gpu/grouping.cuh>
#endif

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Groups the indices of the rows by key. A row is left out if the table's filter rejects all of
/// it.
template <class Backend, class Table, class Keys>
grouped<std::size_t, Backend> group_rows(call_name call, const place<Backend>& where,
                                         const Table& table, const plain_keys<Keys>& keys,
                                         const bin_layout& layout, keyed_status* status) {
  const auto group = [&](const auto& used) {
    auto rows = detail::rows_of<false>(used, keys, layout);
    return grouping<Backend, decltype(rows)>(call, where, rows, status).finish(false);
  };
  if constexpr (Table::filters) {
    return group(table);
  } else {
    return group(
        detail::table_of(keys.view)); // so that all inputs with one type of key share their kernels
  }
}

/// `View` gives R's records. If `Seeded`, each result has one more term, which is its seed.
template <reduction R, class View, bool Seeded>
class keyed_call {
  using backend = backend_at<typename View::home>;
  using leaf = View::first_leaf;
  using record_type = View::value_type;
  using field = record_type::field_type;
  using result = R::result;
  static constexpr bool finds_rows = finds_position<R>;
  /// Whether the grouping moves the values themselves, which is quicker than gathering them.
  static constexpr bool carries_values =
      !leaf::has_columns && !leaf::is_indexed && !finds_rows && record_type::size == 1;

public:
  /// Whether run() may allocate memory after it has written a result.
  static constexpr bool allocates_late = carries_values && sums_in_bins<R>;

  /// run() calls one of these after enqueuing each pass, to ask whether every bin is decided. A
  /// caller that waits for its results downloads the status, and sets the verdict from it. A caller
  /// that must not wait leaves the verdict unknown, and the next pass is then enqueued in any case.
  using looker = function_ref<verdict&>;

  keyed_call(call_name call, const place<backend>& where, const R& reduction, const View& input,
             keyed_status* status)
      : call_(call), where_(where), reduction_(reduction), input_(input), status_(status) {}

  /// Whether the back end has a kernel that is a whole call.
  static constexpr bool has_one_launch =
      std::same_as<backend, gpu> && allocates_late && floating<result>;

  /// Whether the input is small enough for run_at_once().
  [[nodiscard]] bool suits_one_launch() const {
    if constexpr (has_one_launch) {
      return grouping<backend, decltype(rows_with_values())>::suits_one_launch(rows_with_values());
    } else {
      return false;
    }
  }

  /// Enqueues one launch for each group that does all that run() does. After a bad key, results
  /// with no seeds are no_value, and the others are not written. The seeds may be `out` itself. The
  /// call's own status is not used.
  template <std::size_t Groups>
  void run_at_once([[maybe_unused]] result* out, [[maybe_unused]] const field* seeds,
                   [[maybe_unused]] const key_report& report) {
    if constexpr (has_one_launch) {
      for (std::size_t group = 0; group < Groups; ++group) {
        select<Groups>(group, out, seeds);
        grouping<backend, decltype(rows_with_values())>::sum_at_once(
            call_, where_, rows_with_values(), finisher(), report);
      }
    }
  }

  /// Writes every result to `out`. A result of a vector type is `groups` of R's own, and so is a
  /// seed.
  template <std::size_t Groups>
  void run(result* out, const field* seeds, looker look) {
    if (first().layout().width == 0) { // there are no terms, so no key is looked at
      zero_status();
      return;
    }
    if (suits_one_launch()) {
      run_at_once<Groups>(out, seeds, {status_, nullptr});
      verdict_of(look);
      return;
    }
    for (std::size_t group = 0; group < Groups; ++group) {
      select<Groups>(group, out, seeds);
      if constexpr (carries_values) {
        carry_values(look);
      } else {
        gather_values(look);
      }
    }
  }

private:
  [[nodiscard]] const leaf& first() const { return input_.first(); }
  [[nodiscard]] line_options usual_options() const { return {&status_->defects}; }

  /// For the paths that make no grouping, since a grouping zeroes the status itself.
  void zero_status() const {
    runtime<backend>::set_bytes(call_, status_, std::byte{0}, sizeof *status_, where_);
  }

  static verdict verdict_of(looker look) {
    verdict found = verdict::unknown;
    look(found);
    return found;
  }

  template <std::size_t Groups>
  void select(std::size_t group, result* out, const field* seeds) {
    detail::select_group<Groups>(input_.formula, group);
    out_ = {out + group, Groups};
    seeds_ = {Seeded ? seeds + group : nullptr, Groups};
  }

  [[nodiscard]] auto rows_with_values() const {
    return detail::rows_of<true>(detail::table_of(input_), first().keys, first().layout());
  }

  [[nodiscard]] auto finisher() const {
    bin_finisher<R> finish{reduction_, nullptr, out_.first, out_.step, status_};
    if constexpr (Seeded) {
      finish.seeds = seeds_.first;
    }
    return finish;
  }

  void carry_values(looker look) const {
    const auto rows = rows_with_values();
    grouping<backend, std::remove_const_t<decltype(rows)>> bins(call_, where_, rows, status_);
    line_options options = usual_options();
    if constexpr (sums_in_bins<R>) {
      if (bins.suits_estimate()) {
        bins.estimate_sums(finisher());
        const verdict found = verdict_of(look);
        if (found == verdict::decided) {
          return;
        }
        options.only_if = found == verdict::unknown ? &status_->any_undecided : nullptr;
        options.is_retry = true;
      }
    }

    const grouped<field, backend> done = bins.finish(options.only_if != nullptr);
    using formula = call_formula<record_type, make_record, element_formula<field>>;
    const array_source<field> values{done.payloads.data()};
    if constexpr (Seeded) {
      const formula_table<formula, column_source<array_source<field>>> in_order{
          {}, detail::tuple_of(column_source<array_source<field>>{values})};
      reduce_bins(reduction_, in_order, nullptr, done.offsets.data(), options);
    } else {
      reduce_lines<formula>(reduction_,
                            segment_lines<array_source<field>, std::size_t>{
                                values, first().keys.size(), done.offsets.data()},
                            options);
    }
    verdict_of(look);
  }

  void gather_values(looker look) {
    const auto table = detail::table_of(input_);
    const std::size_t* order = nullptr;
    const std::size_t* offsets = nullptr;
    if constexpr (leaf::is_indexed) {
      zero_status();
      order = first().keys.order.source.data;
      offsets = first().keys.offsets;
    } else {
      if (rows_.offsets.data() == nullptr) {
        rows_ = detail::group_rows(call_, where_, table, first().keys, first().layout(), status_);
      }
      order = rows_.payloads.data();
      offsets = rows_.offsets.data();
    }
    if constexpr (finds_rows) {
      using ranked = ranked_table<std::remove_const_t<decltype(table)>, typename R::order>;
      reduce_bins(first_best_reduction{}, ranked{table}, order, offsets, usual_options());
    } else {
      reduce_bins(reduction_, table, order, offsets, usual_options());
    }
    verdict_of(look);
  }

  template <class Reduction, class Table>
  void reduce_bins(const Reduction& reduction, const Table& table, const std::size_t* order,
                   const std::size_t* offsets, const line_options& options) const {
    const bin_layout layout = first().layout();
    const bin_segments segments{offsets, Seeded, layout.bins, most_rows()};
    bin_lines<Table, leaf::has_columns, Seeded> lines{table, order, segments, layout, {}};
    if constexpr (Seeded) {
      lines.seeds = seeds_;
    }
    reduce_lines<maybe_formula<typename Table::value_type, Table::filters>>(reduction, lines,
                                                                            options);
  }

  [[nodiscard]] std::size_t most_rows() const {
    return first().keys.size() + (Seeded ? first().bins : 0);
  }

  template <class Formula, class Reduction, class Lines>
  void reduce_lines(const Reduction& reduction, const Lines& lines,
                    const line_options& options) const {
    const bin_layout layout = first().layout();
    if (layout.results() != 0) {
      kernels<backend>::reduce_lines_into(
          call_, where_, reduction,
          lines_input<Formula, Lines>{
              {}, detail::tuple_of(lines), layout.results(), most_rows() * layout.width},
          out_, options);
    }
  }

  call_name call_;
  place<backend> where_;
  R reduction_;
  View input_;
  keyed_status* status_;
  result_array<result> out_{};
  result_array<const field> seeds_{};
  grouped<std::size_t, backend> rows_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
