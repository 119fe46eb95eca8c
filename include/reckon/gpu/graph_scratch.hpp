// Scratch for reductions that are captured in a CUDA graph.
#pragma once

#include <reckon/detail/message.hpp>
#include <reckon/gpu/buffer_cache.hpp>
#include <reckon/gpu/context.hpp>
#include <reckon/gpu/device_state.hpp>
#include <reckon/gpu/status.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Zeroed scratch that the graph being captured holds until it, and every executable made from it,
/// is destroyed. All the reductions on one of its streams share it, since they run in turn.
///
/// Allocation nodes would do too, but a graph that has one cannot be cloned or nested.
inline std::byte* scratch_of_graph(call_name call, const gpu_place& where, device_state& state) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long capture_id = 0;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(where.native, &status, &capture_id, &graph), call,
        "asking about the capture");
  if (status != cudaStreamCaptureStatusActive) {
    check(cudaErrorStreamCaptureInvalidated, call, "capturing");
  }

  const std::scoped_lock lock(state.graphs_mutex);
  std::erase_if(state.graphs, [](const graph_scratch& old) { return old.hold.expired(); });
  for (const graph_scratch& known : state.graphs) {
    if (known.capture_id == capture_id && known.stream == where.native) {
      return known.memory;
    }
  }

  lease taken = state.scratch.take(call, where);
  std::byte* const memory = taken->device;
  // Zeroing is part of the graph, so the buffer's state afterwards is unknown.
  check(cudaMemsetAsync(memory, 0, scratch_bytes, where.native), call, "zeroing scratch memory");
  taken->zeroed = false;

  // CUDA runs this deleter on a thread of its own, where no CUDA call is allowed.
  using hold = std::shared_ptr<void>;
  auto owner =
      std::make_unique<hold>(memory, [held = taken.hand_over()](void*) { held->taken = false; });
  const graph_scratch entry{capture_id, where.native, memory, *owner};
  cudaUserObject_t object = nullptr;
  check(cudaUserObjectCreate(
            &object, owner.get(), [](void* old) { delete static_cast<hold*>(old); }, 1,
            cudaUserObjectNoDestructorSync),
        call, "giving scratch memory to the graph");
  static_cast<void>(owner.release()); // NOLINT(bugprone-unused-return-value): the object has it
  const cudaError_t retained = cudaGraphRetainUserObject(graph, object);
  succeeded(cudaUserObjectRelease(object));
  check(retained, call, "giving scratch memory to the graph");
  state.graphs.push_back(entry);
  return memory;
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
