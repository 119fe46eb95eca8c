// The host's side of a reduction with a result for each line: it plans the two passes, borrows
// scratch memory and launches the kernels of lines_kernel.cuh.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/gpu/kernels/estimate_pass.cuh>
#include <reckon/gpu/kernels/exact_pass.cuh>
#include <reckon/gpu/kernels/launch.cuh>
#include <reckon/gpu/kernels/lines_crew.cuh>
#include <reckon/gpu/kernels/lines_kernel.cuh>
#include <reckon/gpu/kernels/mailbox.cuh>
#include <reckon/gpu/kernels/schedules.hpp>
#include <reckon/gpu/kernels/short_lines_kernels.cuh>
#include <reckon/gpu/runtime/runtime.hpp>
#include <reckon/gpu/runtime/scratch.hpp>
#include <reckon/reduction/two_passes.hpp>

#include <cuda_runtime.h>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The schedules of both passes over the lines of one input, and their launches. There must be at
/// least one line, and the caller must have made the device current with enter().
template <reduction R, class Input>
struct lines_plan {
  using result = R::result;
  using parts = parts_for<R, Input>;
  using first_pass = estimate_pass<parts, Input>;
  static constexpr bool has_sums = may_need_pass_two<R>;

  call_name call;
  gpu_place where;
  device_state* device;
  R reduction;
  const Input* input;

  // These change the speed, and never the result.
  schedule_limits estimate_limits{};
  schedule_limits exact_limits{};
  schedule_limits crew_limits{}; ///< of pass one
  /// If this is not zero, results in device memory take one launch, with up to this many blocks.
  unsigned blocks_in_crew = 0;
  bool skips_pass_one = false;

  lines_plan(call_name caller, const gpu_place& at, const R& what, const Input& of,
             bool is_retry = false)
      : call(caller), where(at), device(&device_state::of(caller, at)), reduction(what),
        input(&of) {
    estimate_limits = limits_of<first_pass>(
        R::parts::size > 1                       ? tuning::tiles_per_lane_several_totals
        : Input::arranged == arrangement::ragged ? tuning::tiles_per_lane_ragged
                                                 : tuning::tiles_per_lane,
        tuning::lines_warps_per_multiprocessor, warp_size);
    if constexpr (has_sums) {
      using second_pass = exact_pass<parts, Input>;
      exact_limits = limits_of<second_pass>(
          second_pass::limbs > tuning::few_limbs ? tuning::tiles_per_lane_many_limbs
                                                 : tuning::tiles_per_lane_few_limbs,
          tuning::lines_exact_blocks_per_multiprocessor * second_pass::threads / warp_size,
          tuning::exact_lines_across);
      skips_pass_one = wants_exact_totals<R> ||
                       ((is_retry || !device->has_fast_doubles) &&
                        of.most_elements / of.count >= tuning::least_line_to_skip_estimate);
    }
    const std::size_t most = tuning::most_crew_elements_in_lines;
    if (has_several_steps && allows_crews && !skips_pass_one &&
        of.count <= most / tuning::crew_cost_of_a_line &&
        of.most_elements <= most - of.count * tuning::crew_cost_of_a_line) {
      plan_crew();
    }
  }

  void launch_crew([[maybe_unused]] std::byte* scratch,
                   [[maybe_unused]] const destination<result>& out) const {
    if constexpr (has_several_steps) {
      const auto first = schedule_for<Input>::of(*input, crew_limits);
      auto second = first;
      if constexpr (has_sums) {
        schedule_limits limits = exact_limits;
        limits.items = smaller(limits.items, crew_limits.items);
        second = schedule_for<Input>::of(*input, limits);
      }
      const std::size_t threads =
          larger(first.items() * warp_size, Input::always_valid ? 0 : input->count);
      launch_crew_kernel<lines_crew_kernel<R, Input>>(
          call, where, crew_blocks(divide_up(threads, tuning::crew_threads), blocks_in_crew),
          tuning::crew_threads, reduction, *input, first, second,
          reinterpret_cast<lines_scratch*>(scratch), out, lines_work::both_passes);
    }
  }

