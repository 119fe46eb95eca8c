// Allocating and freeing device memory, from the pool or by plain cudaMalloc.
#pragma once

#include <reckon/gpu/runtime/capture.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/memory_pool.hpp>
#include <reckon/gpu/runtime/status.hpp>

#include <cuda_runtime_api.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// If the stream is being captured, or CUDA cannot tell whether it is, hands the memory to the pool
/// to be freed later (an orphan), and returns true.
inline bool becomes_orphan(const allocation<gpu>& memory, const gpu_place& where) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (succeeded(cudaStreamIsCapturing(where.native, &capture)) &&
      capture == cudaStreamCaptureStatusNone) {
    return false;
  }
  memory_pool::of(where.device).adopt_orphan(memory, where);
  return true;
}

/// Returns memory to the pool in stream order, without waiting.
inline void release_pooled(const allocation<gpu>& memory, const gpu_place& where) noexcept {
  try {
    if (exiting) {
      return;
    }
    // A device reset destroys the array's stream and its work, but not pooled memory. That memory
    // is then freed on the default stream of the new context.
    const gpu_place home = is_alive("", where) ? where : place_of_device("", where.device);
    const context_switch scope("", home.context);
    if (!becomes_orphan(memory, home)) {
      const outside_capture relaxed;
      succeeded(cudaFreeAsync(memory.address, home.native));
      memory_pool::of(home.device).note_use(-static_cast<std::int64_t>(memory.bytes));
    }
  } catch (...) { // NOLINT(bugprone-empty-catch): the device is unusable, and holds the memory
  }
}

/// Frees memory that was allocated during a capture. The free becomes part of the same graph.
inline void release_to_graph(const allocation<gpu>& memory, const gpu_place& where) noexcept {
  if_still_there(where, [&] { succeeded(cudaFreeAsync(memory.address, where.native)); });
}

/// Frees memory from cudaMalloc, after waiting for the stream.
inline void release_plain(const allocation<gpu>& memory, const gpu_place& where) noexcept {
  if_still_there(where, [&] {
    if (!becomes_orphan(memory, where)) {
      wait_if_possible(where); // cudaFree need not wait for the work that uses the memory
      const outside_capture relaxed;
      succeeded(cudaFree(memory.address));
    }
  });
}

/// Whether a call failed for lack of memory. Throws for any other failure.
inline bool lacks_memory(cudaError_t status, call_name call) {
  if (status != cudaErrorMemoryAllocation) {
    check(status, call, "allocating");
  }
  return !succeeded(status);
}

/// Call this after CUDA has refused `bytes`. Memory that was just dropped may still be waiting for
/// its stream, or be held in the pool's reserve, so this waits for the device and trims the pool.
/// Returns whether to try again. It does nothing and returns false if the stream is being captured,
/// or if the pool's live allocations leave no room anyway.
[[gnu::cold]] inline bool reclaim_memory(call_name call, std::size_t bytes,
                                         const gpu_place& where) {
  std::size_t free = 0;
  std::size_t total = 0;
  memory_pool& pool = memory_pool::of(where.device);
  if (is_capturing(call, where) || !succeeded(cudaMemGetInfo(&free, &total)) ||
      bytes > total - pool.bytes_surely_live()) {
    return false;
  }
  try {
    pool.trim(call);
  } catch (const cuda_error& error) {
    // CUDA refuses to wait for the device while any other stream is being captured.
    if (error.code() != cudaErrorStreamCaptureUnsupported) {
      throw;
    }
    return false;
  }
  return true;
}

[[noreturn]] inline void fail_for_memory(call_name call, std::size_t bytes, int device) {
  std::size_t free = 0;
  std::size_t total = 0;
  succeeded(cudaMemGetInfo(&free, &total));
  fail<out_of_memory>(call, bytes, " bytes asked for, but device ", device, " has ", free, " of ",
                      total, " free; drop other arrays, or work in pieces");
}

/// Where this thread's pooled memory comes from when CUDA has none left, if not null. A package
/// sets it for one call, to reach memory that an array library has cached. It returns null if it
/// has none either. Its owner keeps what it lends until the stream has finished with it.
inline thread_local void* (*lender)(std::size_t bytes) = nullptr;

/// Allocates device memory. A pooled request falls back to cudaMalloc if there is no pool or the
/// pool cannot give that much. If memory is short, this reclaims what it can and tries once more.
/// The caller must have made the device current with enter().
///
/// During a capture, pooled memory belongs to the graph, and there is no fallback. Unpooled memory
/// does not belong to the graph, so the caller must keep it for as long as the graph lives.
[[gnu::noinline]] inline allocation<gpu> allocate(call_name call, std::size_t bytes,
                                                  memory_kind kind, const gpu_place& where) {
  const bool for_graph = kind == memory_kind::pooled && is_capturing(call, where);
  const outside_capture relaxed;
  memory_pool& pool = memory_pool::of(where.device);
  pool.release_orphans(where);
  auto* const handle = kind == memory_kind::pooled ? pool.handle(call) : nullptr;
  if (for_graph && handle == nullptr) {
    refuse_capture(call, where, "this device has no memory pool, so make arrays beforehand");
  }
  for (bool first_try = true;; first_try = false) {
    void* address = nullptr;
    if (handle != nullptr && pool.could_hold(bytes) &&
        !lacks_memory(cudaMallocFromPoolAsync(&address, bytes, handle, where.native), call)) {
      if (for_graph) {
        return {address, bytes, release_to_graph};
      }
      pool.note_use(static_cast<std::int64_t>(bytes));
      return {address, bytes, release_pooled};
    }
    if (!for_graph && !lacks_memory(cudaMalloc(&address, bytes), call)) {
      return {address, bytes, release_plain};
    }
    if (!first_try || !reclaim_memory(call, bytes, where)) {
      const bool may_borrow = kind == memory_kind::pooled && !for_graph && lender != nullptr;
      if (void* const lent = may_borrow ? lender(bytes) : nullptr) {
        return {lent, bytes, [](const allocation<gpu>&, const gpu_place&) noexcept {}};
      }
      fail_for_memory(call, bytes, where.device);
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
