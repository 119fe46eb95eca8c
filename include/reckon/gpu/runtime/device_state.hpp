// What the library keeps for a device between calls, until the device is reset.
#pragma once

#include <reckon/base/tuning/gpu.hpp>
#include <reckon/gpu/runtime/buffer_cache.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/driver.hpp>
#include <reckon/gpu/runtime/status.hpp>

#include <cuda_runtime_api.h>

#include <array>
#include <limits>
#include <list>
#include <mutex>
#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The sizes of a scratch buffer's device memory and of its pinned mailboxes. The first
/// `zero_bytes` of the device memory are zero between reductions.
struct scratch_size {
  std::size_t bytes;
  std::size_t zero_bytes;
  std::size_t mailbox_bytes;
};

inline constexpr scratch_size whole_scratch_size{256U << 10, 4U << 10, 8U << 10};
inline constexpr scratch_size lines_scratch_size{10U << 20, 1152U << 10, 16U << 10};

/// Scratch buffers of one size. Reductions that are in progress on different streams each get their
/// own.
struct scratch_cache {
  scratch_size size;
  buffer_cache buffers{size.bytes, size.mailbox_bytes, std::numeric_limits<std::size_t>::max(), 1,
                       tuning::streams_with_own_scratch};
};

/// Whether a small call may take one launch. The tests turn this off, so that their small inputs
/// also reach the kernels for large ones.
inline bool allows_crews = true;

/// A device's properties and cached buffers. There is one for each context.
struct device_state {
  gpu_place default_place;
  std::size_t multiprocessors;
  std::size_t most_shared_bytes; ///< for one block, if its kernel opts in
  bool has_fast_doubles;
  bool shares_managed_memory;

  scratch_cache whole_scratch{whole_scratch_size};
  scratch_cache lines_scratch{lines_scratch_size};
  /// Pinned memory for copies.
  buffer_cache small_stages{0, tuning::small_stage_bytes, tuning::most_small_stages, 2};
  buffer_cache large_stages{0, tuning::large_stage_bytes, tuning::most_large_stages};
  /// Pinned memory and device memory for the tables of large batches.
  buffer_cache tables{tuning::table_bytes, tuning::table_bytes, tuning::most_tables};
  /// These buffers are just events, which make one stream wait for another.
  buffer_cache links{0, 0, std::numeric_limits<std::size_t>::max()};

  [[gnu::cold]] device_state(call_name call, const gpu_place& where)
      : default_place(where.with_default_stream()),
        multiprocessors(static_cast<std::size_t>(
            device_attribute(call, cudaDevAttrMultiProcessorCount, where.device))),
        most_shared_bytes(static_cast<std::size_t>(
            device_attribute(call, cudaDevAttrMaxSharedMemoryPerBlockOptin, where.device))),
        has_fast_doubles(device_attribute(call, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                          where.device) <= tuning::slow_doubles_ratio),
        shares_managed_memory(
            device_attribute(call, cudaDevAttrConcurrentManagedAccess, where.device) != 0) {}

  /// Returns the state of the place's context, and makes it on first use. The caller must have made
  /// the device current with enter().
  [[gnu::noinline]] static device_state& of(call_name call, const gpu_place& where) {
    registry& all = states();
    const std::scoped_lock lock(all.mutex);
    for (device_state& state : all.list) {
      if (state.default_place.context_id == where.context_id) {
        return state;
      }
    }
    all.list.remove_if([&](const device_state& old) { return !is_alive(call, old.default_place); });
    return all.list.emplace_back(call, where);
  }

  /// Waits for each device that has been used, and frees its idle buffers.
  static void trim_all(call_name call) {
    for (const gpu_place& where : places_used()) {
      if (is_alive(call, where)) {
        const context_switch scope(call, where.context);
        check(cudaDeviceSynchronize(), call, "waiting for the device");
        for (buffer_cache* cache : of(call, where).caches()) {
          cache->trim(call);
        }
      }
    }
  }

  /// Drops each state that has no buffers left, or whose device was reset. Call trim_all() first.
  static void forget_unused() {
    registry& all = states();
    const std::scoped_lock lock(all.mutex);
    all.list.remove_if([](device_state& state) {
      bool unused = true;
      for (buffer_cache* cache : state.caches()) {
        unused = unused && cache->empty();
      }
      return unused || !is_alive("", state.default_place);
    });
  }

private:
  struct registry {
    std::mutex mutex;
    std::list<device_state> list;
  };

  static registry& states() { return never_destroyed<registry>(); }

  static std::vector<gpu_place> places_used() {
    registry& all = states();
    const std::scoped_lock lock(all.mutex);
    std::vector<gpu_place> places;
    places.reserve(all.list.size());
    for (const device_state& state : all.list) {
      places.push_back(state.default_place);
    }
    return places;
  }

  std::array<buffer_cache*, 6> caches() {
    return {&whole_scratch.buffers,
            &lines_scratch.buffers,
            &small_stages,
            &large_stages,
            &tables,
            &links};
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
