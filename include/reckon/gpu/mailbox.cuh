// A kernel hands its result straight to the host, which is watching pinned memory. That saves a
// copy and a stream wait, which together take as long as the rest of a small reduction.
#pragma once

#include <reckon/detail/message.hpp>
#include <reckon/exact/enclosure.hpp>
#include <reckon/gpu/capture.hpp>
#include <reckon/gpu/context.hpp>
#include <reckon/gpu/device_state.hpp>
#include <reckon/gpu/status.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Only 8-byte stores are promised to arrive whole, so each word holds 32 bits of the value and a
/// stamp of its own. No fence is needed: the value is there when every word is stamped.
template <class T>
struct alignas(16) mailbox {
  static constexpr std::size_t word_count = 2 * ((sizeof(T) + 7) / 8);
  static constexpr std::uint32_t decided_stamp = 1;
  static constexpr std::uint32_t undecided_stamp = 2;

  std::uint64_t words[word_count];

  /// Before the launch that will post.
  static mailbox* emptied(std::byte* pinned) {
    static_assert(sizeof(mailbox) <= mailbox_bytes);
    std::memset(pinned, 0, sizeof(mailbox));
    return reinterpret_cast<mailbox*>(pinned);
  }

  __device__ void post(const verdict<T>& answer) {
    std::uint32_t pieces[word_count] = {};
    std::memcpy(pieces, &answer.value, sizeof(T));
    const std::uint64_t stamp = answer.decided ? decided_stamp : undecided_stamp;
#pragma unroll
    for (std::size_t i = 0; i < word_count; i += 2) {
      asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(&words[i]),
                   "l"(std::uint64_t{pieces[i]} << 32 | stamp),
                   "l"(std::uint64_t{pieces[i + 1]} << 32 | stamp)
                   : "memory");
    }
  }

  /// Watching alone would never notice a fault, and would burn a core for a long wait, so after a
  /// millisecond it hands over to CUDA.
  verdict<T> collect(call_name call, const gpu_place& where) const {
    using clock = std::chrono::steady_clock;
    const auto patience = clock::now() + std::chrono::milliseconds(1);
    while (!is_full()) {
      if (clock::now() > patience) {
        wait_for(call, where);
        if (!is_full()) {
          check(cudaErrorLaunchFailure, call, "collecting the result");
        }
      }
    }
    std::uint32_t pieces[word_count] = {};
    std::ranges::transform(
        words, pieces, [](std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); });
    verdict<T> answer{{}, static_cast<std::uint32_t>(words[0]) == decided_stamp};
    std::memcpy(&answer.value, pieces, sizeof(T));
    return answer;
  }

private:
  [[nodiscard]] bool is_full() const {
    return std::ranges::all_of(words, [](const std::uint64_t& word) {
      return __atomic_load_n(&word, __ATOMIC_ACQUIRE) != 0;
    });
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
