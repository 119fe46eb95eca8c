// The GPU back end's streams, events, memory and copies. Plain C++: g++ compiles it.
#pragma once

#include <reckon/gpu/runtime/allocation.hpp>
#include <reckon/gpu/runtime/buffer_cache.hpp>
#include <reckon/gpu/runtime/capture.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/device_state.hpp>
#include <reckon/gpu/runtime/memory_pool.hpp>
#include <reckon/gpu/runtime/pinned.hpp>
#include <reckon/gpu/runtime/status.hpp>
#include <reckon/gpu/runtime/transfer.hpp>

#include <cuda_runtime_api.h>

#include <exception>
#include <stdexcept>

namespace reckon::detail {

RECKON_DETAIL_LOCAL inline bool gpu_is_available() noexcept {
  int devices = 0;
  return on_gpu::succeeded(cudaGetDeviceCount(&devices)) && devices > 0;
}

RECKON_DETAIL_LOCAL inline void trim_gpus() {
  constexpr call_name call = "gpu::trim";
  on_gpu::device_state::trim_all(call);
  for (const int device : on_gpu::memory_pool::devices_used()) {
    const auto scope = on_gpu::enter(call, on_gpu::place_of_device(call, device));
    on_gpu::memory_pool::of(device).trim(call);
  }
}

/// Frees everything that no array or graph still needs. Call this before a shared library is
/// unloaded, while no thread is inside one of its calls.
RECKON_DETAIL_LOCAL inline void shut_down_gpus() noexcept {
  try {
    trim_gpus();
    on_gpu::device_state::forget_unused();
    on_gpu::memory_pool::destroy_unused();
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the device is unusable
  }
}

/// cpu/runtime/runtime.hpp documents each member. A place that is passed in must be bound, unless
/// the member's description there says otherwise.
template <>
struct RECKON_DETAIL_LOCAL runtime<gpu> {
  using place = detail::place<gpu>;
  using native_stream = cudaStream_t;

  static bool is_bound(const place& where) noexcept { return where.context != nullptr; }

  static place bind(call_name call, const place& where) {
    return is_bound(where) ? where : on_gpu::current_place(call);
  }

  static int device_of(call_name call, const place& where) {
    if (is_bound(where)) {
      return where.device;
    }
    on_gpu::driver(call); // throws if there is no GPU
    return on_gpu::current_device(call);
  }

  static bool is_default_stream(cudaStream_t stream) { return on_gpu::is_default_stream(stream); }

  static place default_place_of(call_name call, int device) {
    return on_gpu::place_of_device(call, device);
  }

  static place place_of(call_name call, cudaStream_t stream) {
    return on_gpu::place_of_stream(call, stream);
  }

  static shared_handle create_stream(call_name call, place& where) {
    const auto scope = on_gpu::enter(call, where);

    on_gpu::check(cudaStreamCreateWithFlags(&where.native, cudaStreamNonBlocking), call,
                  "making a stream");
    shared_handle owner(where.native, [where](cudaStream_t made) {
      on_gpu::if_still_there(where, [&] { on_gpu::succeeded(cudaStreamDestroy(made)); });
    });
    where.owner = owner.shared();
    return owner;
  }

  static void synchronize(call_name call, const place& where) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::refuse_capture(call, where, "wait after launching the graph");
    on_gpu::wait_for(call, where);
  }

