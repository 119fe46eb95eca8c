// Checks the arguments of logsumexp, softmax and log_softmax.
#pragma once

#include <reckon/elementary/softmax/passes.hpp>

#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

template <class Input, class Out, bool IsTotal>
consteval bool require_logits() {
  using input = view_type<Input>;
  constexpr input_kind kind = general_kind(input::kind);
  constexpr bool has_lines =
      kind == input_kind::whole || kind == input_kind::axes || kind == input_kind::segments;
  constexpr bool is_taken = has_lines || (IsTotal && kind <= input_kind::batch);
  static_assert(
      is_taken || IsTotal,
      "reckon: softmax takes an array, rows, columns, axes or segments, or a map or filter "
      "of one; say which way to go through a matrix, as with rows(m)");
  static_assert(is_taken || !IsTotal,
                "reckon: logsumexp does not take windows or by_key; give it the axes of an "
                "overlapping strided view, or segments of a gather in the keys' order");
  using element = input::value_type;
  constexpr bool fits =
      floating<element> && (std::same_as<Out, element> || std::same_as<Out, term_type<element>>);
  static_assert(fits || !is_taken,
                "reckon: logsumexp and softmax take floating-point numbers, and their results have "
                "the same type, or are floats for a 16-bit type");
  if constexpr (!is_taken || !fits) {
    return false;
  } else if constexpr (!IsTotal) {
    return require_no_gather<input>() && require_kernels<backend_at<input_home<Input>>>();
  } else {
    return require_kernels<backend_at<input_home<Input>>>();
  }
}

/// Returns a view that is not a batch in one of the forms that softmax_call takes.
template <class View>
auto in_general_form(const View& input) {
  if constexpr (View::kind == input_kind::segments) {
    return input;
  } else {
    return detail::as_tensors(input);
  }
}

template <softmax_form Form, floating Out, class View>
auto call_on(call_name call, const View& input,
             const place<backend_at<typename View::home>>& where) {
  const auto general = elementary::in_general_form(input);
  return softmax_call<Form, Out, std::remove_const_t<decltype(general)>>(call, general, where);
}

/// Enqueues logsumexp. Each array of a batch is a call of its own.
template <class View, floating Out>
void write_log_totals(const View& input, const operand<Out, typename View::home>& out) {
  constexpr call_name call = "logsumexp";
  detail::check_output(call, input, elementary::count_of_lines(input), out.size, out.addresses());
  if constexpr (View::kind != input_kind::batch) {
    elementary::call_on<softmax_form::log_total, Out>(call, input, out.where).write(out);
  } else if (out.size != 0) {
    auto order = detail::begin_call_for_device(call, input, out.where);
    for (std::size_t i = 0; i < out.size; ++i) {
      const auto one = detail::with_leaves(
          input, [&]<class T, class Backend>(const batch_leaf<T, Backend>& all) {
            return whole_leaf<array_source<T>, Backend>{
                {{all.table[i].data}, all.most_elements(i, 1)}, {{}, out.where}};
          });
      elementary::write_log_totals(one, out.slice(i, 1));
    }
    order.finish();
  }
}

/// Waits, and returns logsumexp's one result, or a std::vector of them.
template <floating Out, class View>
auto log_totals_on_host(const View& input) {
  constexpr call_name call = "logsumexp";
  using backend = backend_at<typename View::home>;
  const std::size_t count = elementary::count_of_lines(input);
  bytes_of<Out>(call, count);
  std::vector<Out> results(count);
  if (count != 0) {
    const auto where = detail::begin_call_for_host(call, input);
    runtime<backend>::refuse_capture(call, where, use_into_instead);
    if constexpr (View::kind != input_kind::batch) {
      elementary::call_on<softmax_form::log_total, Out>(call, input, where).check();
    }
    const temporary_array<Out, backend> there(call, count, where);
    elementary::write_log_totals(input,
                                 operand<Out, typename View::home>{there.data(), count, where});
    runtime<backend>::download(call, results.data(), there.data(), count * sizeof(Out), where);
  }
  if constexpr (has_one_result(View::kind)) {
    return results[0];
  } else {
    return results;
  }
}

/// Throws unless a leaf is apart from the output, or has each element where its result goes.
template <class Leaf, class First, class Out, class Home>
void check_leaf(call_name call, const Leaf& leaf, const First& first,
                const operand<Out, Home>& out) {
  bool is_packed = true;
  if constexpr (Leaf::kind == input_kind::segments) {
    if (static_cast<const void*>(leaf.offsets.source.data) != first.offsets.source.data ||
        leaf.array.size != first.array.size) {
      fail<std::invalid_argument>(call, "each result is at its element's position, so segments "
                                        "side by side must have one size, and share their offsets");
    }
    check_apart(call, leaf.offsets.memory.addresses, out.addresses());
  } else {
    const tensor_shape packed = first.shape.packed();
    is_packed = std::memcmp(&leaf.shape.strides[0], &packed.strides[0],
                            packed.rank * sizeof packed.strides[0]) == 0;
  }
  leaf.array.for_each_array([&](address_range array) {
    if (!is_packed || array != out.addresses()) {
      check_apart(call, array, out.addresses());
    }
  });
}

template <softmax_form Form, class Input, class Out>
void write_shares(call_name call, Input& given, Out&& output) {
  if constexpr (!require_inputs<Input>()) {
  } else if constexpr (!array<Out>) {
    static_assert(
        already_refused<Out>,
        "reckon: softmax's output is a plain array, with no into() or row_major() around it");
  } else if constexpr (!require_output_for<Out, Input>()) {
  } else if constexpr (require_logits<Input, value_of<Out>, false>()) {
    const auto input = elementary::in_general_form(detail::view_of(given));
    const auto out = operand_of(call, output, true);
    const auto flat = elementary::without_lines(input, input.first());
    check_same_size(call, "the input",
                    detail::first_shape(detail::whole_in(input.first()).size, flat).size(),
                    "the output", out.size);
    std::apply(
        [&](const auto&... leaves) {
          (elementary::check_leaf(call, leaves, input.first(), out), ...);
        },
        input.leaves);
    elementary::call_on<Form, value_of<Out>>(call, input, out.where).write(out);
  }
}

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
