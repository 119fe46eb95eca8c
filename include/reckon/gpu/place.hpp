#pragma once

#include <reckon/detail/backend.hpp>

#include <cuda_runtime_api.h>

#include <cstdint>

namespace reckon::detail {

template <>
struct place<gpu> {
  /// Never 0, whose meaning depends on how each file was compiled.
  cudaStream_t native = cudaStreamLegacy;
  /// The driver's CUcontext, or null until a device is chosen.
  void* context = nullptr;
  /// A device reset keeps the context's handle and changes its id.
  std::uint32_t context_id = 0;
  int device = -1;

  friend bool operator==(const place&, const place&) = default;
};

} // namespace reckon::detail
