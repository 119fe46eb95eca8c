// The entry point of every reduction. It turns a public call's arguments into a request, and runs
// it.
#pragma once

#include <reckon/dispatch/into.hpp>
#include <reckon/dispatch/lines_request.hpp>
#include <reckon/dispatch/reducible.hpp>
#include <reckon/dispatch/whole_request.hpp>
#include <reckon/reduction/totals.hpp>

#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

struct no_options {};

/// Constrains the reductions whose names the standard library also uses, such as min.
template <class Input, class Into>
concept reduction_arguments =
    device_output<Into> || (meant_for_us<Input> && std::same_as<Into, to_host>);

/// Asks for the totals of one group of components, from pass two if `Exact` and else from pass one,
/// instead of a result. An input with many results gives a std::vector of totals.
template <bool Exact>
struct to_totals {
  static constexpr bool exact = Exact;
  std::size_t group = 0;
};

template <class Leaf>
struct request_choice {
  static constexpr bool is_by_component = false;
  template <class Result, class R, class View>
  using type = std::conditional_t<has_one_result(Leaf::kind), whole_request<Result, R, View>,
                                  lines_request<Result, R, View>>;
};

template <class Result, reduction R, class View>
using request_for = request_choice<typename View::first_leaf>::template type<Result, R, View>;

/// Returns run(), which brings a request's results or totals to the host.
template <class Request, class Run>
[[gnu::always_inline]] inline auto on_the_host([[maybe_unused]] Request& asked, const Run& run) {
  using input = decltype(asked.input);
  if constexpr (is_indirect<input>) {
    using backend = Request::backend;
    const auto where = first_place_among<backend>(asked.call, places_in<input>{&asked.input});
    runtime<backend>::refuse_capture(asked.call, where, use_into_instead);
    return indirect_call<input>(asked.call, where, asked.input).checked(run);
  } else {
    return run();
  }
}

/// Waits, and returns a request's one result, or a std::vector of them.
template <class Request>
[[gnu::always_inline]] inline auto finish_on_host(Request& asked) {
  return detail::on_the_host(asked, [&asked] {
    if constexpr (has_one_result(decltype(asked.input)::kind)) {
      return asked.to_host();
    } else {
      using result = Request::result_type;
      const std::size_t count = asked.count();
      bytes_of<result>(asked.call, count);
      std::vector<result> results(count, zero_value<result>());
      if (count != 0 || Request::checks_input) {
        const auto where = detail::begin_call_for_host(asked.call, asked.input);
        runtime<typename Request::backend>::refuse_capture(asked.call, where, use_into_instead);
        asked.download(where, results);
      }
      return results;
    }
  });
}

/// Enqueues a request's work, which writes its results to `out`.
template <class Request, class Result, class Backend>
void finish_on_device(Request& asked, const operand<Result, Backend>& out) {
  detail::check_output(asked.call, asked.input, asked.count(), out.size, out.addresses());
  if (out.size != 0) {
    auto order = detail::begin_call_for_device(asked.call, asked.input, out.where);
    [[maybe_unused]] const indirect_call<decltype(asked.input)> memory(asked.call, out.where,
                                                                       asked.input);
    asked.write(out.where, out.data);
    order.finish();
  }
}

/// The `choice` for a call whose first input is `First`.
template <template <class, class> class Reduction, class Asked, class First, std::size_t Inputs>
using choice_for = choice<Reduction, input_value<First>, Asked, Inputs,
                          request_choice<typename view_type<First>::first_leaf>::is_by_component>;

/// Runs Reduction<element, result>{options} on the inputs, which are read together index by index.
/// `Asked` is the result type that the user named, or void. `out` is to_host, to_totals, or the
/// user's last argument.
template <template <class, class> class Reduction, class Asked, class Options = no_options>
struct reducer {
  call_name call;
  Options options{};

  template <class Out, class First, class... Others>
  auto operator()([[maybe_unused]] const Out& out, First&& first, Others&&... others) const {
    if constexpr (!require_reducible<Reduction, Asked, First, Others...>()) {
      return 0.0F;
    } else {
      using chosen = choice_for<Reduction, Asked, First, 1 + sizeof...(Others)>;
      auto records = detail::combine<typename chosen::record>(
          call, typename chosen::recorder{}, detail::view_of(std::forward<First>(first)),
          detail::view_of(std::forward<Others>(others))...);
      using input = decltype(records);
      using reduction = chosen::reduction;
      using result = chosen::result;
      constexpr bool wants_totals =
          std::same_as<Out, to_totals<true>> || std::same_as<Out, to_totals<false>>;

      if constexpr (wants_totals && !has_one_result(input::kind)) {
        using totals = totals_reduction<typename reduction::parts, Out::exact>;
        detail::select_group<request<result, reduction, input>::groups>(records.formula, out.group);
        request_for<typename totals::result, totals, input> asked{{call, {}, std::move(records)}};
        return detail::finish_on_host(asked);
      } else {
        request_for<result, reduction, input> asked{{call, make<reduction>(), std::move(records)}};
        if constexpr (std::same_as<Out, to_host>) {
          return detail::finish_on_host(asked);
        } else if constexpr (wants_totals) {
          return detail::on_the_host(asked, [&asked, &out] {
            return asked.template compute_totals<Out::exact>(out.group);
          });
        } else if constexpr (require_output<Out, input_home<First, Others...>, result>()) {
          detail::finish_on_device(asked, operand_of(call, out.span));
        }
      }
    }
  }

  template <class R>
  [[nodiscard]] R make() const {
    if constexpr (std::same_as<Options, no_options>) {
      return {};
    } else {
      return {options};
    }
  }

private:
  template <class Out, class Home, class Result>
  static consteval bool require_output() {
    if constexpr (!device_output<Out>) {
      static_assert(
          already_refused<Out>,
          "reckon: a reduction takes no initial value or count; its last argument may be "
          "reckon::into(out), x.first(n) takes part of an array, and axes(t, k) names an axis");
      return false;
    } else if constexpr (!require_same_home<Home, home_of<decltype(Out::span)>>()) {
      return false;
    } else {
      constexpr bool same = std::same_as<Result, value_of<decltype(Out::span)>>;
      static_assert(same,
                    "reckon: the element types differ between the result and the output; ask for a "
                    "wider result as in sum<double> or mean<double>. An integer sum has 64 bits, "
                    "and an index is a "
                    "std::size_t");
      return same;
    }
  }
};

} // namespace reckon::detail
#pragma GCC visibility pop
