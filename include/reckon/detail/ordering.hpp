// Work follows the data: which stream a call runs on, and how it is ordered with the others.
#pragma once

#include <reckon/backend.hpp>
#include <reckon/detail/backend.hpp>
#include <reckon/detail/message.hpp>

#include <concepts>
#include <initializer_list>
#include <stdexcept>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Where a call with no output runs: the first of these that is bound, else the default stream.
template <class Backend, std::same_as<place<Backend>>... Places>
place<Backend> first_place(call_name call, const Places&... places) {
  for (const place<Backend>& candidate : std::initializer_list<place<Backend>>{places...}) {
    if (runtime<Backend>::is_bound(candidate)) {
      return candidate;
    }
  }
  return runtime<Backend>::bind(call, {});
}

/// Runs `work`, which enqueues at `where`, after the work so far at each of `others`, and before
/// their later work, frees included.
template <class Backend, std::invocable Work, std::same_as<place<Backend>>... Others>
void in_order([[maybe_unused]] call_name call, const place<Backend>& where, const Work& work,
              const Others&... others) {
  using run = runtime<Backend>;
  [[maybe_unused]] const auto apart = [&](const place<Backend>& other) {
    return run::is_bound(other) && other != where;
  };
  ((apart(others) ? run::order(call, others, where) : void()), ...);
  work();
  ((apart(others) ? run::order(call, where, others) : void()), ...);
}

/// in_order for a kernel, which unlike a copy cannot reach another device's memory.
template <class Backend, std::invocable Work, std::same_as<place<Backend>>... Others>
void run_kernel(call_name call, const place<Backend>& where, const Work& work,
                const Others&... others) {
  [[maybe_unused]] const auto check_device = [&](const place<Backend>& other) {
    if (runtime<Backend>::is_bound(other) && other.device != where.device) {
      fail<std::invalid_argument>(call, "the call runs on device ", where.device,
                                  ", but an array is on device ", other.device,
                                  "; copy it over first");
    }
  };
  (check_device(others), ...);
  detail::in_order(call, where, work, others...);
}

} // namespace reckon::detail
#pragma GCC visibility pop
