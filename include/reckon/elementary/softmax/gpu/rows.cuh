// The GPU's softmax of contiguous rows, in one kernel. A team of threads takes each row, and reads
// it three times, of which the last two come from a cache. A team is part of a warp, or a whole
// block. For shares, the third reading is of the weights, if there is room to keep them.
#pragma once

#include <reckon/elementary/softmax/formulas.hpp>
#include <reckon/elementary/tuning.hpp>
#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/gpu/kernels/packs.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::elementary {

/// The threads that share a row.
struct row_team {
  unsigned size;

  [[nodiscard]] __device__ unsigned member() const { return threadIdx.x & (size - 1); }

  /// Gives every thread its team's totals, and lets it see the team's writes. The whole block must
  /// call this, and two calls for one type need a barrier between them.
  template <class Totals>
  __device__ void merge(Totals& totals) const {
    __shared__ Totals of_warp[warp_size];
    on_gpu::merge_team(totals, {smaller<unsigned>(size, warp_size), 1});
    if (size > warp_size && threadIdx.x % warp_size == 0) {
      of_warp[threadIdx.x / warp_size] = totals;
    }
    meet();
    if (size > warp_size) {
      totals = of_warp[threadIdx.x & (size / warp_size - 1)];
      on_gpu::merge_team(totals, {size / warp_size, 1});
    }
  }

  __device__ void meet() const { size > warp_size ? __syncthreads() : __syncwarp(); }

  /// Calls use(position, pack) for the thread's share of a row, loading `Ahead` packs at a time.
  template <unsigned Ahead, class T, class Use>
  __device__ void for_each_pack(const T* row, unsigned length, const Use& use) const {
    constexpr unsigned width = pack_width<T>;
    const auto layout = pack_layout<width>::of(row, length);
    const auto packs = static_cast<unsigned>(layout.packs);
    const array_source<T> aligned{row + layout.before};
#pragma unroll 1
    for (unsigned first = member(); first < packs; first += Ahead * size) {
      pack<T, width> loaded[Ahead];
#pragma unroll
      for (unsigned i = 0; i < Ahead; ++i) {
        // Past the end it loads its own pack again, since another thread may be writing any other.
        const unsigned next = first + i * size;
        loaded[i] = load_aligned<width>(aligned, (next < packs ? next : first) * width);
      }
#pragma unroll
      for (unsigned i = 0; i < Ahead; ++i) {
        if (first + i * size < packs) {
          use(static_cast<unsigned>(layout.before) + (first + i * size) * width, loaded[i]);
        }
      }
    }
#pragma unroll 1
    for (unsigned single = member(); single < layout.singles; single += size) {
      const auto at = static_cast<unsigned>(layout.index_of_single(single));
      use(at, detail::load_each<1>(array_source<T>{row}, at));
    }
  }
};

/// Returns change(x) for each element x of a pack.
template <class T, std::size_t Width, class Change>
__device__ auto changed(const pack<T, Width>& all, const Change& change) {
  pack<decltype(change(term_type<T>{})), Width> made;
#pragma unroll
  for (std::size_t i = 0; i < Width; ++i) {
    made.values[i] = change(detail::as_term(all.values[i]));
  }
  return made;
}

/// Returns weight_of() each element of a pack.
template <class T, std::size_t Width>
__device__ auto weights_of(const pack<T, Width>& all, term_type<T> top) {
  const auto steps =
      elementary::changed(all, [top](term_type<T> x) { return elementary::subtracted(x, top); });
  pack<term_type<T>, Width> weights;
  elementary::evaluate_each<exp_function>(weights.values, steps.values);
  return weights;
}

/// Bounds on a sum of doubles differ only if both have been rounded, so the sum then lies strictly
/// between them. That decides the total of a peaked row, in which two weights make a tie and the
/// rest are too small to move the lower bound. An even bound moves by a whole place, and may pass
/// the sum. It passes no tie, since those are even too as long as the sum does not cancel.
__device__ inline void exclude_ends(enclosure<0>& sum) {
  if (is_below(sum.down, sum.up)) {
    const auto least = from_bits<double>(1);
    sum = {add_to_odd(sum.down, least), add_to_odd(sum.up, -least)};
  }
}

/// Adds a whole row alone. Bounds fail only for a total that is within about 2^-20 last places of a
/// tie, so this seldom runs.
template <class Rows, class T>
__device__ __noinline__ Rows::term total_exactly(const T* row, unsigned length,
                                                 typename Rows::term top, bool are_weights) {
  using term = Rows::term;
  long_accumulator<fixed_point<term, 1>> sum{};
  auto limbs = sum.span();
#pragma unroll 1
  for (unsigned i = 0; i < length; ++i) {
    limbs.reserve(1);
    limbs.add(are_weights ? as_term(row[i]) : elementary::weight_of(as_term(row[i]), top));
  }
  return elementary::exact_total<Rows::form, term>(limbs);
}

/// Returns where a team keeps the weights of its row `x`, or null. Shared memory spares the L2
/// cache a write and a read, but that of doubles would leave room for too few blocks.
template <class Rows, class T, class Out>
__device__ Rows::term* room_for_weights(const Rows& rows, row_team team, const T* x, Out* out) {
  using term = Rows::term;
  if constexpr (Rows::form == softmax_form::shares && std::same_as<term, float>) {
    constexpr unsigned width = pack_width<term>;
    constexpr unsigned room =
        tuning::usual_softmax_block * (tuning::softmax_elements_in_thread + width);
    __shared__ __align__(widest_access) term all[room];
    // A row's weights are aligned as its elements are.
    const auto pitch = static_cast<unsigned>(divide_up(rows.length + width - 1, width) * width);
    if (blockDim.x / team.size * pitch <= room) {
      const auto before = pack_layout<pack_width<T>>::of(x, rows.length).before;
      return &all[threadIdx.x / team.size * pitch + (0 - before) % width];
    }
  }
  if constexpr (Rows::keeps_weights) {
    return out;
  } else {
    return nullptr;
  }
}

