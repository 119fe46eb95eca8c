// The sweep's running sums and windows.
#include "sweep/sweep.cuh"

#include <cub/device/device_scan.cuh>

#include <cstddef>
#include <string>

namespace bench::sweep {
namespace {

constexpr std::size_t window = 32;

template <class T>
__global__ void plain_windows(const T* x, std::size_t results, T* out) {
  if (const std::size_t i = thread_number(); i < results) {
    T sum = 0;
    for (std::size_t j = 0; j < window; ++j) {
      sum += x[i + j];
    }
    out[i] = sum / window;
  }
}

/// Gives each column a thread, as PyTorch does.
template <class T>
__global__ void plain_column_scans(const T* x, std::size_t rows, std::size_t width, T* out) {
  T sum = 0;
  for (std::size_t i = thread_number(); thread_number() < width && i < rows * width; i += width) {
    out[i] = sum += x[i];
  }
}

template <class T>
void add_column_scans(std::size_t rows, std::size_t width) {
  sweep_row<T>{"column_scans_of_" + std::to_string(rows), rows * width, rows * width}
      .with("reckon",
            [=](arrays<T>& a) {
              reckon::cumulative_sum(reckon::columns(reckon::row_major(a.x, rows, width)), a.out);
            })
      .with("plain", [=](arrays<T>& a) {
        plain_column_scans<<<blocks_for(width), threads>>>(a.x.data(), rows, width, a.out.data());
      });
}

template <class T>
void add_scan_and_windows(std::size_t n) {
  sweep_row<T>{"scan", n, n}
      .with("reckon", [](arrays<T>& a) { reckon::cumulative_sum(a.x, a.out); })
      .with("cub", [n](arrays<T>& a) {
        std::size_t bytes = a.cub_scratch.size();
        check(cub::DeviceScan::InclusiveSum(a.cub_scratch.data(), bytes, a.x.data(), a.out.data(),
                                            static_cast<int>(n)));
      });
  const std::size_t results = n - window + 1;
  sweep_row<T>{"moving_mean", n, results}
      .with("reckon",
            [](arrays<T>& a) { reckon::mean(reckon::windows(a.x, window), reckon::into(a.out)); })
      .with("plain", [=](arrays<T>& a) {
        plain_windows<<<blocks_for(results), threads>>>(a.x.data(), results, a.out.data());
      });
}

template <class T>
void add_rows_of() {
  for (const std::size_t n : sizes) {
    add_scan_and_windows<T>(n);
    add_column_scans<T>(3, n / 3);
    add_column_scans<T>(37, n / 37);
  }
}

} // namespace

void add_series() {
  add_rows_of<float>();
  add_rows_of<double>();
}

} // namespace bench::sweep
