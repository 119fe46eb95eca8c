// Allocating and freeing users' page-locked memory on the host.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/gpu/runtime/capture.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/status.hpp>

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <unistd.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Allocates ordinary pages and pins them with cudaHostRegister. A device reset then only unpins
/// them, and keeps their contents. It would unmap memory from cudaHostAlloc while the user still
/// holds it.
inline shared_handle allocate_pinned(call_name call, std::size_t bytes) {
  const gpu_place where = any_place_in_use(call);
  const auto scope = enter(call, where);
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t whole_pages = divide_up(bytes, page) * page;
  void* const pages = std::aligned_alloc(page, whole_pages);
  if (pages == nullptr) {
    fail<out_of_memory>(call, bytes,
                        " bytes asked for, but the host cannot give that much; work "
                        "in pieces");
  }
  const outside_capture relaxed;
  if (const cudaError_t status = cudaHostRegister(pages, whole_pages, cudaHostRegisterPortable);
      !succeeded(status)) {
    std::free(pages);
    check(status, call, text("pinning ", bytes, " bytes").c_str());
  }
  return {pages, [where](void* address) {
            bool locked = exiting;
            if_still_there(where, [&] {
              const outside_capture unpinning;
              locked = !succeeded(cudaHostUnregister(address));
            });
            // Leak pages that are still pinned, because the allocator must not reuse them.
            if (!locked) {
              std::free(address);
            }
          }};
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
