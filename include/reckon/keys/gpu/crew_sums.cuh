// A small sum or mean by key in one launch, with both passes and its report of a bad key.
#pragma once

#include <reckon/gpu/kernels/crew.cuh>
#include <reckon/gpu/kernels/launch.cuh>
#include <reckon/gpu/kernels/line_results.cuh>
#include <reckon/gpu/runtime/scratch.hpp>
#include <reckon/keys/gpu/band_kernels.cuh>
#include <reckon/keys/limb_planes.hpp>

#include <cuda_runtime.h>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The exact sum of one undecided bin. It has the layout of limb_planes of size 1.
template <real T>
struct exact_bin {
  using format = limb_planes<T>::format;

  planes_header header;
  long_accumulator<format> sum;

  __device__ void add(T x) { limb_planes<T>{&header, 1}.add(0, x); }

  /// Atomic additions may leave any value in a limb, and rounding needs room for carries.
  __device__ limb_span<format> carried() {
    std::int64_t carry = 0;
#pragma unroll 1
    for (int i = 0; i + 1 < format::limb_count; ++i) {
      const std::int64_t limb = sum.limbs[i];
      sum.limbs[i] = digit_of<format>(limb) + carry;
      carry = carry_of<format>(limb);
    }
    sum.limbs[format::limb_count - 1] += carry;
    return sum.span();
  }
};

/// Where a crew's bins lie.
struct crew_bins {
  std::uint64_t* words;
  bool are_zero; ///< at the start; the kernel must then leave them so
  /// For pass two, which may take over the bins' digits. If this cannot hold every undecided bin,
  /// that pass goes in rounds.
  std::uint64_t* room;
  std::size_t room_bytes;
};

/// The steps, for one block.
template <unsigned Threads, class Rows, class Finisher>
class crew_sums {
  using term = Rows::payload;

public:
  __device__ crew_sums(const Rows& rows, const Finisher& finish, const crew_bins& memory,
                       lines_scratch* common)
      : rows_(rows), finish_(finish), memory_(memory), team_(&common->meeting),
        status_(reinterpret_cast<keyed_status*>(&common->notes)) {
    static_assert(sizeof(keyed_status) <= sizeof common->notes);
  }

  __device__ void run(const key_report& report) {
    const unsigned sampled = sampled_level();
    const bool has_guess = sampled > sum_band<term>::level_of(0);
    if (!has_guess) { // the input is so sparse that its sample has only zeros
      publish_level(highest_level_of<Threads>(rows_), status_);
    }
    if (!memory_.are_zero) {
      zero(memory_.words, rows_.bins * grid_bins::words_per_bin);
    }
    if ((!has_guess || !memory_.are_zero) && !team_.meet()) {
      return;
    }
    const sum_band<term> band(has_guess
                                  ? sum_band<term>::above(sampled, tuning::levels_above_sample)
                                  : status_->highest_level,
                              rows_.size);
    add_to_bins(band);
    // One block finishes a few bins in less time than a meeting takes.
    const bool leader_finishes = rows_.bins <= Threads;
    if (!leader_finishes) {
      if (!team_.meet()) {
        return;
      }
      finish_bins(band, team_.place());
    }
    if (!team_.meet([this, &band, &report, leader_finishes] {
          if (leader_finishes) {
            finish_bins(band, {0, 1});
            __syncthreads(); // the status must count every undecided bin
          }
          return threadIdx.x == 0 && close_pass_one(report);
        })) {
      return;
    }
    const auto room = static_cast<unsigned>(memory_.room_bytes / sizeof(exact_bin<term>));
    const unsigned undecided = status_->any_undecided;
#pragma unroll 1
    for (unsigned first = 0; first < undecided; first += room) {
      if (first != 0) {
        team_.meet();
      }
      add_exactly(first, smaller<unsigned>(room, undecided - first));
    }
  }

private:
  [[nodiscard]] __device__ grid_bins bins() const {
    return {memory_.words, rows_.bins, rows_.size, status_};
  }

  [[nodiscard]] __device__ std::size_t share_end(unsigned blocks_before) const {
    const auto each = (static_cast<unsigned>(rows_.size) - 1) / team_.place().blocks + 1;
    return smaller(rows_.size, std::size_t{blocks_before} * each);
  }
  [[nodiscard]] __device__ std::size_t begin() const { return share_end(team_.place().block); }
  [[nodiscard]] __device__ std::size_t end() const { return share_end(team_.place().block + 1); }

