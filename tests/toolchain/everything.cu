// A little of each part of the interface, so that nvcc compiles every feature's kernels even where
// there is no GPU. It is never run.
#include <reckon/by_key.hpp>
#include <reckon/cub.hpp>
#include <reckon/dlpack.hpp>
#include <reckon/math.hpp>
#include <reckon/matmul.hpp>
#include <reckon/mpi.hpp>
#include <reckon/random.hpp>
#include <reckon/reckon.hpp>
#include <reckon/thrust.hpp>

#include <thrust/scan.h>

#include <complex>
#include <cstddef>
#include <utility>
#include <vector>

// A compiler must find a gather among any of a call's inputs, or a bad index would not be reported.
struct gathering_source {
  using value_type = reckon::detail::gathered<float>;
};
static_assert(reckon::detail::any_gathered<
              reckon::detail::tuple<reckon::detail::array_source<float>, gathering_source>>);

__device__ float factors[2];
__device__ float* bound;

__global__ void halve_all(reckon::device_span<double> x) {
  for (const std::size_t i : reckon::grid_stride(x.size())) {
    x[i] /= 2;
  }
}

double use_everything(DLManagedTensorVersioned* tensor, const std::vector<double>& host,
                      thrust::device_vector<int>& offsets) {
  reckon::device_vector x(host);
  const auto y = reckon::from_dlpack<const double>(tensor, x.stream());
  reckon::device_vector<std::complex<float>> z(3);
  reckon::device_vector<std::size_t> places(2);
  reckon::axpy(2, y, x);
  reckon::scale(z, 2);
  reckon::launch(halve_all, x.size(), x);
  reckon::fill(reckon::symbol_span(factors), 1);
  const auto binding = reckon::bind_symbol(bound, reckon::device_vector<float>(1));
  thrust::inclusive_scan(reckon::thrust_policy(x), reckon::thrust_begin(x), reckon::thrust_end(x),
                         reckon::thrust_begin(x));

  // Inputs of two types fail to compile if nvcc confuses them: see take_element in tiles.hpp.
  const auto halve = []
      __device__(double v, std::size_t i) { return v / static_cast<double>(i + 2); };
  const auto halved = reckon::map(halve, x, reckon::indices(x.size()));
  reckon::argmax(reckon::segments(halved, reckon::as_span(offsets)), reckon::into(places));
  const auto table = reckon::omit_nan(reckon::columns(reckon::row_major(x, 2, 3)));
  reckon::scatter_add(halved, reckon::as_span(offsets), x);
  const reckon::key_index index(reckon::as_span(offsets), 1);
  reckon::argmin(reckon::by_key(reckon::row_major(x, 3, 2), index), reckon::into(places));
  reckon::cumulative_sum(reckon::segments(halved, reckon::as_span(offsets)), x);
  reckon::cumulative_sum(places, places);
  reckon::scatter_add(places, reckon::indices(2), places);
  reckon::cumulative_sum(table, x, reckon::exclusive);
  reckon::stddev(reckon::windows(table, 2), reckon::into(x));
  reckon::argmax(reckon::windows_around(x, 1, 1), reckon::into(places));
  const auto cube = reckon::tensor_from_dlpack<const double>(tensor, x.stream());
  reckon::mean(reckon::axes(cube, {0, -1}), reckon::into(x));
  reckon::min(cube, reckon::into(x));
  reckon::cumulative_sum(reckon::axes(cube, 1), x);
  reckon::transform(cube, reckon::broadcast(reckon::indices(3), cube.shape()), x, halve);
  reckon::norm(reckon::concat(x, y), reckon::into(x));
  reckon::max(reckon::concat(x, halved), reckon::into(x));
  reckon::sum(reckon::segments(reckon::gather(x, places), places), reckon::into(x));
  reckon::copy(reckon::mpi::mean(table, MPI_COMM_WORLD), x);
  auto smooth = reckon::mean(reckon::windows(host, 1));
  reckon::mpi::cumulative_sum(host, smooth, MPI_COMM_WORLD);
  reckon::device_vector<reckon::bfloat16> halves(6);
  reckon::convert(x, halves);
  reckon::cumulative_sum(halves, halves);
  reckon::scatter_add(halves, places, halves);
  reckon::norm(halves, reckon::into(halves));
  reckon::dot(z, z, reckon::into(z));
  reckon::variance(places, reckon::into(x));
  reckon::count(table, reckon::into(places));
  reckon::correlation(x, y, reckon::into(x));
  reckon::covariance(x, y, reckon::into(x));
  reckon::weighted_mean(x, y, reckon::into(x));
  reckon::matmul(cube, y, x);
  reckon::matmul_add(reckon::row_major(z, 1, 3), z, z, z);
  reckon::transform(x, x, [] __device__(double v) {
    namespace math = reckon::math;
    return math::pow(math::atan2(math::erf(v), math::erfc(v)),
                     math::rsqrt(math::tanh(math::expm1(v))));
  });
  reckon::transform(halves, halves, reckon::math::exp);
  reckon::log_softmax(reckon::rows(reckon::row_major(x, 2, 3)), x);
  reckon::random_numbers(1).fill_normal(x);
  reckon::accumulator_vector<double> bins(6);
  reckon::for_each_index(
      6, [] __device__(std::size_t i, reckon::accumulator_span<double> own) { own.add(i, 0.5); },
      bins);
  reckon::mpi::all_reduce(bins, MPI_COMM_WORLD);
  bins.values(reckon::into(x));
  reckon::summary_accumulator<double> total;
  total.add(host);
  // nvcc also parses the CPU's vector code, and accepts less of it than the host compiler does.
  const auto on_host = reckon::rows(reckon::row_major(host, 2, 3));
  total.add(reckon::dot(on_host, on_host)[reckon::argmin(host)]);
  reckon::matmul(host, host, smooth);
  const auto in_lanes = [&](const auto&... functions) {
    (reckon::transform(host, smooth, functions), ...);
  };
  in_lanes(reckon::math::log, reckon::math::sin, reckon::math::erf, reckon::math::erfc);
  const double result = reckon::summarize(table)[0].stddev + reckon::mean(z).real() +
                        total.value().mean + reckon::mpi::dot(x, y, MPI_COMM_WORLD) +
                        reckon::reduce(x, 1.0, [] __device__(double a, double b) { return a * b; });
  DLManagedTensorVersioned* const given = reckon::to_dlpack(std::move(x));
  given->deleter(given);
  return result;
}
