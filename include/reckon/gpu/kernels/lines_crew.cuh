// The kernel for pass two of lines. For a small input it takes pass one as well, as a crew, so that
// the call has one launch.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/gpu/kernels/device_results.cuh>
#include <reckon/gpu/kernels/exact_pass.cuh>
#include <reckon/gpu/kernels/lines_kernel.cuh>
#include <reckon/gpu/kernels/short_lines_kernels.cuh>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The work of lines_crew_kernel.
enum class lines_work : std::uint8_t { both_passes, exact_all, exact_undecided };

/// Takes pass one. Returns whether this block goes on to pass two.
template <reduction R, class Input>
__device__ bool estimate_lines(crew& team, const R& reduction, const Input& input,
                               const schedule_for<Input>& schedule, lines_scratch* common,
                               const destination<typename R::result>& out) {
  using pass = estimate_pass<parts_for<R, Input>, Input, true>;
  const auto unless_over = [&](bool goes_on) {
    return check_unless<Input>(goes_on, common->gathers, out.device, input.count);
  };
  if constexpr (!Input::always_valid) {
    note_findings(reduce_short_segments<pass, tuning::crew_threads>(reduction, input, common, out,
                                                                    false, team.place()),
                  common);
    if (!team.meet([&] {
          return unless_over(
              threadIdx.x == 0 &&
              ((publish_findings(common) & found_long_lines) != 0 || common->any_undecided != 0));
        })) {
      return false;
    }
    if ((common->findings & found_long_lines) == 0) {
      return true;
    }
  }
  reduce_lines<pass, tuning::crew_threads>(reduction, input, schedule, common, out, false,
                                           team.place());
  return (may_need_pass_two<R> || has_gathers<Input>) &&
         team.meet([&] { return unless_over(common->any_undecided != 0); });
}

/// For both passes, a block has tuning::crew_threads. For pass two alone it needs only that pass's.
template <reduction R, class Input, unsigned LeastBlocks = tuning::least_crew_blocks>
__global__ void __launch_bounds__(tuning::crew_threads, LeastBlocks)
    lines_crew_kernel(R reduction, Input input, schedule_for<Input> first,
                      schedule_for<Input> second, lines_scratch* common,
                      destination<typename R::result> out, lines_work work) {
  await_earlier_kernels();
  if (out.is_called_off() || (work == lines_work::exact_undecided && common->any_undecided == 0)) {
    return;
  }
  const bool is_crew = work == lines_work::both_passes;
  crew team(is_crew ? &common->meeting : nullptr);
  if (is_crew && !estimate_lines(team, reduction, input, first, common, out)) {
    return;
  }
  if constexpr (may_need_pass_two<R>) {
    using pass = exact_pass<parts_for<R, Input>, Input>;
    if (threadIdx.x >= pass::threads) { // there is no room for these warps' limbs
      return;
    }
    reduce_lines<pass, pass::threads>(reduction, input, second, common, out,
                                      work != lines_work::exact_all, team.place());
    if (work != lines_work::exact_all) {
      clear_marks<pass::threads>(common, team.place());
    }
    if (has_gathers<Input> && is_crew) {
      team.meet([&] {
        return check_unless<Input>(false, common->gathers, out.device, input.count, pass::threads);
      });
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