  /// Calls visit(i) for this thread's share of the indices below `count`.
  template <class Visit>
  __device__ static void for_each(block_place at, std::size_t count, const Visit& visit) {
#pragma unroll 1
    for (unsigned i = at.block * Threads + threadIdx.x; i < count; i += at.blocks * Threads) {
      visit(i);
    }
  }

  __device__ void zero(std::uint64_t* words, std::size_t count) const {
    for_each(team_.place(), count, [words](unsigned i) { words[i] = 0; });
  }

  /// Finding the highest level would take a meeting, so each block reads the same sample of rows,
  /// one from each of `Threads` stretches. A term above the band leaves its bin to pass two.
  [[nodiscard]] __device__ unsigned sampled_level() const {
    __shared__ unsigned of_warp[Threads / warp_size];
    const unsigned each = (static_cast<unsigned>(rows_.size) - 1) / Threads + 1;
    const unsigned row = threadIdx.x * each + __umulhi(threadIdx.x * 0x9E3779B9U, each);
    const keyed_term<term> got = rows_[smaller(row, rows_.size - 1)];
    const unsigned level =
        highest_in_warp(got.key < most_bins ? sum_band<term>::level_of(got.payload) : 0);
    if (threadIdx.x % warp_size == 0) {
      of_warp[threadIdx.x / warp_size] = level;
    }
    __syncthreads();
    return highest_in_warp(of_warp[threadIdx.x % (Threads / warp_size)]);
  }

  /// The terms of one bin take turns in global memory, so a common key must not go straight there.
  /// Each bin in shared memory belongs to the first key that asks for it, which a common key is
  /// likely to be. With few bins, every key has its own.
  __device__ void add_to_bins(const sum_band<term>& band) const {
    constexpr unsigned room = tuning::bins_in_crew_block;
    constexpr unsigned no_owner = ~0U;
    __shared__ band_bin own[room];
    __shared__ unsigned owners[room];
    const bool has_room = rows_.bins <= room;
    const auto used = smaller<unsigned>(static_cast<unsigned>(rows_.bins), room);
    for (unsigned i = threadIdx.x; i < used; i += Threads) {
      own[i] = band_bin::empty();
      owners[i] = has_room ? i : no_owner;
    }
    add_rows<Threads>(
        rows_, begin(), end(), status_, [this, &band, has_room](unsigned key, term x) {
          const unsigned owner = has_room ? key : atomicCAS(&owners[key % room], no_owner, key);
          if (owner == key || owner == no_owner) {
            band.template add<Finisher::needs_count>(own[key % room], x);
          } else {
            const grid_bin shared_by_all{bins(), key, band.digits()};
            band.template add<Finisher::needs_count>(shared_by_all, x);
          }
        });
    for (unsigned i = threadIdx.x; i < used; i += Threads) {
      if (const band_total total = own[i].total(); total.state != 0) {
        bins().add(owners[i], total, band.digits());
      }
    }
  }

  /// Leaves each state zero. For an undecided bin, its halves instead hold one more than the bin's
  /// rank among those, and its count.
  __device__ void finish_bins(const sum_band<term>& band, block_place at) const {
    const bool has_bad_key = status_->first_bad.get() != npos;
    for_each(at, rows_.bins, [this, &band, has_bad_key](unsigned bin) {
      const band_total total = bins().total_of(bin, band.digits(), memory_.are_zero);
      const std::size_t count = count_for<Finisher>(total);
      std::uint64_t note = 0;
      if (has_bad_key) {
        finish_.spoil(bin);
      } else if (const auto value = finish_.value_of(bin, count, band.enclose(total));
                 needs_pass_two(value)) {
        note = std::uint64_t{atomic_add(status_->any_undecided, 1U) + 1} << 32 | count;
      } else {
        finish_.store(bin, value);
      }
      if (note != 0 || bins().state_of(bin) != 0) {
        bins().state_of(bin) = note;
      }
    });
  }

  /// Returns whether any bin is undecided, and otherwise leaves the status zero for the next call.
  [[nodiscard]] __device__ bool close_pass_one(const key_report& report) const {
    const keyed_status found = *status_;
    if (report.first_bad != nullptr) {
      *report.first_bad = found.first_bad.get();
    }
    if (report.status != nullptr) { // the host copies its padding too
      std::memset(static_cast<void*>(report.status), 0, sizeof *report.status);
      report.status->first_bad = found.first_bad;
    }
    if (found.any_undecided == 0) {
      *status_ = {};
    }
    return found.any_undecided != 0;
  }

