// Runs logsumexp, softmax or log_softmax. Contiguous rows go to a back end's own loop. Any other
// input takes two of the engine's reductions, for the tops and then the totals, and one transform.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/dispatch/elementwise.hpp>
#include <reckon/dispatch/reduce.hpp>
#include <reckon/dispatch/transform_views.hpp>
#include <reckon/elementary/softmax/cpu/rows.hpp>
#include <reckon/elementary/softmax/views.hpp>

#if defined(__CUDACC__) && !defined(RECKON_CPU_ONLY)
#include <reckon/elementary/softmax/gpu/rows.cuh>
#endif

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

/// Its result is the tally's order key. So it is -inf for no elements, and no_value is a NaN.
template <real T>
struct top_reduction : needs_elements<0> {
  using result = bits_of<T>;
  using parts = part_list<tally_part<top_tally<T>>>;

  RECKON_HOST_DEVICE static answer<result> finish(std::size_t /*count*/, top_tally<T> top) {
    return {top.best};
  }
};

template <softmax_form Form, real T>
struct total_reduction : needs_elements<0> {
  using result = T;
  using parts = part_list<sum_of_values<T, T>>;

  template <class Sum>
  RECKON_HOST_DEVICE static answer<T> finish(std::size_t /*count*/, Sum sum) {
    if constexpr (requires { sum.carry(); }) {
      return {elementary::exact_total<Form, T>(sum)};
    } else {
      if constexpr (Form != softmax_form::shares) {
        sum.add(-1.0);
      }
      return {rounded<T>(sum)};
    }
  }
};

/// The steps for each element and each line, given a top as its order key.
template <softmax_form Form, real T, floating Out>
struct softmax_steps {
  RECKON_HOST_DEVICE static T top_of(bits_of<T> key) { return top_tally<T>::order::value(key); }

  struct weigh {
    RECKON_HOST_DEVICE record<T, 1> operator()(T x, bits_of<T> top) const {
      return {{elementary::weight_of(x, top_of(top))}};
    }
  };

  struct for_line {
    RECKON_HOST_DEVICE auto operator()(bits_of<T> top, T total) const {
      if constexpr (Form == softmax_form::log_total) {
        return elementary::log_total<Out>(top_of(top), elementary::scale_of<Form>(total));
      } else {
        return elementary::scale_of<Form>(total);
      }
    }
  };

  struct for_element {
    RECKON_HOST_DEVICE Out operator()(T x, bits_of<T> top, T scale) const {
      return elementary::share_of<Form, Out>(x, top_of(top), scale);
    }
  };
};

template <class View>
std::size_t count_of_lines(const View& input) {
  if constexpr (has_one_result(View::kind)) {
    return 1;
  } else {
    return input.first().count();
  }
}

/// After one bad offset, the search for an element's segment cannot be trusted. So this then makes
/// every top a NaN. The first pass finds that out, and the second acts on it.
template <class Lines, class Key>
struct spoil_tops {
  Lines lines;
  Key* tops;
  Key* is_bad;
  bool acts;

  RECKON_HOST_DEVICE void operator()(std::size_t i) const {
    if (acts && *is_bad != 0) {
      tops[i] = no_value<Key>;
    } else if (!acts && !lines.has_valid_offsets(i)) {
      atomic_max(*is_bad, Key{1});
    }
  }
};

/// One call. Its input is a tensor, axes of one, or segments.
template <softmax_form Form, floating Out, class View>
class softmax_call {
  using home = View::home;
  using backend = backend_at<home>;
  using term = term_type<typename View::value_type>;
  using steps = softmax_steps<Form, term, Out>;

public:
  softmax_call(call_name call, const View& input, const place<backend>& where)
      : call_(call), where_(where), input_(input) {}

  /// Enqueues the work. The caller has checked the output.
  void write(const operand<Out, home>& out) const {
    if (out.size != 0) {
      auto order = detail::begin_call_for_device(call_, input_, where_);
      if (!writes_rows(out)) {
        write_in_steps(out);
      }
      order.finish();
    }
  }

