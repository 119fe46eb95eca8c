// The steps that every reduction shares: checking its arrays, ordering their streams, and turning a
// defect into an exception.
#pragma once

#include <reckon/reduction/reduction.hpp>
#include <reckon/view/view.hpp>

#include <stdexcept>
#include <string>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Makes a formula give one group of a vector's components.
template <std::size_t Groups, class Formula>
void select_group([[maybe_unused]] Formula& formula, [[maybe_unused]] std::size_t group) {
  if constexpr (Groups > 1) {
    formula.function.group = group;
  }
}

/// A reduction, and a view whose formula makes its records.
///
/// `Result` is what the user gets. For a vector type it is made of several of the reduction's own
/// results, each for one group of components, and the input is read once for each group.
///
/// Each kind of input derives a request from this, which dispatch/reduce.hpp drives. It adds:
/// - count(), the number of results;
/// - write(where, out), which enqueues the work that stores them in the back end's memory;
/// - download(where, results), which waits, and stores them in a std::vector of the right size. A
///   request with one result has to_host() instead.
template <class Result, reduction R, class View>
struct request {
  using backend = backend_at<typename View::home>;
  using result_type = Result;
  using group_result = R::result;
  static constexpr std::size_t groups = sizeof(Result) / sizeof(group_result);
  /// Whether download() must be called even for no results, because it checks the input.
  static constexpr bool checks_input = false;

  call_name call;
  R reduction;
  View input;

  /// Selects each group in the input's formula, and calls run() with its places among `out`.
  template <class Run>
  void for_each_group(Result* out, const Run& run) {
    for (std::size_t group = 0; group < groups; ++group) {
      detail::select_group<groups>(input.formula, group);
      run(result_array<group_result>{reinterpret_cast<group_result*>(out) + group, groups});
    }
  }
};

/// Names the request for inputs whose first leaf is a Leaf, as `type<Result, R, View>`. A feature
/// specialises this for its own leaves. If `is_by_component`, vectors are reduced one component at
/// a time, so that scratch memory does not grow with their size.
template <class Leaf>
struct request_choice;

/// Completes the sources of a view that has a gather or a concat. dispatch/indirect_call.hpp
/// defines that form, so that only programs which use those compile it. Any other view needs
/// nothing.
template <class View, bool = is_indirect<View>>
class indirect_call {
public:
  indirect_call(call_name /*call*/, const place<backend_at<typename View::home>>& /*where*/,
                View& /*input*/) {}
};

// The helpers below do not depend on the reduction, so all reductions of one view type share their
// code.

/// The places of a view's arrays, in the form that array/ordering.hpp takes.
template <class View>
struct places_in {
  const View* input;

  template <class Visit>
  void operator()(const Visit& visit) const {
    detail::for_each_array(
        *input,
        [&visit](const footprint<backend_at<typename View::home>>& array) { visit(array.where); });
  }
};

/// Waits for the asynchronous copies into any pinned arrays, and checks that a kernel at `where`
/// can reach every array.
template <class View, class Backend>
void make_readable(call_name call, const View& input, const place<Backend>& where) {
  detail::for_each_array(input, [call](const footprint<Backend>& array) {
    if (array.copies != nullptr) {
      array.await_copies(call, array.copies, array.addresses, false);
    }
  });
  detail::check_same_device(call, where, places_in<View>{&input});
}

/// Begins a call that returns its results to the host. Returns the place of the first array, after
/// ordering it behind the work so far on all the other arrays. Their streams need not wait for this
/// call, because it has finished reading by the time it returns.
template <class View, class Backend = backend_at<typename View::home>>
place<Backend> begin_call_for_host(call_name call, const View& input) {
  const place<Backend> where = detail::first_place_among<Backend>(call, places_in<View>{&input});
  detail::make_readable(call, input, where);
  detail::order_after_others(call, where, places_in<View>{&input});
  return where;
}

/// Begins a call that writes its results to device memory, and orders it with the input's streams.
/// The caller enqueues its work at `where`, and then calls finish() on the returned object.
template <class View, class Backend>
[[nodiscard]] stream_order<Backend, places_in<View>>
begin_call_for_device(call_name call, const View& input, const place<Backend>& where) {
  detail::make_readable(call, input, where);
  return {call, where, {&input}};
}

/// Waits, and returns one value from a back end's memory.
template <class T, class Backend>
T downloaded(call_name call, const T* address, const place<Backend>& where) {
  T value{};
  runtime<Backend>::download(call, &value, address, sizeof value, where);
  return value;
}

/// Throws unless the output has one element for each result, and overlaps no array of the input.
template <class View>
void check_output(call_name call, const View& input, std::size_t results, std::size_t room,
                  address_range addresses) {
  check_result_count(call, results, room);
  detail::for_each_array(
      input, [call, addresses](address_range array) { check_apart(call, array, addresses); });
}

template <reduction R>
[[noreturn]] void fail_for_too_few(call_name call, const R& reduction) {
  const std::size_t fewest = reduction.fewest();
  constexpr bool takes_population = requires { reduction.population; };
  fail<size_error>(call, "at least ", fewest, fewest == 1 ? " element is" : " elements are",
                   " needed, but the input has or keeps fewer",
                   fewest == 2 && takes_population
                       ? " (for the variance of one value, MATLAB gives 0; so does "
                         "reckon::population)"
                       : "");
}

/// Throws for a defect other than too few elements. `which` names the result, as in "segment 3".
[[noreturn]] inline void fail_for_defect(call_name call, defect why, const std::string& which) {
  if (why == defect::overflow) {
    fail<std::overflow_error>(call, which, " does not fit in 64 bits; map the elements to double");
  }
  fail<size_error>(
      call, which,
      why == defect::bad_offsets
          ? " has offsets that go down, or lie outside the array (k segments have k + 1 "
            "offsets, which count elements)"
          : " has different lengths in the inputs");
}

/// Throws for the first defect in a slab, if there is one. The slab starts at line `first`.
inline void check_lines(call_name call, first_defect found, std::size_t first) {
  if (found.why() != defect::none) {
    fail_for_defect(
        call, found.why(),
        text(found.why() == defect::overflow ? "sum " : "segment ", first + found.line()));
  }
}

/// Returns the value of a single answer, or throws for its defect.
template <reduction R>
R::result checked_value(call_name call, const R& reduction, const answer<typename R::result>& got) {
  if (got.why == defect::too_few) {
    detail::fail_for_too_few(call, reduction);
  } else if (got.why != defect::none) {
    fail_for_defect(call, got.why, "the sum");
  }
  return got.value;
}

} // namespace reckon::detail
#pragma GCC visibility pop
