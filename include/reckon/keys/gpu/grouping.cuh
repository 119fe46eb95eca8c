// The host's side of work by key on the GPU: it plans the passes of a partition, and the sums of
// its buckets.
#pragma once

#include <reckon/gpu/kernels/launch.cuh>
#include <reckon/gpu/runtime/runtime.hpp>
#include <reckon/keys/gpu/band_kernels.cuh>
#include <reckon/keys/gpu/block_grouping.cuh>
#include <reckon/keys/gpu/crew_sums.cuh>
#include <reckon/keys/gpu/partition_kernels.cuh>

#include <cuda_runtime.h>

#include <bit>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// keys/cpu/grouping.hpp documents each member, and keyed_call the two for one launch. The rows are
/// partitioned by the top bits of their keys first. estimate_sums() stops once a bucket's bins fit
/// in shared memory, and finish() goes on from there.
template <class Rows>
class grouping<gpu, Rows> {
  using payload = Rows::payload;
  using stored_rows = on_gpu::stored_rows<payload>;
  static constexpr unsigned threads = tuning::keyed_threads;

public:
  grouping(call_name call, const place<gpu>& where, const Rows& rows, keyed_status* status)
      : call_(call), where_(where), scope_(on_gpu::enter(call, where)),
        device_(&on_gpu::device_state::of(call, where)), rows_(rows), status_(status),
        shift_(static_cast<unsigned>(std::bit_width(larger(rows.bins, 1) - 1))) {}

  static bool suits_one_launch(const Rows& rows) {
    return on_gpu::suits_crew_sums(rows.size, rows.bins);
  }

  template <class Finisher>
  static void sum_at_once(call_name call, const place<gpu>& where, const Rows& rows,
                          const Finisher& finish, const key_report& report) {
    on_gpu::enqueue_crew_sums(call, where, rows, finish, report);
  }

  [[nodiscard]] bool suits_estimate() const { return rows_.bins != 0; }

  template <class Finisher>
  void estimate_sums(const Finisher& finish) {
    zero_status_once();
    const std::size_t room =
        smaller(device_->most_shared_bytes / sizeof(band_bin), tuning::most_band_bins);
    const auto shift = static_cast<unsigned>(std::bit_width(room) - 1);
    if (shift_ > shift) {
      partition_to(shift, false);
    }

    const temporary_array<std::uint64_t, gpu> words(
        call_, rows_.bins * on_gpu::grid_bins::words_per_bin, where_);
    const on_gpu::grid_bins bins{words.data(), rows_.bins, rows_.size, status_};
    if (has_stored_rows()) {
      words.zero(call_);
      add_to_bins<Finisher::needs_count>(stored(), bins);
    } else {
      launch(on_gpu::level_kernel<threads, Rows>, reading_blocks(), rows_, bins);
      add_to_bins<Finisher::needs_count>(rows_, bins);
    }
    on_gpu::launch_kernel(
        call_, where_, on_gpu::finish_bins_kernel<payload, Finisher>,
        {on_gpu::blocks_covering(rows_.bins, tuning::loop_threads), tuning::loop_threads}, bins,
        finish);
  }

  grouped<payload, gpu> finish(bool if_undecided) {
    if (on_gpu::allows_crews && !has_status_ && rows_.size <= tuning::most_rows_for_one_block &&
        rows_.bins <= tuning::most_bins_for_one_block) {
      done_ = {{call_, rows_.size, where_}, {call_, rows_.bins + 1, where_}};
      launch(on_gpu::block_grouping_kernel<threads, settled_rows<Rows>>, 1,
             settled_memory(call_, rows_, where_).rows(), done_.payloads.data(),
             done_.offsets.data(), status_);
      return std::move(done_);
    }
    zero_status_once();
    partition_to(0, if_undecided);
    return std::move(done_);
  }

private:
  [[nodiscard]] bool has_stored_rows() const { return done_.offsets.data() != nullptr; }
  [[nodiscard]] std::size_t buckets_at(unsigned shift) const {
    return ((larger(rows_.bins, 1) - 1) >> shift) + 1;
  }
  [[nodiscard]] stored_rows stored() const {
    return {keys_.data(), done_.payloads.data(), done_.offsets.data() + buckets_at(shift_)};
  }

