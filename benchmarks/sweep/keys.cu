// The sweep's sums by key.
#include "sweep/sweep.cuh"

#include <reckon/by_key.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace bench::sweep {
namespace {

template <class T>
__global__ void plain_scatter(const T* x, const int* keys, std::size_t count, T* out) {
  if (const std::size_t i = thread_number(); i < count) {
    atomicAdd(&out[keys[i]], x[i]);
  }
}

/// For at most `threads` bins.
template <class T>
__global__ void shared_scatter(const T* x, const int* keys, std::size_t count, T* out) {
  __shared__ T bins[threads];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t i = thread_number(); i < count; i += std::size_t{gridDim.x} * threads) {
    atomicAdd(&bins[keys[i]], x[i]);
  }
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

template <class T>
__global__ void plain_row_scatter(const T* x, const int* keys, unsigned count, unsigned width,
                                  T* out) {
  if (const auto i = static_cast<unsigned>(thread_number()); i < count) {
    atomicAdd(&out[static_cast<unsigned>(keys[i / width]) * width + i % width], x[i]);
  }
}

/// The gradient of an embedding table.
template <class T>
void add_row_scatter(const std::string& form, unsigned rows, unsigned width, key_maker keys) {
  const std::size_t count = std::size_t{rows} * width;
  sweep_row<T>{"scatter_add_rows_" + form, count, keys.bins * width, keys}
      .with("reckon",
            [=](arrays<T>& a) {
              reckon::scatter_add(reckon::row_major(a.x, rows, width), a.keys.first(rows), a.out,
                                  reckon::into(a.first_bad));
            })
      .with("atomic_add", [=](arrays<T>& a) {
        plain_row_scatter<<<blocks_for(count), threads>>>(a.x.data(), a.keys.data(), rows * width,
                                                          width, a.out.data());
      });
}

template <class T>
void add_keyed(const std::string& form, std::size_t n, key_maker keys) {
  const std::size_t bins = keys.bins;
  const auto add_peers = [=](const sweep_row<T>& row, bool clears) {
    const auto clear = [=](arrays<T>& a) {
      if (clears) {
        check(cudaMemsetAsync(a.out.data(), 0, bins * sizeof(T)));
      }
    };
    row.with("atomic_add", [=](arrays<T>& a) {
      clear(a);
      plain_scatter<<<blocks_for(n), threads>>>(a.x.data(), a.keys.data(), n, a.out.data());
    });
    if (bins == threads) {
      row.with("shared_atomic_add", [=](arrays<T>& a) {
        clear(a);
        shared_scatter<<<std::min(blocks_for(n / 4), 1024U), threads>>>(a.x.data(), a.keys.data(),
                                                                        n, a.out.data());
      });
    }
  };
  add_peers(sweep_row<T>{"by_key_" + form, n, bins, keys}.with(
                "reckon",
                [bins](arrays<T>& a) {
                  reckon::sum(reckon::by_key(a.x, a.keys, bins), reckon::into(a.out));
                }),
            true);
  add_peers(
      sweep_row<T>{"scatter_add_" + form, n, bins, keys}.with(
          "reckon",
          [](arrays<T>& a) { reckon::scatter_add(a.x, a.keys, a.out, reckon::into(a.first_bad)); }),
      false);
}

template <class T>
void add_rows_of() {
  for (const std::size_t n : sizes) {
    add_keyed<T>("256", n, {threads, false});
    add_keyed<T>("256_cancelling", n, {threads, false, true});
    add_keyed<T>("quarter", n, {n / 4, false});
    add_keyed<T>("skewed", n, {n / 4, true});
  }
  add_keyed<T>("sparse", 1'013, {9'999'991, false});
  add_row_scatter<T>("uniform", 8192, 768, {50'257, false});
  add_row_scatter<T>("skewed", 8192, 768, {50'257, true});
}

} // namespace

void add_keys() {
  add_rows_of<float>();
  add_rows_of<double>();
}

} // namespace bench::sweep
