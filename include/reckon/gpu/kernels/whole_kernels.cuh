// The kernels for an input with one result. Each takes any number of blocks up to its limit.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/gpu/kernels/device_results.cuh>
#include <reckon/gpu/kernels/estimate_pass.cuh>
#include <reckon/gpu/kernels/exact_pass.cuh>
#include <reckon/gpu/kernels/mailbox.cuh>
#include <reckon/gpu/kernels/tiles.hpp>
#include <reckon/gpu/runtime/device_state.hpp>

#include <cuda_runtime.h>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The layout of the scratch memory for a whole input. It is the same for every reduction, since
/// different reductions reuse one buffer.
struct whole_scratch {
  static constexpr std::size_t partial_bytes =
      whole_scratch_size.bytes - whole_scratch_size.zero_bytes;

  // These three members are zero between kernels.
  alignas(16) unsigned ticket;
  alignas(16) unsigned long long exact_totals[(whole_scratch_size.zero_bytes - 32 -
                                               sizeof(call_status) - sizeof(meeting_point)) /
                                              8];
  alignas(32) call_status gathers;
  meeting_point meeting;

  std::byte partials[partial_bytes];
};
static_assert(sizeof(whole_scratch) == whole_scratch_size.bytes);

/// The most blocks in pass two. Each adds less than 2^51 + 2^9 to a limb of the grid's totals, so
/// the limb stays below 2^62.
inline constexpr std::size_t most_exact_blocks = 2000;

/// Pass one of a small input. Each block posts its own totals, because the host merges a few totals
/// in less time than the blocks would take to find out which of them finished last.
template <class Pass, class Input>
__global__ void __launch_bounds__(tuning::posting_threads)
    posting_kernel(Input input, mailbox<typename Pass::stored>* host) {
  // Each thread totals its own elements. After the merge, thread 0 holds the block's totals.
  auto totals = Pass::empty();
  Pass::add(totals, input.formula, input.sources, 0, input.length,
            {threadIdx.x, tuning::posting_threads, blockIdx.x, gridDim.x});
  merge_block<tuning::posting_threads>(totals);
  if (threadIdx.x == 0) {
    host[blockIdx.x].post({totals});
  }
}

/// Merges the totals that each block has stored. Afterwards thread 0 holds the whole input's.
template <class Pass, unsigned Threads>
__device__ auto merge_partials(const typename Pass::stored* partials) {
  auto totals = Pass::empty();
  for (unsigned block = threadIdx.x; block < gridDim.x; block += Threads) {
    Pass::add_stored(totals, partials[block]);
  }
  merge_block<Threads>(totals);
  return totals;
}

/// Pass one. It posts the totals to `host` if that is not null, and otherwise writes the result to
/// `out`.
template <unsigned Threads, reduction R, class Input,
          class Pass = estimate_pass<parts_for<R, Input>, Input>>
__global__ void __launch_bounds__(Threads)
    estimate_kernel(R reduction, Input input, whole_scratch* common,
                    mailbox<typename Pass::stored>* host, typename R::result* out) {
  // Each thread totals its own elements. After the merge, thread 0 holds the block's totals.
  auto totals = Pass::empty();
  Pass::add(totals, input.formula, input.sources, 0, input.length,
            {threadIdx.x, Threads, blockIdx.x, gridDim.x});
  merge_block<Threads>(totals);

  // Each block stores its totals, and the last block to finish merges them all. Its thread 0 then
  // holds the whole input's totals. is_last_block is also the barrier between the two merge_blocks.
  if (gridDim.x > 1) {
    auto* partials = reinterpret_cast<Pass::stored*>(common->partials);
    if (threadIdx.x == 0) {
      partials[blockIdx.x] = totals;
    }
    if (!is_last_block(&common->ticket)) {
      return;
    }
    totals = merge_partials<Pass, Threads>(partials);
  }

  if (threadIdx.x == 0 && host != nullptr) {
    host->post({totals});
  } else if (threadIdx.x == 0) {
    *out = Pass::answer_of(reduction, input.length, totals).value;
  }
}

/// Adds the limb spans of all the block's threads to the grid's limbs. Thread i sums limb i across
/// the block. Every thread must have called carry(), and then passed a barrier.
template <class Format, int Threads>
__device__ void add_block_limbs(const limb_span<Format, Threads>& mine,
                                long_accumulator<Format>& grid) {
  const auto add_to = [&](unsigned i, std::int64_t amount) {
    if (amount != 0) {
      atomic_add(grid.limbs[i], amount);
    }
  };
  for (unsigned i = threadIdx.x; i < Format::limb_count; i += Threads) {
    const std::int64_t* row = &mine.limb(i) - threadIdx.x;
    std::int64_t sum = 0;
    for (unsigned thread = 0; thread < Threads; ++thread) {
      sum += row[(thread + i) % Threads]; // rotated, so that a warp spreads over the banks
    }
    // Moving the carry to the next limb keeps what a block adds to each limb to about one digit.
    if (i + 1 < Format::limb_count) {
      add_to(i + 1, take_carry<Format>(sum));
    }
    add_to(i, sum);
  }
}