/// Counts the weights that are 1.
struct unit_count {
  unsigned count;

  __device__ void merge(unit_count other) { count += other.count; }
};

template <class Rows>
__global__ void __launch_bounds__(tuning::softmax_threads<typename Rows::term>)
    softmax_kernel(Rows rows, row_team team) {
  using term = Rows::term;
  using result = std::remove_pointer_t<decltype(rows.out)>;
  constexpr softmax_form form = Rows::form;
  const std::size_t row =
      std::size_t{blockIdx.x} * (blockDim.x / team.size) + threadIdx.x / team.size;
  const bool exists = row < rows.count;
  const auto length = static_cast<unsigned>(exists ? rows.length : 0);
  const auto* const x = rows.first + (exists ? row : 0) * rows.step;
  result* const out =
      rows.out + (exists ? row : 0) * (form == softmax_form::log_total ? 1 : length);
  term* const kept = elementary::room_for_weights(rows, team, x, out);
  const bool keeps = Rows::keeps_weights || kept != nullptr;
  on_gpu::await_earlier_kernels();

  auto highest = detail::tuple_of(top_tally<term>::empty());
  team.for_each_pack<4>(x, length, [&highest](unsigned, const auto& all) {
#pragma unroll
    for (const auto& each : all.values) {
      member<0>(highest).add(detail::as_term(each), 0);
    }
  });
  team.merge(highest);
  const auto top = member<0>(highest).template value<term>();

  // The weights of 1 are counted apart, so that taking one of them away cancels nothing.
  auto sums =
      detail::tuple_of(enclosure < std::same_as<term, double> ? 1 : 0 > ::empty(), unit_count{});
  team.for_each_pack<tuning::softmax_packs_ahead>(x, length, [&](unsigned at, const auto& all) {
    const auto weights = elementary::weights_of(all, top);
    // With a range-based loop, nvcc would also write the pack to local memory.
#pragma unroll
    for (std::size_t i = 0; i < std::extent_v<decltype(weights.values)>; ++i) {
      const term weight = weights.values[i];
      const bool is_unit = form != softmax_form::shares && to_bits(weight) == to_bits(term{1});
      member<0>(sums).add(is_unit ? 0 : weight);
      member<1>(sums).count += is_unit ? 1 : 0;
    }
    if (keeps) {
      detail::store(kept + at, weights);
    }
  });
  team.merge(sums);
  if constexpr (form != softmax_form::shares) {
    member<0>(sums).add(static_cast<double>(member<1>(sums).count) - 1);
  }
  elementary::exclude_ends(member<0>(sums).tail());
  term total = is_finite(top) ? rounded<term>(member<0>(sums)) : canonical_nan<term>();
  if (is_undecided(total)) {
    total = keeps ? elementary::total_exactly<Rows>(kept, length, top, true)
                  : elementary::total_exactly<Rows>(x, length, top, false);
  }
  const term scale = elementary::scale_of<form>(total);

  if constexpr (form == softmax_form::log_total) {
    if (exists && team.member() == 0) {
      *out = elementary::log_total<result>(top, scale);
    }
  } else {
    team.meet(); // no thread is still adding the row
    if (keeps) {
      team.for_each_pack<2>(kept, length, [&](unsigned at, const auto& all) {
        detail::store(out + at, elementary::changed(all, [scale](term each) {
                        return elementary::share_from<form, result>(each, scale);
                      }));
      });
    } else {
      team.for_each_pack<form == softmax_form::shares ? 1 : 4>(
          x, length, [&](unsigned at, const auto& all) {
            detail::store(out + at, elementary::changed(all, [top, scale](term each) {
                            return elementary::share_of<form, result>(each, top, scale);
                          }));
          });
    }
  }
}

template <>
struct RECKON_DETAIL_LOCAL row_loop<gpu> {
  static constexpr std::size_t longest = tuning::longest_softmax_row;

  template <class Rows>
  static void run(call_name call, const place<gpu>& where, const Rows& rows) {
    const auto scope = on_gpu::enter(call, where);
    const auto threads_for = [&rows](std::size_t each) {
      return std::bit_ceil(divide_up(rows.length, each));
    };
    std::size_t size = threads_for(tuning::softmax_elements_in_thread);
    if (rows.count * size < tuning::few_softmax_threads) {
      size = threads_for(4);
    }
    const row_team team{static_cast<unsigned>(smaller(size, tuning::most_softmax_threads))};
    const unsigned threads = team.size > warp_size ? team.size : tuning::usual_softmax_block;
    constexpr std::size_t most_rows = on_gpu::most_blocks;
    for (Rows part = rows; part.count > 0;) {
      const std::size_t left = std::exchange(part.count, smaller(part.count, most_rows));
      on_gpu::launch_crew_kernel<softmax_kernel<Rows>>(
          call, where, on_gpu::blocks_covering(part.count, threads / team.size), threads, part,
          team);
      part.first += part.count * part.step;
      part.out += part.count * (Rows::form == softmax_form::log_total ? 1 : part.length);
      part.count = left - part.count;
    }
  }
};

} // namespace reckon::detail::elementary
#pragma GCC visibility pop
