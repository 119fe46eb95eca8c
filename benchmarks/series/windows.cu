// Benchmarks of moving statistics of 1 GiB, beside a copy. Bytes count reads and writes.
#include "gpu_rows.cuh"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace bench {

namespace {

/// Registers reduce(windows, into(out)) at each width. The last outputs are checked against the
/// CPU's.
template <class T, class Reduce>
void add_moving(const std::string& name, shape kind, Reduce reduce) {
  static constexpr std::size_t count = large<T> / 2;
  static constexpr std::size_t checked = 500'000;
  for (const std::size_t width : {5U, 100U, 100'000U}) {
    const std::string row = "moving_" + name + "_" + std::to_string(width);
    add_on_data<T>(row, kind, count, "reckon", [=](benchmark::State& state, const auto& x) {
      reckon::device_vector<T> out(count - width + 1, reckon::uninitialized);
      time_on_device(state, 2 * count * sizeof(T),
                     [&] { reduce(reckon::windows(x, width), reckon::into(out)); });
      const std::vector<T> tail = x.subspan(out.size() - checked).to_host();
      const std::vector<T> right = reduce(reckon::windows(tail, width));
      const std::vector<T> got = out.subspan(out.size() - checked).to_host();
      require(state,
              std::ranges::equal(std::as_bytes(std::span(got)), std::as_bytes(std::span(right))));
    });
    add_on_data<T>(row, kind, count, "copy", [](benchmark::State& state, const auto& x) {
      reckon::device_vector<T> out(count, reckon::uninitialized);
      time_on_device(state, 2 * count * sizeof(T), [&] { reckon::copy(x, out); });
    });
  }
}

template <class T>
void add_windows_of() {
  const auto mean = [](const auto&... arguments) { return reckon::mean(arguments...); };
  add_moving<T>("sum", shape::normal,
                [](const auto&... arguments) { return reckon::sum(arguments...); });
  add_moving<T>("mean", shape::normal, mean);
  add_moving<T>("mean_nans", shape::some_nans, mean);
  const auto mean_of_numbers = [](const auto& input, const auto&... out) {
    return reckon::mean(reckon::omit_nan(input), out...);
  };
  add_moving<T>("mean_omit_nan", shape::some_nans, mean_of_numbers);
  add_moving<T>("mean_omit_none", shape::normal, mean_of_numbers);
  add_moving<T>("mean_swamped", shape::swamped, mean);
  add_moving<T>("min", shape::normal,
                [](const auto&... arguments) { return reckon::min(arguments...); });
  add_moving<T>("max", shape::normal,
                [](const auto&... arguments) { return reckon::max(arguments...); });
  for (const auto& [data, kind] : {std::pair<std::string, shape>{"", shape::normal},
                                   {"_distant", shape::distant},
                                   {"_flat", shape::flat}}) {
    add_moving<T>("variance" + data, kind,
                  [](const auto&... arguments) { return reckon::variance(arguments...); });
    add_moving<T>("stddev" + data, kind,
                  [](const auto&... arguments) { return reckon::stddev(arguments...); });
  }
}

} // namespace

void add_windows() {
  add_windows_of<float>();
  add_windows_of<double>();
}

} // namespace bench