  /// A block for every `each` items, up to `in_wave` blocks on a multiprocessor.
  [[nodiscard]] unsigned blocks_for(std::size_t items, std::size_t each,
                                    std::size_t in_wave = tuning::keyed_blocks) const {
    return static_cast<unsigned>(
        clamped(divide_up(items, each), 1, in_wave * device_->multiprocessors));
  }

  [[nodiscard]] unsigned reading_blocks() const {
    return blocks_for(rows_.size, std::size_t{tuning::keys_in_flight} * threads);
  }

  void zero_status_once() {
    if (!std::exchange(has_status_, true)) {
      runtime<gpu>::set_bytes(call_, status_, std::byte{0}, sizeof *status_, where_);
    }
  }

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), unsigned blocks,
              const std::type_identity_t<Parameters>&... arguments) const {
    on_gpu::launch_kernel(call_, where_, kernel, {blocks, threads}, arguments...);
  }

  /// Takes at least one pass, and divides the bits evenly among as few as possible.
  void partition_to(unsigned last_shift, bool if_undecided) {
    constexpr unsigned most_bits = std::bit_width(threads / 2) - 1;
    for (auto passes = static_cast<unsigned>(larger(divide_up(shift_ - last_shift, most_bits), 1));
         passes > 0; --passes) {
      const unsigned shift = shift_ - (shift_ - last_shift) / passes;
      if (has_stored_rows()) {
        take_pass(stored(), shift, if_undecided);
      } else {
        take_pass(settled_memory(call_, rows_, where_).rows(), shift, if_undecided);
      }
    }
  }

  template <class From>
  void take_pass(const From& from, unsigned shift, bool if_undecided) {
    const std::size_t buckets = buckets_at(shift);
    grouped<payload, gpu> next{{call_, rows_.size, where_}, {call_, buckets + 1, where_}};
    temporary_array<std::uint32_t, gpu> keys;
    if (shift != 0) {
      keys = {call_, rows_.size, where_};
    }
    next.offsets.zero(call_);
    const on_gpu::partition_pass pass{shift,   shift_,      buckets, next.offsets.data() + 1,
                                      status_, if_undecided};
    launch(on_gpu::count_kernel<threads, From>, reading_blocks(), from, pass);
    if constexpr (on_gpu::are_stored<From>) {
      launch(on_gpu::start_kernel<threads>, blocks_for(buckets_at(shift_), threads / warp_size),
             pass, done_.offsets.data());
    }
    launch(on_gpu::move_kernel<threads, From>,
           blocks_for(rows_.size, std::size_t{on_gpu::moved_at_once<payload>} * threads), from,
           pass, keys.data(), next.payloads.data());
    done_ = std::move(next);
    keys_ = std::move(keys);
    shift_ = shift;
  }

  template <bool Counts, class From>
  void add_to_bins(const From& from, const on_gpu::grid_bins& bins) const {
    const on_gpu::bucket_list buckets{done_.offsets.data(), buckets_at(shift_), shift_};
    const auto bucket_bins = static_cast<unsigned>(smaller(bins.count, std::size_t{1} << shift_));
    const std::size_t path = rows_.size + (buckets.count - 1) * bucket_bins;
    const std::size_t blocks =
        larger(divide_up(path, band_bin::most_terms),
               blocks_for(path, larger(bucket_bins, tuning::least_band_rows),
                          tuning::band_threads_per_multiprocessor / tuning::band_threads));
    const auto kernel = on_gpu::band_kernel<tuning::band_threads, Counts, From>;
    if (bucket_bins * sizeof(band_bin) > on_gpu::default_shared_bytes) {
      // Every call asks for the same limit, so that host threads cannot lower each other's.
      on_gpu::set_kernel_attribute(call_, where_, reinterpret_cast<const void*>(kernel),
                                   cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(device_->most_shared_bytes));
    }
    on_gpu::launch_kernel(
        call_, where_, kernel,
        {static_cast<unsigned>(blocks), tuning::band_threads, bucket_bins * sizeof(band_bin)}, from,
        buckets, bins, bucket_bins);
  }

  call_name call_;
  place<gpu> where_;
  on_gpu::context_switch scope_;
  const on_gpu::device_state* device_;
  Rows rows_;
  keyed_status* status_;
  bool has_status_ = false; ///< whether `*status_` has been zeroed
  unsigned shift_; ///< the rows in `done_` are grouped by their keys shifted right this far
  grouped<payload, gpu> done_;
  temporary_array<std::uint32_t, gpu> keys_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
