// Copying the entries of a series to shared memory.
#pragma once

#include <reckon/series/series.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Starts a copy from global to shared memory. From sm_80 on it needs no register, so a thread can
/// have any number in flight.
template <class T>
__device__ void start_copy(T* to, const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(T) == 16) { // only this size can bypass the L1 cache
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
    return;
  } else if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(T))
                 : "memory");
    return;
  }
#endif
  *to = *from;
}

/// Waits for this thread's copies. Other threads see them after the next barrier.
__device__ inline void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Starts to copy `Count` entries of a track, from `first` on and `step` apart, to each slot_of(j).
/// Positions outside `readable` are not read, and their slots may get any numbers.
template <unsigned Count, class Series, class SlotOf>
__device__ void stage_entries(const Series& input, std::size_t track, std::size_t first,
                              std::size_t step, position_range readable, const SlotOf& slot_of) {
  if constexpr (plain_series<Series>) {
    if (input.uneven_length == 0) {
      const auto& leaf = member<0>(input.leaves);
      const auto* const data = leaf.source.data;
      std::size_t from = track * leaf.line_step + first * leaf.element_step;
      const std::size_t next = step * leaf.element_step;
      if (readable.holds(first) && readable.holds(first + (Count - 1) * step)) {
        const auto* address = data + from;
#pragma unroll
        for (unsigned j = 0; j < Count; ++j, address += j < Count ? next : 0) {
          start_copy(&slot_of(j)->value.fields[0], address);
        }
        return;
      }
#pragma unroll 4
      for (unsigned j = 0; j < Count; ++j, from += next, first += step) {
        if (readable.holds(first)) {
          start_copy(&slot_of(j)->value.fields[0], data + from);
        } else {
          *slot_of(j) = {};
        }
      }
      return;
    }
  }
  if (plain_series<Series> || input.uneven_length != 0 || readable.begin == readable.end) {
#pragma unroll 1
    for (unsigned j = 0; j < Count; ++j) {
      if (readable.holds(first + j * step)) {
        *slot_of(j) = input.at(track, first + j * step);
      }
    }
    return;
  }
  // A position that is not readable is replaced by the last, so that no load waits for a test.
  // A scan in place has not yet overwritten that one.
  constexpr unsigned at_once = Count % 8 == 0 ? 8 : Count % 6 == 0 ? 6 : Count % 10 == 0 ? 10 : 2;
  static_assert(Count % at_once == 0);
#pragma unroll 1
  for (unsigned done = 0; done < Count; done += at_once) {
    typename Series::entry loaded[at_once];
#pragma unroll
    for (unsigned j = 0; j < at_once; ++j) {
      const std::size_t position = first + (done + j) * step;
      loaded[j] = input.in_line(track, readable.holds(position) ? position : readable.end - 1);
    }
#pragma unroll
    for (unsigned j = 0; j < at_once; ++j) {
      *slot_of(done + j) = loaded[j];
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
