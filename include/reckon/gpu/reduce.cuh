// The GPU's reduction engine: sizes the grids, borrows scratch, and launches the two passes.
#pragma once

#include <reckon/detail/message.hpp>
#include <reckon/detail/source.hpp>
#include <reckon/exact/enclosure.hpp>
#include <reckon/gpu/buffer_cache.hpp>
#include <reckon/gpu/capture.hpp>
#include <reckon/gpu/context.hpp>
#include <reckon/gpu/device_state.hpp>
#include <reckon/gpu/graph_scratch.hpp>
#include <reckon/gpu/launch.cuh>
#include <reckon/gpu/mailbox.cuh>
#include <reckon/gpu/reduce_kernels.cuh>
#include <reckon/reduction/reduction.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The blocks of each pass. They change the speed, never the result. A pass with none is left out.
struct grid_plan {
  unsigned estimate_blocks;
  unsigned exact_blocks;

  template <reduction R>
  static grid_plan of(std::size_t count, const device_state& device) {
    using first = estimate_pass<R>;
    using second = exact_pass<R>;
    // A last wave that is partly empty costs up to 4 %. Two blocks fit on any multiprocessor at
    // once, and twelve make whole waves whether two, three or four do. Several waves even out the
    // multiprocessors' shares of the memory system, which repays their merging on large arrays.
    const std::size_t tiles = divide_up(count, first::tile_size);
    const std::size_t each = tiles < 96 * device.multiprocessors ? 2 : 12;
    const std::size_t estimate =
        std::min({tiles, each * device.multiprocessors, first::most_blocks});
    const std::size_t exact = std::min(
        {divide_up(count, second::tile_size), 15 * device.multiprocessors, second::most_blocks});
    // One block reads three tiles in less time than several take to find the last of them.
    if (tiles <= 3) {
      return {1, static_cast<unsigned>(exact)};
    }
    // Where doubles are slow, the integers alone are the quicker way.
    return {device.has_fast_doubles ? static_cast<unsigned>(estimate) : 0,
            static_cast<unsigned>(exact)};
  }
};

/// One reduction of one element or more, at a place that has been entered.
template <reduction R>
struct reduction_job {
  using result = R::result;

  gpu_place where;
  device_state* device;
  array_source<typename R::element> source;
  std::size_t count;
  grid_plan plan = grid_plan::of<R>(count, *device);

  /// Waits. Pass two runs only if it is needed.
  [[nodiscard]] verdict<result> to_host() const {
    refuse_capture(R::name, where, "a result for the host needs a wait, so use reckon::into(out)");
    lease held = zeroed(device->scratch.take(R::name, where));
    verdict<result> answer{};
    if (plan.estimate_blocks != 0) {
      auto* box = mailbox<result>::emptied(held->host);
      start_estimate(held->device, {box, nullptr});
      answer = box->collect(R::name, where);
    }
    if (!answer.decided && plan.exact_blocks != 0) {
      auto* box = mailbox<result>::emptied(held->host);
      start_exact(held->device, {box, nullptr}, false);
      answer = box->collect(R::name, where);
    }
    held.finished();
    return answer;
  }

  /// Does not wait, so it cannot know whether pass two is needed: that kernel finds out itself.
  void to_device(result* out) const {
    const auto start_both = [&](std::byte* memory) {
      if (plan.estimate_blocks != 0) {
        start_estimate(memory, {nullptr, out});
      }
      start_exact(memory, {nullptr, out}, plan.estimate_blocks != 0);
    };
    if (is_capturing(R::name, where)) {
      start_both(scratch_of_graph(R::name, where, *device));
      return;
    }
    lease held = zeroed(device->scratch.take(R::name, where, stream_id(R::name, where)));
    start_both(held->device);
    held.in_flight(R::name);
  }

private:
  [[nodiscard]] lease zeroed(lease held) const {
    if (!held->zeroed) {
      check(cudaMemsetAsync(held->device, 0, scratch_bytes, where.native), R::name,
            "zeroing scratch memory");
      held->zeroed = true;
    }
    return held;
  }

  void start_estimate(std::byte* memory, destination<result> out) const {
    using pass = estimate_pass<R>;
    start(R::name, where, estimate_kernel<R>, {plan.estimate_blocks, pass::threads}, source,
          pass::layout::of(source.data, count), reinterpret_cast<scratch*>(memory), out);
  }

  void start_exact(std::byte* memory, destination<result> out, bool unless_decided) const {
    using pass = exact_pass<R>;
    start(R::name, where, exact_kernel<R>, {plan.exact_blocks, pass::threads}, source,
          pass::layout::of(source.data, count), reinterpret_cast<scratch*>(memory), out,
          unless_decided);
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
