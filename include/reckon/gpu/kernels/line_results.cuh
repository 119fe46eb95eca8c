// Where the kernels for lines put their results, and what they share through scratch memory.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/gpu/kernels/mailbox.cuh>
#include <reckon/gpu/runtime/device_state.hpp>
#include <reckon/input/tensor_lines.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// Flags for what is known about the segments before lines_kernel runs.
enum finding : unsigned {
  found_bad_offsets = 1U << 0,
  found_long_lines = 1U << 1, ///< some line is left to lines_kernel in pass one
};

/// The layout of the scratch memory for a reduction of lines.
struct lines_scratch {
  static constexpr std::size_t mark_count = 4096;
  static constexpr std::size_t zero_count = 1024 * kib;
  static constexpr std::size_t most_tickets =
      (lines_scratch_size.zero_bytes - zero_count - mark_count) / 4 - 48;
  static constexpr std::size_t partial_bytes =
      lines_scratch_size.bytes - lines_scratch_size.zero_bytes - 32;

  meeting_point meeting;

  // The members from here to `zeros` are zero between reductions.
  std::uint64_t notes[10]; ///< for a feature's own status
  call_status gathers;
  alignas(16) unsigned ticket;
  unsigned any_undecided; ///< set by pass one if the enqueued pass two has work to do
  unsigned findings_so_far;
  /// Each mark covers many lines, and pass one sets it if any of them is undecided. The marks stay
  /// in the L1 cache, so pass two finds a few undecided lines among millions without reading every
  /// result.
  alignas(16) unsigned char marks[mark_count];
  alignas(16) unsigned item_tickets[most_tickets];
  alignas(32) std::byte zeros[zero_count]; ///< for a feature's own kernel

  alignas(16) unsigned findings; ///< what the first kernel found out about the segments
  alignas(32) std::byte partials[partial_bytes];

  __device__ unsigned char& mark_of(std::size_t line) {
    return marks[line / warp_size % mark_count];
  }
};
static_assert(sizeof(lines_scratch) == lines_scratch_size.bytes &&
              offsetof(lines_scratch, findings) == lines_scratch_size.zero_bytes);

/// Where the results go: to the mailboxes at `host` if that is not null, and otherwise to `device`.
template <class T>
struct destination {
  mailbox<T>* host;
  result_array<T> device;
  line_options options; ///< for results in device memory

  [[nodiscard]] __device__ bool is_called_off() const {
    return options.only_if != nullptr && *options.only_if == 0;
  }

  /// Whether pass one left this result to pass two.
  [[nodiscard]] __device__ bool awaits(std::size_t result) const {
    return needs_pass_two(*device.at(result));
  }

  /// Delivers an answer of pass one, and leaves a mark for an enqueued pass two if it is undecided.
  template <class Input>
  __device__ void deliver_estimate(const Input& input, std::size_t line, const answer<T>& got,
                                   lines_scratch* common) const {
    if (needs_pass_two(got.value) && host == nullptr && common->mark_of(line) == 0) {
      common->mark_of(line) = 1;
      common->any_undecided = 1;
    }
    deliver(result_of(input, line), got);
  }

  __device__ void deliver(std::size_t result, const answer<T>& got) const {
    if (host != nullptr) {
      host[result].post(got);
      return;
    }
    *device.at(result) = got.value;
    if (got.why > defect::too_few && options.defects != nullptr) [[unlikely]] {
      options.defects->atomic_merge(first_defect::at(result, got.why));
    }
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
