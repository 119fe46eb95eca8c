// Launching a kernel: choosing its grid, and telling the user what to change if the launch fails.
#pragma once

#include <reckon/gpu/runtime/device_state.hpp>

#include <cuda_runtime.h>

#include <array>
#include <string>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// CUDA's limit on the x dimension of a grid.
inline constexpr std::size_t most_blocks = 0x7fffffff;

/// The shared memory that every card gives a block with no opt-in.
inline constexpr std::size_t default_shared_bytes = 48U << 10;

/// The blocks that give each of `items` its own thread: at least one, and at most CUDA's limit.
inline unsigned blocks_covering(std::size_t items, unsigned threads) {
  return static_cast<unsigned>(clamped(divide_up(items, threads), 1, most_blocks));
}

/// Checks the status of a call that loads or launches a kernel. If the program has no code for the
/// device, the message says which architecture to compile for.
[[gnu::noinline]] inline void check_kernel(cudaError_t status, call_name call,
                                           const gpu_place& where) {
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
      status == cudaErrorUnsupportedPtxVersion) {
    succeeded(status);
    const int architecture =
        10 * device_attribute(call, cudaDevAttrComputeCapabilityMajor, where.device) +
        device_attribute(call, cudaDevAttrComputeCapabilityMinor, where.device);
    fail_with(status, call, "this program has no code that device ", where.device, " can run (",
              cudaGetErrorName(status), "); compile with -arch=sm_", architecture,
              ", or CMAKE_CUDA_ARCHITECTURES=", architecture);
  }
  check(status, call, "launching a kernel");
}

struct launch_shape {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
  /// Whether the kernel may start before the one ahead of it has ended: see launch_crew_kernel.
  bool starts_early = false;
};

/// Call this with the status of a call that may have loaded a kernel, which takes device memory. If
/// that was lacking, it frees what it can, and returns true to ask for one more try.
[[gnu::cold]] inline bool may_load_now(cudaError_t status, call_name call, const gpu_place& where) {
  return status == cudaErrorMemoryAllocation && !succeeded(status) &&
         reclaim_memory(call, 0, where);
}

/// Sets an attribute of a kernel for the current device. cudaFuncSetAttribute would also clear a
/// user's earlier error, so this goes through the driver, which numbers these attributes alike.
[[gnu::noinline]] inline void set_kernel_attribute(call_name call, const gpu_place& where,
                                                   const void* kernel, cudaFuncAttribute attribute,
                                                   int value) {
  cudaFunction_t loaded = nullptr;
  if (const cudaError_t status = cudaGetFuncBySymbol(&loaded, kernel); status != cudaSuccess) {
    check_kernel(may_load_now(status, call, where) ? cudaGetFuncBySymbol(&loaded, kernel) : status,
                 call, where);
  }
  check(static_cast<cudaError_t>(driver(call).set_kernel_attribute(loaded, attribute, value)), call,
        "setting a kernel's shared memory");
}

[[gnu::noinline]] inline void launch_at(call_name call, const gpu_place& where, const void* kernel,
                                        const launch_shape& shape, void** arguments) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{shape.blocks, shape.threads, shape.shared_bytes,
                                  where.native, &early,        shape.starts_early ? 1U : 0U};
  if (const cudaError_t status = cudaLaunchKernelExC(&config, kernel, arguments);
      status != cudaSuccess) {
    check_kernel(may_load_now(status, call, where) ? cudaLaunchKernelExC(&config, kernel, arguments)
                                                   : status,
                 call, where);
  }
}

/// Launches a kernel on the place's stream. It checks the launch's own status and not
/// cudaGetLastError, so a user's earlier error is neither mistaken for ours nor cleared. The caller
/// must have made the device current with enter().
template <class... Parameters>
void launch_kernel(call_name call, const gpu_place& where, void (*kernel)(Parameters...),
                   const launch_shape& shape, std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
  const auto* const address = reinterpret_cast<const void*>(kernel);
  launch_at(call, where, address, shape, &addresses[0]);
}

inline cudaFuncAttributes attributes_of_kernel(call_name call, const void* kernel,
                                               const gpu_place& where) {
  cudaFuncAttributes attributes{};
  if (const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
      status != cudaSuccess) {
    check_kernel(may_load_now(status, call, where) ? cudaFuncGetAttributes(&attributes, kernel)
                                                   : status,
                 call, where);
  }
  return attributes;
}

/// The shape for a kernel that covers `count` indices in a grid-stride loop.
inline launch_shape shape_for_loop(call_name call, const void* kernel, std::size_t count,
                                   const gpu_place& where) {
  const auto threads = smaller<unsigned>(
      tuning::loop_threads,
      static_cast<unsigned>(attributes_of_kernel(call, kernel, where).maxThreadsPerBlock));
  const std::size_t full =
      tuning::threads_on_multiprocessor * device_state::of(call, where).multiprocessors;
  const std::size_t wanted = larger(smaller(count, full), count / tuning::loop_items_per_thread);
  return {blocks_covering(wanted, threads), threads};
}

using dimensions = std::array<std::size_t, 3>;

/// Converts `asked` to a dim3. Throws if any dimension is zero or exceeds `most`.
inline dim3 checked_dimensions(call_name call, const dimensions& asked, const dimensions& most,
                               const char* unit) {
  const auto show = [](const dimensions& d) { return text(d[0], " x ", d[1], " x ", d[2]); };
  for (std::size_t axis = 0; axis < asked.size(); ++axis) {
    if (asked[axis] == 0 || asked[axis] > most[axis]) {
      fail_with(cudaErrorInvalidConfiguration, call, show(asked), unit,
                " asked for, but the range is 1 x 1 x 1 to ", show(most),
                "; the order is grid{blocks, threads}, and grid::covering(n) does the division");
    }
  }
  return {static_cast<unsigned>(asked[0]), static_cast<unsigned>(asked[1]),
          static_cast<unsigned>(asked[2])};
}

/// Checks a launch against the kernel's limits, and against the limits on dimensions that every
/// card supported by CUDA 12 shares. If the launch asks for more than 48 KiB of shared memory, this
/// also opts the kernel in to that.
inline launch_shape checked_shape(call_name call, const void* kernel, const dimensions& blocks,
                                  const dimensions& threads, std::size_t shared_bytes,
                                  const gpu_place& where) {
  const launch_shape shape{
      checked_dimensions(call, blocks, {most_blocks, 65535, 65535}, " blocks"),
      checked_dimensions(call, threads, {1024, 1024, 64}, " threads in a block"), shared_bytes};

  const cudaFuncAttributes limits = attributes_of_kernel(call, kernel, where);
  const std::size_t block_size = threads[0] * threads[1] * threads[2];
  if (block_size > static_cast<std::size_t>(limits.maxThreadsPerBlock)) {
    fail_with(cudaErrorInvalidConfiguration, call, block_size,
              " threads in a block asked for, but this kernel's registers and launch bounds allow ",
              limits.maxThreadsPerBlock, "; use fewer threads and more blocks");
  }
  if (shared_bytes > static_cast<std::size_t>(limits.maxDynamicSharedSizeBytes)) {
    const std::size_t most =
        device_state::of(call, where).most_shared_bytes - limits.sharedSizeBytes;
    if (shared_bytes > most) {
      fail_with(cudaErrorInvalidConfiguration, call, shared_bytes,
                " bytes of dynamic shared memory asked for, but this kernel can have ", most,
                " on this card; use smaller tiles");
    }
    // Allow the maximum, so that host threads that launch with different amounts do not lower each
    // other's limit.
    set_kernel_attribute(call, where, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         static_cast<int>(most));
  }
  return shape;
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
