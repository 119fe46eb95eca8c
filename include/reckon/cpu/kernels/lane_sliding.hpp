// The steady steps of a sliding window on the CPU. Most of a step's time would go to finishing its
// result, so neighbouring windows are finished together, in vector lanes.
#pragma once

#include <reckon/base/tuple.hpp>
#include <reckon/cpu/kernels/lane_enclosures.hpp>
#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/cpu/kernels/panel_results.hpp>
#include <reckon/reduction/sliding_sums.hpp>

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

template <int Heads>
RECKON_DETAIL_VECTOR_INLINE inline void set_lane(lane_enclosures<Heads>& to, std::size_t lane,
                                                 const enclosure<Heads>& from) {
  if constexpr (Heads == 0) {
    to.head[lane] = from.up;
    to.rest.lost[lane] = subtract_nearest(from.up, from.down);
  } else {
    to.head[lane] = from.head;
    set_lane(to.rest, lane, from.rest);
  }
}

/// Some windows, in the form that finish_lanes() takes.
template <class Sums>
struct lane_windows {
  Sums windows[lane_count];
  std::int32_t terms;

  template <std::size_t Part>
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE auto sum() const {
    return in_lanes<Part>(member<Part>(windows[0]));
  }

  template <class R>
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lanes count() const {
    return lanes{} + static_cast<double>(terms);
  }

private:
  template <std::size_t Part, int Heads>
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lane_enclosures<Heads>
  in_lanes(const enclosure<Heads>& /*kind*/) const {
    lane_enclosures<Heads> all;
    all.clear();
    for (std::size_t i = 0; i < lane_count; ++i) {
      set_lane(all, i, member<Part>(windows[i]));
    }
    return all;
  }
};

/// Does what slide_steadily() does, but may leave a few more steps.
template <reduction R, class Entry>
[[gnu::noinline, gnu::flatten]] RECKON_DETAIL_VECTOR_CODE unsigned
slide_in_lanes(const R& reduction, typename sliding_parts<R>::estimate& sums, std::size_t count,
               const Entry* entering, const Entry* oldest, typename R::result* results, unsigned k,
               unsigned end) {
  auto next = sums;
  lane_windows<decltype(next)> some;
  some.terms = static_cast<std::int32_t>(count);
  for (; k + lane_count <= end; k += unsigned{lane_count}) {
    bool ordinary = true;
    for (std::size_t i = 0; i < lane_count; ++i) {
      ordinary = ordinary && has_ordinary_term(entering[k + i]) && has_ordinary_term(oldest[k + i]);
      sliding_parts<R>::add(next, entering[k + i].value, 0);
      some.windows[i] = next;
      subtract_term<sliding_parts<R>>(next, oldest[k + i].value.fields[0]);
    }
    const lanes values = on_cpu::finish_lanes(reduction, some);
    if (!ordinary || finite_lanes(values) != (1U << lane_count) - 1) {
      break;
    }
    store_lanes(results + k, values);
    sums = next;
  }
  return k;
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
