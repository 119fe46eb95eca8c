// The host's side of a reduction with one result: it sizes the grids, borrows scratch memory and
// launches the kernels of whole_kernels.cuh.
#pragma once

#include <reckon/base/environment.hpp>
#include <reckon/gpu/kernels/estimate_pass.cuh>
#include <reckon/gpu/kernels/exact_pass.cuh>
#include <reckon/gpu/kernels/launch.cuh>
#include <reckon/gpu/kernels/mailbox.cuh>
#include <reckon/gpu/kernels/whole_kernels.cuh>
#include <reckon/gpu/runtime/scratch.hpp>
#include <reckon/reduction/two_passes.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The grids of both passes over one input, and their launches. The caller must have made the
/// device current with enter().
template <reduction R, class Input>
struct whole_plan {
  using result = R::result;
  using parts = parts_for<R, Input>;
  using first_pass = estimate_pass<parts, Input>;
  using estimate = first_pass::stored;
  static constexpr bool has_sums = parts::has_sums;
  static constexpr bool has_several_steps = has_sums || has_gathers<Input>;

  static constexpr unsigned estimate_threads = sizeof(estimate) > tuning::most_in_small_totals
                                                   ? tuning::threads_for_large_totals
                                                   : tuning::estimate_threads;
  static constexpr std::size_t most_estimate_blocks =
      whole_scratch::partial_bytes / sizeof(estimate);
  static constexpr std::size_t most_posting_blocks =
      larger(tuning::most_posted_bytes / sizeof(estimate), 1);

  call_name call;
  gpu_place where;
  device_state* device;
  R reduction;
  const Input* input;

  // These change the speed, and never the result.
  unsigned estimate_blocks = 1;
  unsigned exact_blocks = 1;
  /// If this is not zero, a result for the host gets pass one from posting_kernel, with this many
  /// blocks.
  unsigned posting_blocks = 0;
  /// If this is not zero, a result in device memory takes one launch, with this many blocks.
  unsigned blocks_in_crew = 0;
  bool skips_pass_one = false;

  whole_plan(call_name caller, const gpu_place& at, const R& what, const Input& of)
      : call(caller), where(at), device(&device_state::of(caller, at)), reduction(what),
        input(&of) {
    constexpr std::size_t per_thread = first_pass::tiles::per_thread;
    const std::size_t multiprocessors = device->multiprocessors;
    const std::size_t tiles = divide_up(of.length, estimate_threads * per_thread);
    if (tiles > tuning::tiles_for_one_block) {
      const std::size_t threads_each = tiles < tuning::tiles_for_several_waves * multiprocessors
                                           ? tuning::threads_for_one_wave
                                           : tuning::threads_for_several_waves;
      const std::size_t wanted = threads_each / estimate_threads * multiprocessors;
      estimate_blocks =
          static_cast<unsigned>(smaller(tiles, smaller(wanted, most_estimate_blocks)));
      skips_pass_one =
          !device->has_fast_doubles ||
          (parts::has_plain_sums && tiles >= tuning::tiles_for_one_reading * multiprocessors);
    }
    if (const std::size_t posts = divide_up(of.length, tuning::posting_threads * per_thread);
        posts <= larger(most_posting_blocks, tuning::tiles_always_posted)) {
      posting_blocks = static_cast<unsigned>(smaller(posts, most_posting_blocks));
    }
    if (has_several_steps && allows_crews && of.length <= tuning::most_crew_elements &&
        !(has_sums && skips_pass_one)) {
      constexpr std::size_t tile =
          tuning::crew_threads * crew_estimate_pass<R, Input>::tiles::per_thread;
      blocks_in_crew =
          crew_blocks(of.length <= 2 * tile ? 1 : divide_up(of.length, tile), multiprocessors);
    }
    if constexpr (parts::has_sums) {
      using second_pass = exact_pass<parts, Input>;
      const std::size_t blocks_each =
          !parts::has_plain_sums ? tuning::exact_blocks_per_multiprocessor
          : tiles < tuning::tiles_for_several_exact_waves * multiprocessors
              ? tuning::one_reading_blocks_for_one_wave
              : tuning::one_reading_blocks_for_several_waves;
      exact_blocks = static_cast<unsigned>(
          clamped(divide_up(of.length, second_pass::threads * second_pass::tiles::per_thread), 1,
                  smaller(blocks_each * multiprocessors, most_exact_blocks)));
    }
  }

  // Each kernel writes the result to `out`, or posts its totals to `host` if that is not null.