  void launch_estimate(std::byte* scratch, const destination<result>& out) const {
    if constexpr (is_matrix<Input>) {
      if (input->length(0) <= smaller(short_row_room<Input>, tuning::most_in_short_row)) {
        constexpr unsigned threads = tuning::loop_threads;
        launch_kernel(
            call, where, short_rows_kernel<first_pass, R, Input>,
            {blocks_covering(input->count, short_rows_at_once<R, Input> * threads), threads},
            reduction, *input, reinterpret_cast<lines_scratch*>(scratch), out);
        return;
      }
    }
    launch_short_segments(scratch, out, false);
    // A schedule that splits lines has fewer than 2 * limits.items items, so each of them gets a
    // warp. Where there are more items than warps, the warps loop over them.
    const auto schedule = schedule_for<Input>::of(*input, estimate_limits);
    const std::size_t warps = smaller(schedule.items(), 2 * estimate_limits.items);
    launch_kernel(
        call, where, lines_kernel<first_pass, R, Input>,
        {blocks_covering(warps * warp_size, tuning::lines_threads), tuning::lines_threads},
        reduction, *input, schedule, reinterpret_cast<lines_scratch*>(scratch), out);
  }

  void launch_exact(std::byte* scratch, const destination<result>& out, which_results which) const {
    if (skips_pass_one && !out.options.is_retry) {
      launch_short_segments(scratch, out, true);
    }
    constexpr unsigned threads = exact_pass<parts, Input>::threads;
    const auto schedule = schedule_for<Input>::of(*input, exact_limits);
    const std::size_t warps = smaller(schedule.items(), exact_limits.items);
    launch_kernel(call, where, lines_crew_kernel<R, Input>,
                  {blocks_covering(warps * warp_size, threads), threads}, reduction, *input,
                  schedule, schedule, reinterpret_cast<lines_scratch*>(scratch), out,
                  which == which_results::all ? lines_work::exact_all
                                              : lines_work::exact_undecided);
  }

private:
  static constexpr bool has_several_steps = has_sums || !Input::always_valid || has_gathers<Input>;

  /// The lanes get as few elements each as will keep one wave of them busy.
  void plan_crew() {
    blocks_in_crew =
        crew_blocks(crew::most_blocks, tuning::least_crew_blocks * device->multiprocessors);
    const std::size_t warps = std::size_t{blocks_in_crew} * tuning::crew_threads / warp_size;
    crew_limits = estimate_limits;
    crew_limits.items = warps;
    crew_limits.least_slices = 1;
    crew_limits.lane_elements =
        clamped(divide_up(2 * input->most_elements, warps * warp_size),
                smaller(tuning::least_crew_lane_elements, estimate_limits.lane_elements),
                estimate_limits.lane_elements);
    crew_limits.least_slice = first_pass::tiles::per_thread;
    crew_limits.most_across = static_cast<unsigned>(std::bit_ceil(
        clamped(divide_up(input->count, warps), tuning::least_crew_lines_across, warp_size)));
    crew_limits.least_team =
        smaller(warps * warp_size / input->count,
                input->most_elements / input->count / tuning::least_crew_lane_elements);
  }

  /// For segments, this must run before lines_kernel, to tell it whether it can search the offsets.
  void launch_short_segments([[maybe_unused]] std::byte* scratch,
                             [[maybe_unused]] const destination<result>& out,
                             [[maybe_unused]] bool only_checks) const {
    if constexpr (!Input::always_valid) {
      const auto blocks = static_cast<unsigned>(
          smaller(blocks_covering(input->count, tuning::loop_threads),
                  tuning::short_blocks_per_multiprocessor * device->multiprocessors));
      launch_kernel(call, where, short_segments_kernel<first_pass, R, Input>,
                    {blocks, tuning::loop_threads}, reduction, *input,
                    reinterpret_cast<lines_scratch*>(scratch), out, only_checks);
    }
  }

  template <class Pass>
  [[nodiscard]] schedule_limits limits_of(std::size_t tiles_per_lane,
                                          std::size_t warps_per_multiprocessor,
                                          unsigned most_across) const {
    return {tiles_per_lane * Pass::tiles::per_thread,
            tuning::least_tiles_in_slice * Pass::tiles::per_thread,
            smaller(warps_per_multiprocessor * device->multiprocessors,
                    lines_scratch::most_tickets / 2),
            lines_scratch::partial_bytes / sizeof(typename Pass::stored), most_across};
  }
};

