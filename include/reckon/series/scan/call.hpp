// Checks the arguments of a running sum, orders its streams, and runs it for each component.
#pragma once

#include <reckon/dispatch/request.hpp>
#include <reckon/dispatch/wider_terms.hpp>
#include <reckon/series/scan/job.hpp>
#include <reckon/series/view.hpp>

#include <limits>
#include <stdexcept>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Checks that running sums of an Input can be written as elements of type Sum.
template <class Input, class Sum>
consteval bool require_summable() {
  using element = input_value<Input>;
  constexpr bool right = holds_terms_of<Sum, element>;
  static_assert(right || !std::integral<element>,
                "reckon: running sums of integers need an integer type that holds every element, "
                "so a signed one for signed elements; use reckon::map to convert the elements");
  static_assert(
      right || std::integral<element>,
      "reckon: cumulative_sum takes numbers, or vectors that have reckon::components, and "
      "its output has their own type or a wider one, such as double3 for float3");
  if constexpr (!right) {
    return false;
  } else if constexpr (!require_no_gather<view_type<Input>>()) {
    return false;
  } else if constexpr (has_components<element>) {
    return require_components<element>() && require_components<Sum>() &&
           require_kernels<backend_at<input_home<Input>>>();
  } else {
    return require_kernels<backend_at<input_home<Input>>>();
  }
}

template <class Input, class Out>
consteval bool require_scan() {
  if constexpr (!require_series<Input>()) {
    return false;
  } else if constexpr (!array<Out>) {
    static_assert(already_refused<Out>,
                  "reckon: cumulative_sum's output is a plain array, or into() of one, with no "
                  "row_major() around it; the order is input, output, accumulator, exclusive");
    return false;
  } else if constexpr (!require_output_for<Out, Input>()) {
    return false;
  } else {
    return require_summable<Input, value_of<Out>>();
  }
}

/// What each component of a running sum starts from.
template <class Sum>
struct running_starts {
  running_start<typename fields_of<Sum>::type> of[fields_of<Sum>::count];
};

/// What a call does about an integer sum that does not fit its output.
enum class on_overflow : unsigned char {
  write_no_value,
  check_if_possible, ///< wait and throw, unless the types and the lines' length rule it out
  check              ///< the same, for sums that do not start from zero
};

/// A running sum whose arguments have been checked.
template <class View, class Sum, class Home>
class checked_scan {
  using backend = backend_at<Home>;
  using field = fields_of<Sum>::type;
  using leaf = View::first_leaf;
  static constexpr std::size_t groups = fields_of<Sum>::count;
  static constexpr bool filters = View::filters;

public:
  checked_scan(call_name call, const View& input, operand<Sum, Home> out, on_overflow policy)
      : call_(call), input_(input), out_(out), shape_(detail::checked_shape_of(call, input)),
        checks_overflow_(must_check(policy, shape_.line_length)) {
    check_same_size(call, "the input", shape_.tracks * shape_.positions, "the output", out.size);
    detail::for_each_array(input, [this](address_range array) {
      if (array == out_.addresses()) {
        is_in_place_ = true;
      } else {
        check_apart(call_, array, out_.addresses());
      }
    });
  }

  /// Enqueues the work on the output's stream. It waits only to check for an overflow.
  void run(bool is_exclusive, const running_starts<Sum>& starts = {}) const {
    finish(start(is_exclusive, starts));
  }

  /// The first half of run(), which throws for an overflow. A call that may do so must leave its
  /// input as it was, so sums in place may go to an array of their own. This returns that array.
  [[nodiscard]] temporary_array<Sum, backend> start(bool is_exclusive,
                                                    const running_starts<Sum>& starts) const {
    temporary_array<Sum, backend> apart;
    if (out_.size == 0) {
      return apart;
    }
    if (checks_overflow_) {
      runtime<backend>::refuse_capture(
          call_, out_.where,
          "these integer sums need a wait to check that they fit, so pass into(out)");
    }
    auto order = detail::begin_call_for_device(call_, input_, out_.where);
    if (is_in_place_ && (checks_overflow_ || !reads_only_before_writing)) {
      apart = {call_, out_.size, out_.where};
    }
    write_sums(apart.data() != nullptr ? apart.data() : out_.data, is_exclusive, starts);
    order.finish();
    return apart;
  }

