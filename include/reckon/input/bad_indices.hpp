// What a call does about a bad key or index when its results stay in a back end's memory.
#pragma once

#include <reckon/input/lines.hpp>

namespace reckon::detail {

/// This has a name because the nvcc of CUDA 12.2 gets a fold over a requires-expression wrong.
template <class Source>
concept is_gather = requires { Source::value_type::is_gathered; };

template <class Sources>
inline constexpr bool any_gathered = false;
template <class Indices, class... Sources>
inline constexpr bool any_gathered<indexed_tuple<Indices, Sources...>> =
    (is_gather<Sources> || ...);

/// Whether a whole_input or a lines_input has a gather.
template <class Input>
concept has_gathers = any_gathered<typename Input::sources_type>;

/// Makes every gather within an input, or within a part of one, note its bad indices in `*status`.
template <class Part>
void report_to(call_status* status, Part& part) {
  const auto each = [status](auto& inner) { detail::report_to(status, inner); };
  if constexpr (requires { part.status; }) {
    part.status = status;
  } else if constexpr (requires { part.leaves; }) {
    part.leaves.for_each(each);
  } else if constexpr (requires { part.sources; }) {
    part.sources.for_each(each);
  } else if constexpr (requires { part.tensor; }) {
    each(part.tensor);
  } else if constexpr (requires { part.source; }) {
    each(part.source);
  }
}

/// The last step of such a call. After a bad key or index it writes no_value in every result.
/// Otherwise it copies the results, unless `from` is null. Each index takes every step-th result.
template <class T>
struct publish_results {
  const T* from;
  result_array<T> to;
  std::size_t count;
  std::size_t step;
  const call_status* status;

  RECKON_HOST_DEVICE void operator()(std::size_t first) const {
    const bool is_bad = status->first_bad.get() != npos;
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t i = first; (is_bad || from != nullptr) && i < count; i += step) {
      *to.at(i) = is_bad ? result_traits<T>::none() : from[i];
    }
  }
};

} // namespace reckon::detail