  /// Waits, and throws for any bad offset or index, as a reduction to the host does.
  void check() const {
    if constexpr (View::kind == input_kind::segments || has_gather<View>) {
      auto asked = request_of<top_reduction<term>>(
          detail::combine<record<term, 1>>(call_, make_record{}, logits()));
      static_cast<void>(detail::finish_on_host(asked));
    }
  }

private:
  void write_in_steps(const operand<Out, home>& out) const {
    const auto tops = reduced<top_reduction<term>>(
        detail::combine<record<term, 1>>(call_, make_record{}, logits()));
    if constexpr (View::kind == input_kind::segments) {
      const temporary_array<bits_of<term>, backend> is_bad(call_, 1, where_);
      is_bad.zero(call_);
      const auto pass = [&](const auto& leaf, bool acts) {
        const auto all = leaf.slab(0, lines());
        kernels<backend>::for_each_index(
            call_, where_, lines(),
            spoil_tops<std::remove_const_t<decltype(all)>, bits_of<term>>{all, tops.data(),
                                                                          is_bad.data(), acts});
      };
      if (lines() != 0) {
        std::apply([&pass](const auto&... leaves) { (pass(leaves, false), ...); }, input_.leaves);
        pass(input_.first(), true);
      }
    }
    const auto totals = reduced<total_reduction<Form, term>>(weights(tops.data()));
    const auto for_lines = [&](auto* to) {
      if (lines() != 0) {
        kernels<backend>::transform(call_, where_, to, lines(), typename steps::for_line{},
                                    array_source<bits_of<term>>{tops.data()},
                                    array_source<term>{totals.data()});
      }
    };
    if constexpr (Form == softmax_form::log_total) {
      for_lines(out.data);
    } else {
      if constexpr (Form == softmax_form::log_shares) {
        for_lines(totals.data());
      }
      const auto flat = [this](const auto& view) {
        return elementary::without_lines(view, input_.first());
      };
      detail::transform_views(call_, out, typename steps::for_element{}, flat(logits()),
                              flat(elementary::view_beside(input_, tops.data(), where_)),
                              flat(elementary::view_beside(input_, totals.data(), where_)));
    }
  }

  [[nodiscard]] std::size_t lines() const { return elementary::count_of_lines(input_); }

  [[nodiscard]] auto logits() const {
    return detail::make_view<home>(logits_formula<decltype(input_.formula)>{input_.formula},
                                   input_.leaves);
  }

  [[nodiscard]] auto weights(const bits_of<term>* tops) const {
    return detail::combine<record<term, 1>>(call_, typename steps::weigh{}, logits(),
                                            elementary::view_beside(input_, tops, where_));
  }

  template <reduction R, class Records>
  [[nodiscard]] request_for<typename R::result, R, Records>
  request_of(const Records& records) const {
    return {{call_, {}, records}};
  }

  template <reduction R, class Records>
  [[nodiscard]] temporary_array<typename R::result, backend> reduced(const Records& records) const {
    temporary_array<typename R::result, backend> results(call_, lines(), where_);
    auto asked = request_of<R>(records);
    detail::finish_on_device(asked,
                             operand<typename R::result, backend>{results.data(), lines(), where_});
    return results;
  }

  /// Returns false, and does nothing, unless the lines are contiguous, evenly spaced rows of an
  /// array, or on the CPU the columns of such matrices.
  [[nodiscard]] bool writes_rows([[maybe_unused]] const operand<Out, home>& out) const {
    using element = View::value_type;
    if constexpr (View::kind != input_kind::segments &&
                  std::same_as<decltype(input_.formula), element_formula<element>> &&
                  requires { input_.first().array.source.data; }) {
      const auto& leaf = input_.first();
      const tensor_shape& shape = leaf.shape;
      axis_set along = every_axis;
      if constexpr (View::kind == input_kind::axes) {
        along = leaf.reduced;
      }
      softmax_rows<Form, element, Out> rows{leaf.array.source.data + shape.offset, 0, 1, 1,
                                            out.data};
      std::size_t columns = 1;
      for (unsigned k = 0; k < shape.rank; ++k) {
        const unsigned own = shape.in_own_order(k);
        const auto stride = static_cast<std::size_t>(shape.strides[own]);
        if (shape.extents[own] == 1) {
          continue;
        }
        if (std::same_as<backend, cpu> && !has_axis(along, own) && rows.length * rows.count == 1 &&
            stride == columns) {
          columns *= shape.extents[own];
          continue;
        }
        rows.step = rows.count == 1 ? stride : rows.step;
        if (has_axis(along, own) ? rows.count != 1 || stride != rows.length * columns
                                 : stride != rows.count * rows.step) {
          return false;
        }
        (has_axis(along, own) ? rows.length : rows.count) *= shape.extents[own];
      }
      if (rows.length - 1 >= row_loop<backend>::longest || shape.size() == 0) {
        return false;
      }
      if constexpr (std::same_as<backend, cpu>) {
        if (columns != 1) {
          return row_loop<backend>::run_columns(rows, columns);
        }
      }
      row_loop<backend>::run(call_, where_, rows);
      return true;
    } else {
      return false;
    }
  }

  call_name call_;
  place<backend> where_;
  View input_;
};

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
