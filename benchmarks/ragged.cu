// Benchmarks of segments and batches.
#include "checked_rows.cuh"
#include "cub_peer.cuh"
#include "offsets.hpp"

#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/std/functional>
#include <thrust/execution_policy.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace bench {

namespace {

double mostly_empty(std::size_t segment, double /*u*/) { return segment % 100 == 0 ? 1000 : 0; }

/// Pareto's distribution with shape 1.5. Most lengths are 1 or 2, and a few are very long.
double pareto(std::size_t /*segment*/, double u) { return std::pow(1 - u, -1 / 1.5); }

/// Returns the offsets, for other reductions of the same segments.
template <class T>
std::shared_ptr<lazy_offsets> add_segments(const std::string& row, const length_rule& length) {
  auto offsets = std::make_shared<lazy_offsets>(large<T>, length);
  add_checked<T>(
      row, shape::normal,
      [offsets](auto x, auto... out) {
        return reckon::sum(reckon::segments(x, offsets->beside(x)), out...);
      },
      sizeof(int));
  add_on_data<T>(
      row, shape::normal, large<T>, "cub_segmented", [=](benchmark::State& state, const auto& x) {
        const reckon::device_vector<int>& bounds = offsets->beside(x);
        reckon::device_vector<T> out(bounds.size() - 1);
        time_with_scratch(state, x.size() * sizeof(T), [&](void* scratch, std::size_t& bytes) {
          return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.data(), out.data(),
                                                 static_cast<int>(out.size()), bounds.data(),
                                                 bounds.data() + 1);
        });
      });
  return offsets;
}

/// Times ten sums of squares, from the call until the values are on the host.
template <class T>
void add_batch() {
  constexpr std::size_t arrays = 10;
  constexpr std::size_t count = 10'000;
  const auto make_arrays = [] {
    std::vector<reckon::device_vector<T>> made;
    made.reserve(arrays);
    for (std::size_t i = 0; i < arrays; ++i) {
      made.push_back(make_data<T>(shape::normal, count, i));
    }
    return made;
  };
  add<T>("batch_of_ten", count, "reckon", [=](benchmark::State& state) {
    const auto all = make_arrays();
    std::vector<T> got;
    time(state, arrays * count * sizeof(T),
         [&] { got = reckon::sum_of_squares(reckon::batch(all)); });
    for (std::size_t i = 0; i < arrays; ++i) {
      require(state, got[i] == reckon::sum_of_squares(all[i].to_host()));
    }
  });
  add<T>("batch_of_ten", count, "thrust", [=](benchmark::State& state) {
    const auto all = make_arrays();
    time(state, arrays * count * sizeof(T), [&] {
      for (const auto& x : all) {
        benchmark::DoNotOptimize(thrust::transform_reduce(
            thrust::device, x.data(), x.data() + count, square{}, T{0}, cuda::std::plus<T>{}));
      }
    });
  });
}

/// Times the sums of 10,000 arrays of `length` elements, from making the batch until the values are
/// on the host. If `kept` is set, the batch is made beforehand and the values stay on the device.
/// The peer sums as many elements as one array.
template <class T>
void add_large_batch(std::size_t length, bool kept) {
  constexpr std::size_t arrays = 10'000;
  const std::size_t count = arrays * length;
  const std::string row = kept ? "batch_of_10000_kept" : "batch_of_10000";
  add_on_data<T>(row, shape::normal, count, "reckon", [=](benchmark::State& state, const auto& x) {
    std::vector<reckon::device_span<const T>> all;
    all.reserve(arrays);
    for (std::size_t i = 0; i < arrays; ++i) {
      all.push_back(x.subspan(i * length, length));
    }
    std::vector<T> got;
    if (kept) {
      const auto batch = reckon::batch(all);
      reckon::device_vector<T> out(arrays);
      time_on_device(state, count * sizeof(T), [&] { reckon::sum(batch, reckon::into(out)); });
      got = out.to_host();
    } else {
      time(state, count * sizeof(T), [&] { got = reckon::sum(reckon::batch(all)); });
    }
    const std::vector<T> host = x.to_host();
    require(state, got == reckon::sum(reckon::rows(reckon::row_major(host, arrays, length))));
  });
  add_on_data<T>(row, shape::normal, count, "cub", time_cub_sum<T>);
}

template <class T>
void add_rows() {
  add_segments<T>("segments_to_1000000", log_uniform(1e6));
  add_segments<T>("segments_to_1000", log_uniform(1e3));
  add_segments<T>("segments_pareto", pareto);
  add_segments<T>("segments_uniform_to_40", [](std::size_t, double u) { return 41 * u; });
  const auto offsets = add_segments<T>("segments_mostly_empty", mostly_empty);
  add_checked<T>(
      "segment_variances_mostly_empty", shape::normal,
      [offsets](auto x, auto... out) {
        return reckon::variance(reckon::segments(x, offsets->beside(x)), out...);
      },
      sizeof(int));
  add_batch<T>();
  for (const bool kept : {false, true}) {
    add_large_batch<T>(100, kept);
    add_large_batch<T>(large<T> / 4 / 10'000, kept);
  }
}

} // namespace

void add_ragged() {
  add_rows<float>();
  add_rows<double>();
}

} // namespace bench