  void launch_estimate(std::byte* scratch, result* out, mailbox<estimate>* host = nullptr) const {
    launch_kernel(call, where, estimate_kernel<estimate_threads, R, Input>,
                  {estimate_blocks, estimate_threads}, reduction, *input,
                  reinterpret_cast<whole_scratch*>(scratch), host, out);
  }

  void launch_crew([[maybe_unused]] std::byte* scratch, [[maybe_unused]] result* out) const {
    if constexpr (has_several_steps) {
      launch_crew_kernel<whole_crew_kernel<R, Input>>(
          call, where, blocks_in_crew, tuning::crew_threads, reduction, *input,
          reinterpret_cast<whole_scratch*>(scratch), out);
    }
  }

  void launch_exact(std::byte* scratch, result* out, which_results which,
                    mailbox<typename parts::exact>* host = nullptr) const {
    if (parts::has_plain_sums && exact_blocks > device->multiprocessors) {
      set_kernel_attribute(call, where, reinterpret_cast<const void*>(exact_kernel<R, Input>),
                           cudaFuncAttributePreferredSharedMemoryCarveout,
                           tuning::one_reading_shared_percent);
    }
    launch_kernel(call, where, exact_kernel<R, Input>,
                  {exact_blocks, exact_pass<parts, Input>::threads}, reduction, *input,
                  reinterpret_cast<whole_scratch*>(scratch), host, out,
                  which == which_results::undecided);
  }
};

/// Waits for `count` mailboxes, gives the scratch back, and returns the merge of their totals. It
/// needs the default floating-point environment, and is not inlined so that its arithmetic stays
/// there.
template <class Totals>
[[gnu::noinline]] Totals collect_totals(call_name call, const gpu_place& where,
                                        const device_state& device, lease& scratch,
                                        std::size_t count) {
  const auto* const boxes = reinterpret_cast<const mailbox<Totals>*>(scratch->host);
  Totals totals = boxes[0].collect(call, where).value;
  for (std::size_t i = 1; i < count; ++i) {
    merge_totals(totals, boxes[i].collect(call, where).value);
  }
  finish_collecting(call, where, device, scratch);
  return totals;
}

/// Brings the totals of either pass to the host, as kernels<cpu>::whole_totals describes. The
/// device is current for as long as this lives.
template <reduction R, class Input>
struct whole_totals {
  using plan_type = whole_plan<R, Input>;
  using parts = plan_type::parts;

  /// The merge of the mailboxes needs it. It spans the launches too, because the driver's own
  /// arithmetic would otherwise raise the caller's floating-point flags, or meet its traps.
  default_environment environment;
  context_switch scope;
  plan_type plan;

  whole_totals(call_name call, const gpu_place& where, const R& reduction, const Input& input)
      : scope(enter(call, where)), plan(call, where, reduction, input) {}

  [[nodiscard]] parts::estimate estimate() const {
    using totals = plan_type::estimate;
    static_assert(plan_type::most_posting_blocks * sizeof(mailbox<totals>) <=
                  whole_scratch_size.mailbox_bytes);
    lease scratch = take_scratch_and_mailbox(plan.call, plan.where, plan.device->whole_scratch);
    const std::size_t posts = larger(plan.posting_blocks, 1);
    auto* const boxes = mailbox<totals>::emptied(scratch->host, posts);
    if (plan.posting_blocks != 0) {
      launch_kernel(plan.call, plan.where, posting_kernel<typename plan_type::first_pass, Input>,
                    {plan.posting_blocks, tuning::posting_threads}, *plan.input, boxes);
    } else {
      plan.launch_estimate(scratch->device, nullptr, boxes);
    }
    return with_special_sums<parts>(
        collect_totals<totals>(plan.call, plan.where, *plan.device, scratch, posts));
  }

  [[nodiscard]] parts::exact exact() const {
    using totals = parts::exact;
    static_assert(sizeof(mailbox<totals>) <= whole_scratch_size.mailbox_bytes);
    lease scratch = take_scratch_and_mailbox(plan.call, plan.where, plan.device->whole_scratch);
    plan.launch_exact(scratch->device, nullptr, which_results::all,
                      mailbox<totals>::emptied(scratch->host, 1));
    return collect_totals<totals>(plan.call, plan.where, *plan.device, scratch, 1);
  }

  [[nodiscard]] bool prefers_pass_two() const { return plan.skips_pass_one; }
};

/// Enqueues the reduction into the device memory at `out`, and does not wait.
template <class Plan>
void whole_to_device(const Plan& plan, typename Plan::result* out) {
  on_gpu::enqueue_to_device<whole_scratch>(plan, plan.device->whole_scratch, out,
                                           result_array<typename Plan::result>{out, 1}, 1);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
