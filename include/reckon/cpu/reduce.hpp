// The CPU's reduction engine: an enclosure in vector lanes, then integers if that cannot decide.
#pragma once

#include <reckon/cpu/environment.hpp>
#include <reckon/cpu/lane_total.hpp>
#include <reckon/cpu/lanes.hpp>
#include <reckon/detail/source.hpp>
#include <reckon/detail/thread_pool.hpp>
#include <reckon/exact/limb_column.hpp>
#include <reckon/exact/long_accumulator.hpp>
#include <reckon/reduction/reduction.hpp>

#include <algorithm>
#include <cstddef>
#include <mutex>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// What a thread takes at a time.
inline constexpr std::size_t piece_bytes = std::size_t{256} << 10;

/// Below this many elements the integers are as quick, and the lanes could not decide the exact
/// ties that short sums often are.
inline constexpr std::size_t least_for_estimate = 128;

template <reduction R>
using source_for = array_source<typename R::element>;

/// Needs the default floating-point environment.
template <reduction R>
[[gnu::flatten]] RECKON_DETAIL_VECTOR_CODE R::estimate
estimate_piece(source_for<R> source, std::size_t begin, std::size_t end) {
  // Two totals hide the latency of an addition. A run is short because its error bound grows.
  constexpr std::size_t step = 2 * lane_count;
  constexpr std::size_t run_length = 2048 * step;
  constexpr std::size_t ahead = 2048 / sizeof(source[0]);

  auto total = R::estimate::empty();
  std::size_t i = begin;
  while (end - i >= step) {
    const std::size_t run_end = i + std::min(run_length, (end - i) / step * step);
    lane_total<typename R::estimate> even;
    lane_total<typename R::estimate> odd;
    for (; i < run_end; i += step) {
      __builtin_prefetch(source.data + std::min(i + ahead, end));
      R::add(even, load_lanes(source.data + i));
      R::add(odd, load_lanes(source.data + i + lane_count));
    }
    total.merge(even.estimate());
    total.merge(odd.estimate());
  }
  for (; i < end; ++i) {
    R::add(total, source[i]);
  }
  return total;
}

template <reduction R>
verdict<typename R::result> first_pass(source_for<R> source, std::size_t count) {
  auto total = R::estimate::empty();
  verdict<typename R::result> answer{};
  std::size_t done = 0;
  std::mutex mutex;
  parallel_for(count, piece_bytes / sizeof(source[0]), [&](std::size_t begin, std::size_t end) {
    in_default_environment([&] {
      const auto piece = estimate_piece<R>(source, begin, end);
      const std::scoped_lock lock(mutex);
      total.merge(piece);
      done += end - begin;
      if (done == count) {
        answer = R::decide(total);
      }
    });
  });
  return answer;
}

/// The limbs come back freshly carried.
template <reduction R>
long_accumulator<typename R::format> add_exactly(source_for<R> source, std::size_t begin,
                                                 std::size_t end) {
  using format = R::format;
  long_accumulator<format> total{};
  limb_column<format> column(total.limbs);
  for (std::size_t i = begin; i < end;) {
    const std::size_t terms = std::min(end - i, std::size_t{format::adds_between_carries});
    column.reserve(static_cast<int>(terms));
    for (const std::size_t stop = i + terms; i < stop; ++i) {
      R::add(column, source[i]);
    }
  }
  column.carry();
  total.seen = column.seen();
  return total;
}

template <reduction R>
R::result second_pass(source_for<R> source, std::size_t count) {
  long_accumulator<typename R::format> total{};
  std::mutex mutex;
  parallel_for(count, piece_bytes / sizeof(source[0]), [&](std::size_t begin, std::size_t end) {
    const auto piece = add_exactly<R>(source, begin, end);
    const std::scoped_lock lock(mutex);
    total.merge(piece);
  });
  return R::finish(total);
}

template <reduction R>
R::result reduce(source_for<R> source, std::size_t count) {
  if (count >= least_for_estimate && has_vector_instructions()) {
    if (const auto answer = first_pass<R>(source, count); answer.decided) {
      return answer.value;
    }
  }
  return second_pass<R>(source, count);
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
