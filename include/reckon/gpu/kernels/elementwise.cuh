// The GPU's element-wise kernels.
#pragma once

#include <reckon/base/functor.hpp>
#include <reckon/gpu/kernels/packs.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

__device__ inline std::size_t index_in_grid() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::size_t threads_in_grid() { return std::size_t{gridDim.x} * blockDim.x; }

/// This must be a concept: see "packs of parameters" in docs/internals/architecture.md.
template <class Function, class Out, class... Packs>
concept takes_packs = requires(Out* out, const Packs&... in) { Function::on_packs(out, in...); };

template <std::size_t Width, class Out, class Function, class... In>
__device__ void transform_pack(Out* out, Function& function, const pack<In, Width>&... in) {
  if constexpr (takes_packs<Function, Out, pack<In, Width>...>) {
    Function::on_packs(out, in...);
  } else {
    pack<Out, Width> result;
#pragma unroll
    for (std::size_t k = 0; k < Width; ++k) {
      result.values[k] = function(in.values[k]...);
    }
    store(out, result);
  }
}

/// A function may ask for this many threads at once, which limits its registers. Zero asks nothing.
template <class Function>
inline constexpr unsigned threads_wanted = 0;
template <class Function>
  requires requires { Function::threads_on_multiprocessor; }
inline constexpr unsigned threads_wanted<Function> = Function::threads_on_multiprocessor;

/// Each thread transforms whole packs in a grid-stride loop, whose last few items are single
/// elements. `shape` aligns the packs with the output. The output may also be an
/// input, since a thread reads its elements before it writes them.
template <unsigned Threads, std::size_t Width, class Out, class Function, class... Sources>
__global__ void __launch_bounds__(Threads, threads_wanted<Function> / Threads)
    transform_kernel(Out* out, pack_layout<Width> shape, Function function, Sources... sources) {
  // Checked here because only device code may ask what a __device__ lambda returns.
  if constexpr (functor_check<Out, Function, typename Sources::value_type...>::passed) {
    for (std::size_t item = index_in_grid(); item < shape.packs + shape.singles;
         item += threads_in_grid()) {
      if (item < shape.packs) {
        const std::size_t i = shape.index_of_pack(item);
        transform_pack<Width>(out + i, function, load<Width>(sources, i)...);
      } else {
        const std::size_t i = shape.index_of_single(item - shape.packs);
        transform_pack<1>(out + i, function, load<1>(sources, i)...);
      }
      if constexpr (threads_wanted<Function> != 0) {
        break; // a grid covers 8 TiB of such packs, and the loop's registers would spill
      }
    }
  }
}

template <class Function, class... Spans>
__global__ void __launch_bounds__(threads_wanted<Function>)
    for_each_index_kernel(std::size_t count, Function function, Spans... spans) {
  if constexpr (index_functor_check<Function, Spans...>::passed) {
    for (std::size_t i = index_in_grid(); i < count; i += threads_in_grid()) {
      function(std::size_t{i}, spans...);
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
