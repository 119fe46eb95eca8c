// The steps that whole inputs and lines share when their results stay in device memory.
#pragma once

#include <reckon/base/tuning/host.hpp>
#include <reckon/gpu/kernels/elementwise.cuh>
#include <reckon/gpu/kernels/launch.cuh>
#include <reckon/gpu/runtime/scratch.hpp>
#include <reckon/input/bad_indices.hpp>
#include <reckon/reduction/two_passes.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// A crew's leader returns this from a meeting after which the call may be over. If so, and if a
/// gather has noted a bad index, the leader discards the results and zeroes the status again.
template <class Input, class T>
__device__ bool check_unless(bool goes_on, [[maybe_unused]] call_status& status,
                             [[maybe_unused]] result_array<T> out,
                             [[maybe_unused]] std::size_t count,
                             [[maybe_unused]] unsigned threads = tuning::crew_threads) {
  if constexpr (has_gathers<Input>) {
    if (__syncthreads_or(static_cast<int>(goes_on)) == 0 && status.first_bad.get() != npos) {
      publish_results<T>{nullptr, out, count, threads, &status}(threadIdx.x);
      __syncthreads(); // every thread has read the status
      if (threadIdx.x == 0) {
        status = {};
      }
    }
  }
  return goes_on;
}

/// Enqueues a plan's work, whose kernels put `count` results in `results` when given `out`.
template <class Scratch, class Plan, class Out, class T>
void enqueue_to_device(const Plan& plan, scratch_cache& cache, const Out& out,
                       [[maybe_unused]] result_array<T> results,
                       [[maybe_unused]] std::size_t count) {
  queued_scratch scratch(plan.call, plan.where, cache);
  if constexpr (has_gathers<std::remove_cvref_t<decltype(*plan.input)>>) {
    call_status* const status = &reinterpret_cast<Scratch*>(scratch.memory())->gathers;
    auto input = *plan.input;
    detail::report_to(status, input);
    Plan reporting = plan;
    reporting.input = &input;
    detail::enqueue_passes(reporting, scratch.memory(), out);
    if (plan.blocks_in_crew == 0) {
      const std::size_t indices = smaller(count, tuning::indices_for_a_fill);
      launch_kernel(plan.call, plan.where, for_each_index_kernel<publish_results<T>>,
                    {blocks_covering(indices, tuning::loop_threads), tuning::loop_threads}, indices,
                    {nullptr, results, count, indices, status});
      check(cudaMemsetAsync(status, 0, sizeof *status, plan.where.native), plan.call,
            "zeroing scratch memory");
    }
  } else {
    detail::enqueue_passes(plan, scratch.memory(), out);
  }
  scratch.launched(plan.call);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
