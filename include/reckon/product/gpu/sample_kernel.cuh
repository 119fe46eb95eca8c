// The GPU's kernel for sample.hpp.
#pragma once

#include <reckon/product/gpu/outputs.cuh>
#include <reckon/product/sample.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

inline constexpr unsigned sample_threads = 1024;

/// Each block writes each route's chance of missing one output of the sample.
template <class Product>
__global__ void __launch_bounds__(sample_threads)
    sample_kernel(const RECKON_DETAIL_GRID_CONSTANT Product product,
                  const RECKON_DETAIL_GRID_CONSTANT for_each_route<byte_moduli> constants,
                  float* chances) {
  __shared__ sample_sums sums;
  __shared__ sample_depths depths;
  if (threadIdx.x / 2 <= sample_depths::most) {
    depths.counts[threadIdx.x % 2][threadIdx.x / 2] = 0;
  }
  const output_index at = sampled_output(product.shape, blockIdx.x);
  const auto for_each_pair = [&](const auto& visit) {
    on_gpu::for_each_term<1, 1, 32 / sizeof(typename Product::term)>(
        product, {at, 0, 0}, {threadIdx.x, product.shape.inner, sample_threads},
        [&visit](const auto& a, const auto& b) { visit(as_double(a[0]), as_double(b[0])); });
  };

  tuple<sample_sums> own{};
  std::size_t position = threadIdx.x;
  for_each_pair([&own, &position](double a, double b) {
    member<0>(own).add(a, b, position);
    position += sample_threads;
  });
  merge_block<sample_threads>(own);
  if (threadIdx.x == 0) {
    sums = member<0>(own);
  }
  __syncthreads();
  for_each_pair([](double a, double b) {
    atomicAdd(&depths.count_for(sums, 0, a), 1U);
    atomicAdd(&depths.count_for(sums, 1, b), 1U);
  });
  __syncthreads();
  if (const unsigned way = threadIdx.x; way < constants.size) {
    sample_sums seen = sums;
    for (line_facts& line : seen.lines) { // the route by norms adds squares as floats, rounded up
      const double least = line.top != 0 ? static_cast<double>(product.shape.inner) * 0x1p-149 : 0;
      line.squares = way == 0 ? widen(narrow<float>(line.squares)) + least : line.squares;
    }
    chances[blockIdx.x * constants.size + way] =
        static_cast<float>(chance_of_miss<typename Product::result>(
            seen, depths, as_double(product.addend_at(at)), product.shape.inner, way == 0,
            constants.fields[way]));
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