  /// The second half of run(), which takes what start() returned.
  void finish(const temporary_array<Sum, backend>& apart) const {
    if (apart.data() != nullptr) {
      auto order = detail::begin_call_for_device(call_, input_, out_.where);
      runtime<backend>::copy_between(call_, out_.data, apart.data(), out_.bytes(), out_.where,
                                     out_.where);
      order.finish();
    }
  }

  void wait() const {
    if (out_.size != 0) {
      runtime<backend>::synchronize(call_, out_.where);
    }
  }

private:
  /// Whether no element is read once its sum may have been written. Pass two would read it again,
  /// and so may a walker that starts in the middle of a line.
  static constexpr bool reads_only_before_writing =
      View::kind == input_kind::whole && !is_indirect<View> && groups == 1 &&
      (integer<field> || scans<backend>::template has_one_pass<field>);

  static bool must_check([[maybe_unused]] on_overflow policy, [[maybe_unused]] std::size_t length) {
    if constexpr (integer<Sum>) {
      using from = std::numeric_limits<typename View::value_type>;
      using to = std::numeric_limits<Sum>;
      const int128 terms = static_cast<std::int64_t>(length); // so that the products fit
      return policy == on_overflow::check ||
             (policy == on_overflow::check_if_possible &&
              (terms * from::max() > to::max() || terms * from::lowest() < to::lowest()));
    } else {
      return false;
    }
  }

  void write_sums(Sum* to, bool is_exclusive, const running_starts<Sum>& starts) const {
    View input = input_;
    [[maybe_unused]] const indirect_call<View> memory(call_, out_.where, input);
    for (std::size_t group = 0; group < groups; ++group) {
      using formula = call_formula<record<field, 1>, take_as<field>, decltype(input.formula)>;
      const formula terms{{group}, detail::tuple_of(input.formula)};
      const scan_options<field> asked{shape_,
                                      smaller(sizeof(typename View::value_type), sizeof(Sum)),
                                      starts.of[group],
                                      {reinterpret_cast<field*>(to) + group, groups, 0},
                                      is_exclusive};
      detail::with_series(std::conditional_t<filters, term_formula<formula>, formula>{terms}, input,
                          shape_,
                          [this, &asked](const auto& series) { this->scan(series, asked); });
    }
  }

  /// The GPU has a quicker kernel for one track. Only a tensor's shape tells whether it has more.
  template <class Formula, class First, class... Others>
  void scan(const series<Formula, First, Others...>& terms,
            const scan_options<field>& asked) const {
    if constexpr (View::kind == input_kind::matrix_lines) {
      scan_as<leaf::lines::arranged == arrangement::interleaved>(terms, asked);
    } else if constexpr (View::kind != input_kind::axes || std::same_as<backend, cpu>) {
      scan_as<false>(terms, asked);
    } else if constexpr (reads_axes<First>) {
      scan_as<true>(terms, asked);
    } else {
      if (shape_.tracks == 1) {
        scan_as<false>(terms, asked);
      } else {
        scan_as<true>(terms, asked);
      }
    }
  }

  template <bool HasTracks, class Series>
  void scan_as(const Series& terms, const scan_options<field>& asked) const {
    scan_job<field, filters && floating<field>, View::kind != input_kind::whole, HasTracks, backend>
        job(call_, out_.where, asked);
    if (job.run(terms, checks_overflow_).any_overflow != 0 && checks_overflow_) {
      fail<std::overflow_error>(call_, "a running sum does not fit the output's ", 8 * sizeof(Sum),
                                "-bit integers; use a wider type, or map the elements to double");
    }
  }

  call_name call_;
  View input_;
  operand<Sum, Home> out_;
  series_shape shape_;
  bool checks_overflow_;
  bool is_in_place_ = false;
};

template <class Input, class Out>
auto check_scan(call_name call, Input& input, Out& out, on_overflow policy) {
  const auto target = operand_of(call, out, true);
  return checked_scan<view_type<Input>, value_of<Out>, home_of<Out>>(call, detail::view_of(input),
                                                                     target, policy);
}

} // namespace reckon::detail
#pragma GCC visibility pop
