// The sweep's reductions with one result.
#include "sweep/sweep.cuh"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <string>

namespace bench::sweep {
namespace {

template <class T>
struct product_at {
  const T* x;
  const T* y;

  __host__ __device__ T operator()(std::size_t i) const { return x[i] * y[i]; }
};

template <class T, class Terms>
void cub_sum(arrays<T>& a, Terms terms) {
  std::size_t bytes = a.cub_scratch.size();
  check(cub::DeviceReduce::Sum(a.cub_scratch.data(), bytes, terms, a.out.data(),
                               static_cast<int>(a.x.size())));
}

template <class T>
void add_sum(const sweep_row<T>& row) {
  row.with("reckon", [](arrays<T>& a) { reckon::sum(a.x, reckon::into(a.out)); })
      .with("cub", [](arrays<T>& a) { cub_sum(a, a.x.data()); });
}

template <class T>
void add_dot(std::size_t n) {
  sweep_row<T>{"dot", n, 1}
      .with("reckon", [](arrays<T>& a) { reckon::dot(a.x, a.y, reckon::into(a.out)); })
      .with("cub", [](arrays<T>& a) {
        cub_sum(a, thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0),
                                                   product_at<T>{a.x.data(), a.y.data()}));
      });
}

template <class T>
void add_rows_of() {
  for (const std::size_t n : sizes) {
    add_sum<T>({"sum", n, 1});
    add_dot<T>(n);
  }
  add_sum<T>({"sum_spread", large<T>, 1, {1, false}, shape::spread});
}

} // namespace

void add_whole() {
  add_rows_of<float>();
  add_rows_of<double>();
}

} // namespace bench::sweep
