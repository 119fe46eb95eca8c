// Launching a kernel, and telling the user what to change if the launch fails.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/base/message.hpp>
#include <reckon/gpu/runtime/allocation.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/device_state.hpp>
#include <reckon/gpu/runtime/driver.hpp>
#include <reckon/gpu/runtime/status.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <type_traits>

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

/// Launches a kernel on the place's stream. It checks the launch's own status and not
/// cudaGetLastError, so a user's earlier error is neither mistaken for ours nor cleared. The caller
/// must have made the device current with enter().
template <class... Parameters>
void launch_kernel(call_name call, const gpu_place& where, void (*kernel)(Parameters...),
                   const launch_shape& shape, std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
  const auto* const address = reinterpret_cast<const void*>(kernel);
  cudaError_t status = cudaSuccess;
  int tries = 0;
  do {
    status = cudaLaunchKernel(address, shape.blocks, shape.threads, &addresses[0],
                              shape.shared_bytes, where.native);
  } while (status != cudaSuccess && ++tries == 1 && may_load_now(status, call, where));
  if (status != cudaSuccess) {
    check_kernel(status, call, where);
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