/// Pass two, by blocks of Pass::threads. It posts the totals to `host` if that is not null, and
/// otherwise writes the result to `out`.
template <class Pass, reduction R, class Input>
__device__ void add_exactly(const R& reduction, const Input& input, whole_scratch* common,
                            mailbox<typename Pass::stored>* host, typename R::result* out,
                            block_place at) {
  using stored = Pass::stored;
  static_assert(sizeof(stored) <= sizeof(common->exact_totals) && sizeof(stored) % 8 == 0);

  // After this step, each thread holds the exact totals of its own elements.
  typename Pass::room room;
  auto mine = Pass::empty(room);
  Pass::add(mine, input.formula, input.sources, 0, input.length,
            {threadIdx.x, Pass::threads, at.block, at.blocks});

  // The block adds its threads' totals to the grid's, in scratch. Integer additions commute, so the
  // order does not matter.
  mine.for_each(*reinterpret_cast<stored*>(common->exact_totals),
                []<class Total>(Total& total, auto& grid) {
                  const bool leads = threadIdx.x % warp_size == 0;
                  if constexpr (!tally<Total> && !Pass::room::is_shared) {
                    Pass::merge_limbs(total, {warp_size, 1});
                    if (leads) {
                      grid.atomic_merge(total, total.seen());
                    }
                  } else if constexpr (!tally<Total>) {
                    total.carry();
                    Pass::merge_seen(total, {warp_size, 1});
                    if (leads) {
                      atomicOr(&grid.seen, total.seen());
                    }
                    __syncthreads(); // add_block_limbs reads every thread's carried limbs
                    add_block_limbs(total, grid);
                  } else {
                    Pass::merge_tallies(total, {warp_size, 1});
                    if (leads) {
                      grid.atomic_merge(total);
                    }
                  }
                });
  // Every thread's atomics must be done before thread 0 takes the block's ticket.
  __syncthreads();
  if (!is_last_block(&common->ticket, at.blocks)) {
    return;
  }

  // The last block moves the grid's totals to shared memory, and leaves zeros in scratch. Its
  // threads post the totals word by word, or else thread 0 computes the result from them.
  __shared__ stored all;
  for (unsigned i = threadIdx.x; i < sizeof(stored) / 8; i += Pass::threads) {
    const unsigned long long word = atomicExch(&common->exact_totals[i], 0);
    std::memcpy(reinterpret_cast<unsigned long long*>(&all) + i, &word, sizeof word);
    __threadfence(); // zero before posting, since the host may then lend the scratch again
    if (host != nullptr) {
      host->post_eight_bytes(i, word);
    }
  }
  __syncthreads();
  // The barrier above lets thread 0 read the words of `all` that other threads wrote.
  if (threadIdx.x == 0 && host == nullptr) {
    *out = conclude(reduction, input.length, all).value;
  }
}

/// Pass two. If `if_undecided` is set, it does nothing when `out` already holds a decided result.
template <reduction R, class Input, class Pass = exact_pass<parts_for<R, Input>, Input>>
__global__ void __launch_bounds__(Pass::threads)
    exact_kernel(R reduction, Input input, whole_scratch* common,
                 mailbox<typename Pass::stored>* host, typename R::result* out, bool if_undecided) {
  if (!if_undecided || needs_pass_two(*out)) {
    add_exactly<Pass>(reduction, input, common, host, out, block_place::in_grid());
  }
}

template <reduction R, class Input>
using crew_estimate_pass = estimate_pass<parts_for<R, Input>, Input, true>;

/// Both passes of a small input, which write the result to `out`.
template <reduction R, class Input>
__global__ void __launch_bounds__(tuning::crew_threads, 1)
    whole_crew_kernel(R reduction, Input input, whole_scratch* common, typename R::result* out) {
  using first = crew_estimate_pass<R, Input>;
  constexpr unsigned threads = tuning::crew_threads;
  await_earlier_kernels();
  crew team(&common->meeting);
  auto totals = first::empty();
  first::add(totals, input.formula, input.sources, 0, input.length,
             {threadIdx.x, threads, blockIdx.x, gridDim.x});
  merge_block<threads>(totals);
  auto* partials = reinterpret_cast<first::stored*>(common->partials);
  if (threadIdx.x == 0 && gridDim.x > 1) {
    partials[blockIdx.x] = totals;
  }
  const result_array<typename R::result> results{out, 1};
  [[maybe_unused]] const bool is_undecided = team.meet([&] {
    if (gridDim.x > 1) {
      totals = merge_partials<first, threads>(partials);
    }
    bool goes_on = false;
    if (threadIdx.x == 0) {
      const auto value = first::answer_of(reduction, input.length, totals).value;
      *out = value;
      goes_on = needs_pass_two(value);
    }
    return check_unless<Input>(goes_on, common->gathers, results, 1);
  });
  if constexpr (parts_for<R, Input>::has_sums) {
    using second = exact_pass<parts_for<R, Input>, Input, true>;
    if (!is_undecided ||
        threadIdx.x >= second::threads) { // there is no room for other warps' limbs
      return;
    }
    add_exactly<second>(reduction, input, common, nullptr, out, team.place());
    if constexpr (has_gathers<Input>) {
      team.meet([&] { return check_unless<Input>(false, common->gathers, results, 1); });
    }
  }
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
