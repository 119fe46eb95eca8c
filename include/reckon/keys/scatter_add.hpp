// Runs scatter_add. The output changes only if every key is good and every integer sum fits.
#pragma once

#include <reckon/dispatch/wider_terms.hpp>
#include <reckon/keys/reductions.hpp>
#include <reckon/keys/request.hpp>
#include <reckon/keys/used_bins.hpp>

#include <optional>
#include <stdexcept>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

template <class T, class Out>
consteval bool require_scatter_types() {
  constexpr bool right = holds_terms_of<Out, T>;
  static_assert(right, "reckon: scatter_add adds numbers or vectors to an output of their own "
                       "type, or of a wider one; use reckon::map to convert the terms");
  if constexpr (right && has_components<T>) {
    return require_components<T>() && require_components<Out>();
  } else {
    return right;
  }
}

struct same_places {
  RECKON_HOST_DEVICE std::size_t operator()(std::size_t i) const { return i; }
};

/// The last step. It stores sums[i] in out[places(i)], unless a key was bad or a sum did not fit.
/// Each index takes every step-th sum. Index 0 also reports a failure, unless `first_bad` is null.
template <class T, class Places>
struct store_updates {
  const T* sums;
  T* out;
  Places places;
  std::size_t count;
  std::size_t step;
  const keyed_status* status;
  std::size_t* first_bad;

  RECKON_HOST_DEVICE void operator()(std::size_t first) const {
    std::size_t bad = status->first_bad.get();
    if constexpr (integer<T>) {
      bad = bad == npos && status->defects.word != 0 ? overflowed : bad;
    }
    if (first == 0 && first_bad != nullptr) {
      *first_bad = bad;
    }
    if (count == 0 || bad != npos) {
      return;
    }
    T loaded[tuning::updates_at_once];
    std::size_t to[tuning::updates_at_once];
    for (std::size_t k = 0; k < tuning::updates_at_once; ++k) {
      loaded[k] = sums[smaller(first + k * step, count - 1)];
      to[k] = places(smaller(first + k * step, count - 1));
    }
    for (std::size_t k = 0; k < tuning::updates_at_once; ++k) {
      bool changes = first + k * step < count && to[k] != npos;
      if constexpr (floating<T>) {
        changes = changes && to_bits(loaded[k]) != to_bits(untouched<T>());
      }
      if (changes) {
        out[to[k]] = loaded[k];
      }
    }
  }
};

/// One call of scatter_add, whose arguments have been checked. If `first_bad` is null, it waits.
template <std::size_t Groups, class Field, class Backend>
struct scatter_call {
  call_name call;
  place<Backend> where;
  Field* out;
  std::size_t* first_bad;

  template <class Input>
  void run(const Input& input) const {
    std::optional<keyed_status> status = add_in_place(input);
    if constexpr (!Input::first_leaf::is_indexed) {
      status = status ? status : add_to_used_bins(input);
    }
    const keyed_status found = status ? *status : add_beside(input, out, same_places{});
    detail::check_keys(call, where, input.first().keys, input.first().bins, found);
    if (found.defects.why() == defect::overflow) {
      fail<std::overflow_error>(call, "the sum for element ", found.defects.line(),
                                " does not fit the output's ", 8 * sizeof(Field),
                                "-bit integers; nothing was added");
    }
  }

private:
  template <class Input>
  using work = keyed_call<update_reduction<Field>, Input, true>;

  // Each of these returns the status if the call waits, and otherwise zeros. The first two return
  // nothing, and change nothing, if they do not suit the input.

  /// Adds a small input straight to the output. The one kernel checks every key before it writes.
  template <class Input>
  [[nodiscard]] std::optional<keyed_status>
  add_in_place([[maybe_unused]] const Input& input) const {
    if constexpr (real<Field> && Groups == 1) {
      if (work<Input> small(call, where, {}, input, nullptr); small.suits_one_launch()) {
        if (first_bad != nullptr) {
          small.template run_at_once<1>(out, out, {nullptr, first_bad});
          return keyed_status{};
        }
        const keyed_results<Field, Backend> there(call, 0, where);
        small.template run_at_once<1>(out, out, {there.status(), nullptr});
        return there.download();
      }
    }
    return {};
  }