/// Waits for each line's mailbox, copies the results to `out`, and merges their defects into
/// `found`.
template <class T>
[[gnu::noinline]] verdict collect_lines(call_name call, const gpu_place& where,
                                        const mailbox<T>* boxes, std::size_t count, T* out,
                                        first_defect& found) {
  bool undecided = false;
  for (std::size_t line = 0; line < count; ++line) {
    const answer<T> got = boxes[line].collect(call, where);
    std::memcpy(out + line, &got.value, sizeof got.value);
    found.merge(first_defect::at(line, got.why));
    undecided = undecided || needs_pass_two(got.value);
  }
  return undecided ? verdict::undecided : verdict::decided;
}

/// The job for results that are few enough to be posted to the host. Pass two redoes them all,
/// because its kernel cannot see the mailboxes to tell which were undecided.
template <class Plan>
struct lines_mailbox_job {
  static constexpr bool has_sums = Plan::has_sums;
  using result = Plan::result;

  const Plan* plan;
  std::byte* scratch;
  std::byte* pinned;
  result* out;
  first_defect found{};

  verdict pass_one() {
    auto* const boxes = mailbox<result>::emptied(pinned, plan->input->count);
    plan->launch_estimate(scratch, {boxes, {}, {}});
    return collect_lines(plan->call, plan->where, boxes, plan->input->count, out, found);
  }

  void pass_two(which_results /*which*/) {
    auto* const boxes = mailbox<result>::emptied(pinned, plan->input->count);
    plan->launch_exact(scratch, {boxes, {}, {}}, which_results::all);
    collect_lines(plan->call, plan->where, boxes, plan->input->count, out, found);
  }

  [[nodiscard]] bool prefers_pass_two() const { return plan->skips_pass_one; }
};

/// Reduces each line into the host memory at `out`, waits, and returns the first defect. A few
/// results come through mailboxes, and more through a temporary device array.
template <reduction R, class Input>
first_defect lines_to_host(const lines_plan<R, Input>& plan, typename R::result* out) {
  using result = R::result;
  using plan_type = lines_plan<R, Input>;
  const std::size_t count = plan.input->count;
  lease scratch = take_scratch_and_mailbox(plan.call, plan.where, plan.device->lines_scratch);
  first_defect found;
  if (count <= lines_scratch_size.mailbox_bytes / sizeof(mailbox<result>)) {
    lines_mailbox_job<plan_type> job{&plan, scratch->device, scratch->host, out};
    two_passes(job);
    found = job.found;
    if constexpr (!Input::always_valid) {
      wait_for(plan.call, plan.where); // warps that have no work may still be searching the offsets
    }
  } else {
    // The results go to device memory, after a header that holds the first defect.
    constexpr std::size_t header = 256;
    const temporary_array<std::byte, gpu> memory(plan.call, header + count * sizeof(result),
                                                 plan.where);
    auto* const defects = reinterpret_cast<first_defect*>(memory.data());
    auto* const results = reinterpret_cast<result*>(memory.data() + header);
    // Only offsets, and a tally such as an integer total, can have a defect that is reported.
    constexpr bool may_fail = !Input::always_valid || !R::parts::has_sums;
    if constexpr (may_fail) {
      runtime<gpu>::set_bytes(plan.call, defects, std::byte{0}, sizeof found, plan.where);
    }
    detail::enqueue_passes(plan, scratch->device,
                           destination<result>{nullptr, {results, 1}, {defects}});
    runtime<gpu>::download(plan.call, out, results, count * sizeof(result), plan.where);
    if constexpr (may_fail) {
      runtime<gpu>::download(plan.call, &found, defects, sizeof found, plan.where);
    }
  }
  finish_collecting(plan.call, plan.where, *plan.device, scratch);
  return found;
}

/// Enqueues the reduction of each line into the device memory at `out`, and does not wait.
template <class Plan>
void lines_to_device(const Plan& plan, result_array<typename Plan::result> out,
                     const line_options& options = {}) {
  on_gpu::enqueue_to_device<lines_scratch>(
      plan, plan.device->lines_scratch, destination<typename Plan::result>{nullptr, out, options},
      out, plan.input->count);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