  static void refuse_capture(call_name call, const place& where, const char* remedy) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::refuse_capture(call, where, remedy);
  }

  static void wait_quietly(const place& where) noexcept {
    if (is_bound(where)) {
      on_gpu::wait_if_possible(where);
    }
  }

  static void wait_for_device(const place& where) noexcept {
    if (is_bound(where)) {
      on_gpu::if_still_there(where, [] { on_gpu::succeeded(cudaDeviceSynchronize()); });
    }
  }

  /// Whether the place's device has been reset. The CPU back end has no such member.
  static bool was_reset(call_name call, const place& where) {
    return is_bound(where) && !on_gpu::is_alive(call, where);
  }

  static void order(call_name call, const place& first, const place& then) {
    constexpr const char* remedy = "put every array of the call on the capturing stream";
    const auto first_scope = on_gpu::enter(call, first);
    on_gpu::refuse_capture(call, first, remedy);
    refuse_capture(call, then, remedy);
    on_gpu::lease link = on_gpu::device_state::of(call, first).links.take(call, first);
    on_gpu::check(cudaEventRecord(link->event, first.native), call, "recording an event");
    const on_gpu::context_switch then_scope(call, then.context);
    // The wait refers to the event's latest record, so the event can be reused at once.
    on_gpu::check(cudaStreamWaitEvent(then.native, link->event, 0), call, "ordering two streams");
    link.finished();
  }

  static shared_handle make_event(call_name call, const place& where) {
    const auto scope = on_gpu::enter(call, where);
    if (on_gpu::is_capturing(call, where)) {
      return {};
    }
    cudaEvent_t made = nullptr;
    on_gpu::check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), call, "making an event");
    return {made, [where](cudaEvent_t old) {
              on_gpu::if_still_there(where, [&] { on_gpu::succeeded(cudaEventDestroy(old)); });
            }};
  }

  static void record_event(call_name call, void* event, const place& where) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::check(cudaEventRecord(static_cast<cudaEvent_t>(event), where.native), call,
                  "recording an event");
  }

  static bool event_is_ready(call_name call, void* event, const place& where, bool wait) {
    if (on_gpu::exiting || !on_gpu::is_alive(call, where)) {
      return true;
    }
    const on_gpu::context_switch scope(call, where.context);
    const on_gpu::outside_capture relaxed;
    auto* const native = static_cast<cudaEvent_t>(event);
    const cudaError_t status = wait ? cudaEventSynchronize(native) : cudaEventQuery(native);
    if (status != cudaErrorNotReady) {
      on_gpu::check(status, call, "waiting for a copy");
    }
    return status == cudaSuccess;
  }

  static void order_after_event(call_name call, void* event, const place& first,
                                const place& then) {
    const auto scope = on_gpu::enter(call, then);
    // Within a capture, one stream's work is already in order. Outside one, equal handles prove
    // nothing, because the first stream may have been destroyed and its handle reused.
    if (first == then && on_gpu::is_capturing(call, then)) {
      return;
    }
    on_gpu::refuse_capture(call, then, "wait for the earlier copies of this pinned memory first");
    on_gpu::check(cudaStreamWaitEvent(then.native, static_cast<cudaEvent_t>(event), 0), call,
                  "ordering two copies");
  }

  static allocation<gpu> allocate(call_name call, std::size_t bytes, memory_kind kind,
                                  const place& where) {
    const auto scope = on_gpu::enter(call, where);
    if (kind == memory_kind::unpooled) {
      on_gpu::refuse_capture(call, where, "make unpooled arrays beforehand");
    }
    return on_gpu::allocate(call, bytes, kind, where);
  }

  static shared_handle allocate_pinned(call_name call, std::size_t bytes) {
    return on_gpu::allocate_pinned(call, bytes);
  }

  static void set_bytes(call_name call, void* to, std::byte value, std::size_t bytes,
                        const place& where) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::check(cudaMemsetAsync(to, static_cast<int>(value), bytes, where.native), call,
                  "setting memory");
  }

  static void upload(call_name call, void* to, const void* from, std::size_t bytes,
                     const place& where) {
    on_gpu::transfer(call, to, from, bytes, cudaMemcpyHostToDevice, where);
  }

  static void download(call_name call, void* to, const void* from, std::size_t bytes,
                       const place& where) {
    on_gpu::transfer(call, to, from, bytes, cudaMemcpyDeviceToHost, where);
  }

  static void enqueue_copy(call_name call, void* to, const void* from, std::size_t bytes,
                           const place& where) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::enqueue_copy(call, to, from, bytes, cudaMemcpyDefault, where);
  }

  static void copy_between(call_name call, void* to, const void* from, std::size_t bytes,
                           const place& where, const place& source) {
    if (source.device == where.device) {
      enqueue_copy(call, to, from, bytes, where);
      return;
    }
    // A pool's memory is not mapped on other devices, so a plain copy may not reach it.
    const auto scope = on_gpu::enter(call, where);
    on_gpu::check(cudaMemcpyPeerAsync(to, where.device, from, source.device, bytes, where.native),
                  call, "copying between devices");
  }

  static void check_foreign(call_name call, const std::byte* first, std::size_t count,
                            std::size_t element_bytes, const place& where) {
    const auto scope = on_gpu::enter(call, where);
    if (on_gpu::is_capturing(call, where)) {
      return; // memory that a graph will allocate is not there yet
    }
    const cudaPointerAttributes start = on_gpu::attributes_of(call, first);
    if (start.type == cudaMemoryTypeDevice && start.device != where.device) {
      fail<std::invalid_argument>(call, "the memory is on device ", start.device,
                                  ", but the stream is on device ", where.device);
    }
    if (!on_gpu::is_reachable(start, first)) {
      fail<std::invalid_argument>(call, "the pointer is not to device memory; copy host data into "
                                        "a device_vector");
    }
    if (on_gpu::attributes_of(call, first + count * element_bytes - 1).type != start.type) {
      fail<size_error>(call, count, " elements of ", element_bytes,
                       " bytes reach past the end of "
                       "the device memory (the count is in elements, not bytes)");
    }
  }
};

} // namespace reckon::detail