  /// One round of pass two, for `count` undecided bins from rank `first` on.
  __device__ void add_exactly(unsigned first, unsigned count) {
    auto* const sums = reinterpret_cast<exact_bin<term>*>(memory_.room);
    const auto slot_of = [this, first](unsigned bin) {
      return static_cast<unsigned>(bins().state_of(bin) >> 32) - 1 - first;
    };
    zero(memory_.room, count * sizeof(exact_bin<term>) / 8);
    team_.meet([this] {
      if (threadIdx.x == 0) { // every block has read it by now
        *status_ = {};
      }
      return true;
    });
    for_each(team_.place(), rows_.size, [this, sums, &slot_of, count](unsigned row) {
      if (const keyed_term<term> got = rows_[row]; got.key < most_bins) {
        if (const unsigned slot = slot_of(got.key); slot < count) {
          sums[slot].add(got.payload);
        }
      }
    });
    team_.meet();
    for_each(team_.place(), rows_.bins, [this, sums, &slot_of, count](unsigned bin) {
      if (const unsigned slot = slot_of(bin); slot < count) {
        exact_bin<term> own = sums[slot]; // rounding would be slow in global memory
        auto totals = detail::tuple_of(own.carried());
        if (finish_.seeds != nullptr) {
          member<0>(totals).add(static_cast<term>(finish_.seeds[bin * finish_.step]));
        }
        const std::size_t terms =
            static_cast<std::uint32_t>(bins().state_of(bin)) + (finish_.seeds != nullptr ? 1 : 0);
        bins().state_of(bin) = 0;
        finish_.store(bin, conclude(finish_.reduction, terms, totals).value);
      }
    });
  }

  const Rows& rows_;
  const Finisher& finish_;
  const crew_bins& memory_;
  crew team_;
  keyed_status* status_; ///< its any_undecided counts the undecided bins
};

template <unsigned Threads, class Rows, class Finisher>
__global__ void __launch_bounds__(Threads, 1)
    crew_sums_kernel(Rows rows, Finisher finish, key_report report, crew_bins memory,
                     lines_scratch* common) {
  await_earlier_kernels();
  crew_sums<Threads, Rows, Finisher>(rows, finish, memory, common).run(report);
}

inline constexpr std::size_t crew_bin_bytes = 8 * grid_bins::words_per_bin;

/// Bins that do not fit in scratch must not outnumber the rows, so that memory follows the terms.
inline bool suits_crew_sums(std::size_t rows, std::size_t bins) {
  static_assert(tuning::most_crew_rows <= band_digits::most_additions);
  return allows_crews && rows != 0 && bins != 0 && rows <= tuning::most_crew_rows &&
         bins <= larger(lines_scratch::partial_bytes / crew_bin_bytes,
                        smaller(rows, tuning::most_crew_bins));
}

/// Enqueues the whole reduction, which must suit. It does not use the finisher's status.
template <class Rows, class Finisher>
void enqueue_crew_sums(call_name call, const gpu_place& where, const Rows& rows,
                       const Finisher& finish, const key_report& report) {
  constexpr unsigned threads = tuning::keyed_threads;
  const auto scope = enter(call, where);
  device_state& device = device_state::of(call, where);
  const bool has_few = rows.bins <= tuning::bins_in_crew_block;
  const std::size_t wanted =
      has_few ? divide_up(rows.size, larger(rows.bins, tuning::least_crew_block_rows))
              : divide_up(larger(rows.size, rows.bins), threads);
  queued_scratch scratch(call, where, device.lines_scratch);
  auto* const common = reinterpret_cast<lines_scratch*>(scratch.memory());
  auto* spare = reinterpret_cast<std::uint64_t*>(&common->partials);
  std::size_t spare_bytes = lines_scratch::partial_bytes;
  temporary_array<std::uint64_t, gpu> more;
  if (rows.bins * crew_bin_bytes > spare_bytes) {
    spare_bytes = rows.bins * crew_bin_bytes + rows.size * tuning::crew_room_for_a_row;
    more = {call, spare_bytes / 8, where};
    spare = more.data();
  }
  const crew_bins memory =
      rows.bins * crew_bin_bytes <= lines_scratch::zero_count
          ? crew_bins{reinterpret_cast<std::uint64_t*>(&common->zeros), true, spare, spare_bytes}
          : crew_bins{spare, false, spare + rows.bins, spare_bytes - 8 * rows.bins};
  launch_crew_kernel<crew_sums_kernel<threads, Rows, Finisher>>(
      call, where, crew_blocks(wanted, device.multiprocessors), threads, rows, finish, report,
      memory, common);
  scratch.launched(call);
}

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
