// A private stream-ordered pool of memory for each device.
#pragma once

#include <reckon/base/tuning/memory.hpp>
#include <reckon/gpu/runtime/capture.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/driver.hpp>
#include <reckon/gpu/runtime/status.hpp>

#include <cuda_runtime_api.h>
#include <sys/resource.h>

#include <list>
#include <mutex>
#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// A pool belongs to a device and not to a context, because CUDA keeps pools, and what was
/// allocated from them, across a device reset. Call the non-static members with that device
/// current.
///
/// No member waits for the device while it holds the lock.
class memory_pool {
public:
  explicit memory_pool(int device) : device_(device) {}

  static memory_pool& of(int device) {
    registry& all = pools();
    const std::scoped_lock lock(all.mutex);
    for (memory_pool& pool : all.list) {
      if (pool.device_ == device) {
        return pool;
      }
    }
    return all.list.emplace_back(device);
  }

  static std::vector<int> devices_used() {
    registry& all = pools();
    const std::scoped_lock lock(all.mutex);
    std::vector<int> devices;
    devices.reserve(all.list.size());
    for (const memory_pool& pool : all.list) {
      devices.push_back(pool.device_);
    }
    return devices;
  }

  /// Destroys the pools that hold no array. Call trim() first.
  static void destroy_unused() {
    registry& all = pools();
    const std::scoped_lock lock(all.mutex);
    all.list.remove_if([](const memory_pool& each) {
      return each.bytes_in_use_ == 0 && each.orphans_.empty() &&
             (each.pool_ == nullptr || succeeded(cudaMemPoolDestroy(each.pool_)));
    });
  }

  /// Returns CUDA's handle to the pool, and creates the pool on first use. The handle is null if
  /// the device does not support pools (some virtual GPUs do not), or if there is no address space
  /// left for one.
  cudaMemPool_t handle(call_name call) {
    const std::scoped_lock lock(mutex_);
    if (pool_ == nullptr && device_attribute(call, cudaDevAttrMemoryPoolsSupported, device_) != 0) {
      create(call);
    }
    return pool_;
  }

  /// Records that arrays hold `change` more bytes of the pool, and sets CUDA's release threshold to
  /// the bytes in use plus a reserve. The threshold counts memory in use too, so a fixed one would
  /// either hoard memory, or keep no reserve once large arrays exist.
  void note_use(std::int64_t change) {
    const std::scoped_lock lock(mutex_);
    bytes_in_use_ += change;
    std::uint64_t threshold =
        static_cast<std::uint64_t>(bytes_in_use_) + device_bytes_ / tuning::pool_reserve_divisor;
    succeeded(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold));
  }

  /// Whether `bytes` is within the device's total memory. CUDA can be slow to refuse a larger
  /// request. Call this only after handle() has returned a pool.
  [[nodiscard]] bool could_hold(std::size_t bytes) const { return bytes <= device_bytes_; }

  /// The bytes that the pool has taken from the device, and that no array holds.
  [[nodiscard]] std::size_t idle_bytes() {
    const std::scoped_lock lock(mutex_);
    std::uint64_t reserved = 0;
    if (pool_ != nullptr) {
      succeeded(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved));
    }
    return reserved - smaller(reserved, static_cast<std::size_t>(bytes_in_use_));
  }

  /// A lower bound on the bytes that trim() cannot free.
  [[nodiscard]] std::size_t bytes_surely_live() {
    const std::scoped_lock lock(mutex_);
    return orphans_.empty() ? static_cast<std::size_t>(bytes_in_use_) : 0;
  }

  /// Keeps an orphan: an allocation that was dropped while its stream was being captured. A free at
  /// that time would become part of the graph, or invalidate the capture.
  void adopt_orphan(const allocation<gpu>& memory, const gpu_place& home) {
    const std::scoped_lock lock(mutex_);
    orphans_.push_back({memory, home, home.keep_alive()});
  }

  /// Frees the orphans of this context whose capture has ended, and keeps the rest. The orphans of
  /// a borrowed stream are left to trim(), because that stream may no longer exist.
  void release_orphans(const gpu_place& where) {
    for (std::list<orphan> taken = take_orphans(); !taken.empty(); taken.pop_front()) {
      const orphan& old = taken.front();
      if (old.home.context_id == where.context_id &&
          (old.stream || old.home.native == cudaStreamLegacy)) {
        old.memory.release(old.memory, old.home);
      } else {
        adopt_orphan(old.memory, old.home);
      }
    }
  }

  /// Gives the driver all the memory that no array holds. It waits for the device, since a free
  /// takes effect only when its stream reaches it.
  [[gnu::cold]] void trim(call_name call) {
    const outside_capture relaxed;
    std::list<orphan> taken = take_orphans();
    if (!taken.empty()) {
      const bool idle = succeeded(cudaDeviceSynchronize());
      for (const orphan& old : taken) {
        if (idle) {
          // The orphan's stream may be gone, so use the default stream of its context. The release
          // function copes if a reset has destroyed that context.
          old.memory.release(old.memory, old.home.with_default_stream());
        } else {
          adopt_orphan(old.memory, old.home);
        }
      }
    }
    check(cudaDeviceSynchronize(), call, "waiting for the device");
    std::unique_lock lock(mutex_);
    auto* const pool = pool_;
    lock.unlock();
    if (pool != nullptr) {
      check(cudaMemPoolTrimTo(pool, 0), call, "trimming the pool");
    }
  }

private:
  struct registry {
    std::mutex mutex;
    std::list<memory_pool> list;
  };

  struct orphan {
    allocation<gpu> memory;
    gpu_place home;
    shared_handle stream; ///< null if the stream is not ours to keep alive
  };

  static registry& pools() { return never_destroyed<registry>(); }

  std::list<orphan> take_orphans() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(orphans_, {});
  }

  [[gnu::cold]] void create(call_name call) {
    std::size_t free = 0;
    check(cudaMemGetInfo(&free, &device_bytes_), call, "asking for the device's memory");
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device_;
    // A pool reserves host address space for all that it may ever hold, by default twice the
    // device's memory. Under "ulimit -v", cap it at a fraction of the limit, rounded to a multiple
    // of 32 MiB.
    if (rlimit addresses{}; getrlimit(RLIMIT_AS, &addresses) == 0 &&
                            addresses.rlim_cur / tuning::pool_address_divisor < 2 * device_bytes_) {
      constexpr std::size_t unit = 32 * detail::mib;
      properties.maxSize =
          larger(addresses.rlim_cur / tuning::pool_address_divisor / unit, 1) * unit;
    }
    cudaMemPool_t made = nullptr;
    const cudaError_t status = cudaMemPoolCreate(&made, &properties);
    if (succeeded(status)) {
      pool_ = made;
    } else if (status != cudaErrorMemoryAllocation) {
      check(status, call, "making a memory pool (reckon::unpooled needs none)");
    }
  }

  int device_;
  std::mutex mutex_;
  cudaMemPool_t pool_ = nullptr;
  std::size_t device_bytes_ = 0;
  std::int64_t bytes_in_use_ = 0;
  std::list<orphan> orphans_;
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
