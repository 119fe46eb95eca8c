// The sweep's reductions of rows, columns and segments.
#include "sweep/sweep.cuh"

#include <cstddef>
#include <string>

namespace bench::sweep {
namespace {

/// Gives each row a warp.
template <bool Multiplies, class T>
__global__ void plain_rows(const T* x, const T* vector, std::size_t rows, std::size_t width,
                           T* out) {
  const std::size_t row = thread_number() / 32;
  T sum = 0;
  for (std::size_t j = threadIdx.x % 32; row < rows && j < width; j += 32) {
    sum += x[row * width + j] * (Multiplies ? vector[j] : 1);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(~0U, sum, distance);
  }
  if (row < rows && threadIdx.x % 32 == 0) {
    out[row] = sum;
  }
}

/// Gives each eight columns a block.
template <bool Multiplies, class T>
__global__ void plain_columns(const T* x, const T* vector, std::size_t rows, std::size_t width,
                              T* out) {
  __shared__ T sums[threads];
  const std::size_t column = blockIdx.x * 8 + threadIdx.x % 8;
  T sum = 0;
  for (std::size_t i = threadIdx.x / 8; column < width && i < rows; i += threads / 8) {
    sum += x[i * width + column] * (Multiplies ? vector[i] : 1);
  }
  sums[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x < 8 && column < width) {
    for (unsigned other = threadIdx.x + 8; other < threads; other += 8) {
      sum += sums[other];
    }
    out[column] = sum;
  }
}

/// Sums segments, or if `columns` is not null, multiplies a CSR matrix by x.
template <class T>
__global__ void plain_segments(const T* x, const int* offsets, const int* columns, std::size_t rows,
                               T* out) {
  if (const std::size_t row = thread_number(); row < rows) {
    T sum = 0;
    for (int i = offsets[row]; i < offsets[row + 1]; ++i) {
      sum += columns != nullptr ? x[i] * x[columns[i]] : x[i];
    }
    out[row] = sum;
  }
}

template <class T>
void add_matrix(const std::string& form, std::size_t n, std::size_t width) {
  const std::size_t rows = n / width;
  const auto matrix = [=](arrays<T>& a) {
    return reckon::row_major(a.x.first(rows * width), rows, width);
  };
  sweep_row<T>{"rows_" + form, n, rows}
      .with("reckon",
            [=](arrays<T>& a) { reckon::sum(reckon::rows(matrix(a)), reckon::into(a.out)); })
      .with("plain", [=](arrays<T>& a) {
        plain_rows<false>
            <<<blocks_for(32 * rows), threads>>>(a.x.data(), a.y.data(), rows, width, a.out.data());
      });
  sweep_row<T>{"columns_" + form, n, width}
      .with("reckon",
            [=](arrays<T>& a) { reckon::sum(reckon::columns(matrix(a)), reckon::into(a.out)); })
      .with("plain", [=](arrays<T>& a) {
        plain_columns<false><<<blocks_for(32 * width), threads>>>(a.x.data(), a.y.data(), rows,
                                                                  width, a.out.data());
      });
}

template <class T>
void add_products(std::size_t n) {
  const auto side = static_cast<std::size_t>(std::sqrt(n));
  const auto times = [side](arrays<T>& a, int axis) {
    const auto matrix = reckon::row_major(a.x.first(side * side), {side, side});
    const std::size_t height = axis == 0 ? side : 1;
    const auto vector = reckon::row_major(a.y.first(side), {height, side / height});
    reckon::dot(reckon::axes(matrix, axis),
                reckon::axes(reckon::broadcast(vector, {side, side}), axis), reckon::into(a.out));
  };
  sweep_row<T>{"matrix_vector", n, side}
      .with("reckon", [=](arrays<T>& a) { times(a, 1); })
      .with("plain", [=](arrays<T>& a) {
        plain_rows<true>
            <<<blocks_for(32 * side), threads>>>(a.x.data(), a.y.data(), side, side, a.out.data());
      });
  sweep_row<T>{"vector_matrix", n, side}
      .with("reckon", [=](arrays<T>& a) { times(a, 0); })
      .with("plain", [=](arrays<T>& a) {
        plain_columns<true>
            <<<blocks_for(32 * side), threads>>>(a.x.data(), a.y.data(), side, side, a.out.data());
      });
}

template <class T>
void add_segments(std::size_t n) {
  const std::size_t rows = n / row_entries;
  const auto plain = [rows](arrays<T>& a, const int* columns) {
    plain_segments<<<blocks_for(rows), threads>>>(a.x.data(), a.offsets.data(), columns, rows,
                                                  a.out.data());
  };
  sweep_row<T>{"segments", n, rows}
      .with(
          "reckon",
          [](arrays<T>& a) { reckon::sum(reckon::segments(a.x, a.offsets), reckon::into(a.out)); })
      .with("plain", [=](arrays<T>& a) { plain(a, nullptr); });
  sweep_row<T>{"csr", n, rows, {rows, false}}
      .with("reckon",
            [](arrays<T>& a) {
              reckon::dot(reckon::segments(a.x, a.offsets),
                          reckon::segments(reckon::gather(a.x, a.keys), a.offsets),
                          reckon::into(a.out));
            })
      .with("plain", [=](arrays<T>& a) { plain(a, a.keys.data()); });
}

template <class T>
void add_rows_of() {
  for (const std::size_t n : sizes) {
    add_matrix<T>("square", n, static_cast<std::size_t>(std::sqrt(n)));
    add_matrix<T>("of_37", n, 37);
    add_segments<T>(n);
    add_products<T>(n);
  }
}

} // namespace

void add_lines() {
  add_rows_of<float>();
  add_rows_of<double>();
}

} // namespace bench::sweep
