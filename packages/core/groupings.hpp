// Runs one of the library's reductions over the lines, the windows or the bins of a job. `records`
// is a view that makes the reduction's records, and whose leaves have the shape of the job's `x`.
#pragma once

#include "any_source.hpp"
#include "views.hpp"

#include <reckon/dispatch/reduce.hpp>
#include <reckon/keys/request.hpp>
#include <reckon/series/windows/request.hpp>

#include <cstddef>
#include <cstdint>

namespace reckon_core {

/// There must be some results.
template <detail::reduction R, class View, class Backend>
void along_axes(const job& work, const R& reduction, const View& records, void* out,
                const stream<Backend>& on) {
  detail::with_tensor_lines<detail::finds_position<R>>(
      detail::with_axes(records, work.reduced), [&](const auto& lines) {
        detail::kernels<Backend>::reduce_lines_into(call, place_of(on), reduction, lines,
                                                    {static_cast<R::result*>(out), 1});
      });
}

/// There must be some results.
template <detail::reduction R, class View, class Backend>
void in_windows(const job& work, const R& reduction, const View& records, void* out,
                const stream<Backend>& on) {
  const detail::window_reach reach{work.before, work.after,
                                   work.groups == grouping::windows_around};
  const auto windows = detail::with_leaves(detail::with_axes(records, work.reduced),
                                           [&reach]<class Lines>(const Lines& lines) {
                                             return detail::windows_leaf<Lines>{lines, reach};
                                           });
  using result = R::result;
  detail::windows_request<result, R, std::remove_const_t<decltype(windows)>>{
      {call, reduction, windows}}
      .write(place_of(on), static_cast<result*>(out));
}

/// Returns the view of a job's keys.
template <class Backend>
auto keys_of(const job& work, const stream<Backend>& on) {
  return view_with<Backend>(detail::element_formula<std::int64_t>{},
                            column_of(tensor_of<key_source>(work.second(), on)));
}

/// Returns the leaf that has the key of each of the job's elements, for a filter to read.
template <class Backend>
tensor_leaf<key_source, Backend> key_of_each(const job& work, const stream<Backend>& on) {
  array keys = work.second();
  keys.add_axis(work.x.shape[1], 0);
  return tensor_of<key_source>(keys, on);
}

/// Whether the job leaves out the elements whose key, as a key_source gives it, is -1.
inline bool skips_keys(const job& work) {
  return work.skips_minus_one && is_signed_integer(work.second().element);
}

/// Waits, and throws key_error for a bad key of an element that `records` keeps. The job must have
/// been through as_table(), and have some columns. If it has one, the leaves may have no shape.
template <detail::reduction R, class View, class Backend>
void in_bins(const job& work, const R& reduction, const View& records, void* out,
             const stream<Backend>& on) {
  const auto keys = keys_of(work, on);
  const auto keyed = detail::with_keys<Backend>(
      call, records, detail::plain_keys<std::remove_const_t<decltype(keys)>>{keys, nullptr, {}},
      work.out.shape[0]);
  const detail::keyed_results<std::byte, Backend> there(call, 0, place_of(on));
  detail::keyed_status status{};
  const auto look = [&status, &there](detail::verdict& found) {
    status = there.download();
    found = detail::verdict_on(status);
  };
  detail::keyed_call<R, std::remove_const_t<decltype(keyed)>, false>(call, place_of(on), reduction,
                                                                     keyed, there.status())
      .template run<1>(static_cast<R::result*>(out), nullptr, look);
  if (status.first_bad.get() != reckon::npos) {
    refuse_key(work, status.first_bad.get(), on);
  }
}

} // namespace reckon_core
