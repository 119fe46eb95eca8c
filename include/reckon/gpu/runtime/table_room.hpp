// Sending a large batch's tables to the device without waiting.
#pragma once

#include <reckon/base/message.hpp>
#include <reckon/gpu/runtime/buffer_cache.hpp>
#include <reckon/gpu/runtime/capture.hpp>
#include <reckon/gpu/runtime/context.hpp>
#include <reckon/gpu/runtime/device_state.hpp>
#include <reckon/gpu/runtime/transfer.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// cpu/kernels/kernels.hpp documents each member. There is no room if every buffer is in use, or
/// during a capture, since a graph would need the buffer for as long as it lives.
class table_room {
public:
  table_room(call_name call, const gpu_place& where)
      : call_(call), where_(where), scope_(enter(call, where)),
        held_(is_capturing(call, where) ? lease()
                                        : device_state::of(call, where).tables.take(call, where)) {}

  [[nodiscard]] bool is_available() const { return static_cast<bool>(held_); }

  template <class Entry>
  const Entry* send(const Entry* entries, std::size_t count) {
    const std::size_t bytes = count * sizeof(Entry);
    std::byte* const there = held_->device + used_;
    std::memcpy(held_->host + used_, entries, bytes);
    enqueue_copy(call_, there, held_->host + used_, bytes, cudaMemcpyHostToDevice, where_);
    used_ += bytes;
    return reinterpret_cast<const Entry*>(there);
  }

  void finish() { held_.in_flight(call_); }

private:
  call_name call_;
  gpu_place where_;
  context_switch scope_;
  lease held_;
  std::size_t used_ = 0;
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