  /// If the output has far more bins than the input has rows, adds to only those that have terms.
  /// This cannot name the first element that overflows.
  template <class Input>
  [[nodiscard]] std::optional<keyed_status> add_to_used_bins(const Input& input) const {
    const bin_layout layout = input.first().layout();
    const std::size_t rows = input.first().keys.size();
    if (layout.results() < tuning::least_output_to_number ||
        layout.bins / tuning::least_bins_for_a_row < rows) {
      return {};
    }
    if (rows == 0) {
      if (first_bad != nullptr) { // npos has every bit set
        runtime<Backend>::set_bytes(call, first_bad, std::byte{0xff}, sizeof *first_bad, where);
      }
      return keyed_status{};
    }
    const used_bins<Input, Field, Groups> used(call, where, input, out);
    const keyed_status status = add_beside(used.input(), used.output(), used.places());
    return status.defects.word == 0 ? std::optional(status) : std::nullopt;
  }

  /// Computes the new values from the old ones at `fields`, beside the output, and then stores
  /// them.
  template <class Input, class Places>
  [[nodiscard]] keyed_status add_beside(const Input& input, const Field* fields,
                                        const Places& places) const {
    using term = term_type<Field>;
    const std::size_t count = input.first().layout().results() * Groups;
    const keyed_results<Field, Backend> there(call, count, where);
    // Seeds are terms, so an output in a shorter format is widened first.
    temporary_array<term, Backend> widened;
    const term* seeds = nullptr;
    if constexpr (std::same_as<term, Field>) {
      seeds = fields;
    } else if (count != 0) {
      widened = {call, count, where};
      seeds = widened.data();
      kernels<Backend>::transform(call, where, widened.data(), count, convert_operation<term>{},
                                  array_source<Field>{fields});
    }
    keyed_status status{};
    const auto look = [this, &status, &there](verdict& found) {
      if (first_bad == nullptr) {
        status = there.download();
        found = verdict_on(status);
      }
    };
    work<Input>(call, where, {}, input, there.status())
        .template run<Groups>(there.data(), seeds, look);
    const std::size_t step = larger(divide_up(count, tuning::updates_at_once), 1);
    kernels<Backend>::for_each_index(call, where, step,
                                     store_updates<Field, Places>{there.data(), out, places, count,
                                                                  step, there.status(), first_bad});
    if (first_bad == nullptr) {
      runtime<Backend>::synchronize(call, where);
    }
    return status;
  }
};

/// Adds a view from by_key to `out`. If `first_bad` is null, it waits, and throws for a bad key
/// or an overflow.
template <class View, class Out, class Home, class Backend = backend_at<Home>>
void run_scatter_add(call_name call, const View& terms, operand<Out, Home> out,
                     const operand<std::size_t, Backend>* first_bad) {
  using field = fields_of<Out>::type;
  using term = term_type<field>;
  constexpr std::size_t groups = fields_of<Out>::count;
  const auto input = detail::combine<record<term, 1>>(call, take_as<term>{}, terms);
  detail::check_output(call, input, input.first().layout().results(), out.size, out.addresses());
  place<Backend> reported;
  if (first_bad != nullptr) {
    detail::check_output(call, input, 1, first_bad->size, first_bad->addresses());
    check_apart(call, out.addresses(), first_bad->addresses());
    reported = first_bad->where;
  }

  const auto each_place = [&](const auto& visit) {
    visit(out.where);
    visit(reported);
    places_in<decltype(input)>{&input}(visit);
  };
  const place<Backend> where = detail::first_place_among<Backend>(call, each_place);
  if (first_bad == nullptr) {
    runtime<Backend>::refuse_capture(call, where, "this form waits, so pass into(first_bad)");
  }
  auto report_order = detail::order_kernel(call, where, reported);
  auto order = detail::begin_call_for_device(call, input, where);
  scatter_call<groups, field, Backend>{call, where, reinterpret_cast<field*>(out.data),
                                       first_bad != nullptr ? first_bad->data : nullptr}
      .run(input);
  order.finish();
  report_order.finish();
}

} // namespace reckon::detail
#pragma GCC visibility pop
