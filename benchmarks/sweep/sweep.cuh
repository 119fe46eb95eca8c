// The sweep times many queued calls of each operation beside its inexact peer. report.py lists its
// rows with the worst first.
#pragma once

#include "gpu_rows.cuh"

#include <cmath>
#include <cstddef>
#include <string>

namespace bench::sweep {

template <class T>
using span = reckon::device_span<T>;

/// The sizes are not round, so that none suits a tile.
inline constexpr std::size_t sizes[] = {1'013, 9'973, 101'117, 997'219, 3'999'971, 99'999'989};
inline constexpr int queued = 50;
inline constexpr unsigned threads = 256;
inline constexpr std::size_t row_entries = 7;

inline unsigned blocks_for(std::size_t count) {
  return static_cast<unsigned>((count + threads - 1) / threads);
}

__device__ inline std::size_t thread_number() {
  return std::size_t{blockIdx.x} * threads + threadIdx.x;
}

/// Makes keys below `bins`. If they are skewed, key k is about k times as rare as key 0.
struct key_maker {
  std::size_t bins;
  bool is_skewed;
  bool cancels = false; ///< whether the second half repeats the first, as shape::cancelling does

  __device__ void operator()(std::size_t i, span<int> keys) const {
    const double share =
        static_cast<double>(random_bits(cancels ? i % (keys.size() / 2) : i, 5) >> 11) * 0x1p-53;
    const auto range = static_cast<double>(bins);
    keys[i] =
        static_cast<int>(fmin(is_skewed ? expm1(share * log1p(range)) : share * range, range - 1));
  }
};

/// The arrays of one benchmark.
template <class T>
struct arrays {
  reckon::device_vector<T> x;
  reckon::device_vector<T> y;
  reckon::device_vector<int> keys;
  reckon::device_vector<int> offsets;
  reckon::device_vector<T> out;
  reckon::device_vector<std::size_t> first_bad{1, reckon::uninitialized};
  reckon::device_vector<char> cub_scratch{1 << 22, reckon::uninitialized};

  arrays(std::size_t count, std::size_t results, key_maker make_keys, shape kind)
      : x(make_data<T>(make_keys.cancels ? shape::cancelling : kind, count)),
        y(make_data<T>(shape::normal, count, 2)), keys(count),
        offsets(count / row_entries + 1, row_entries), out(results) {
    reckon::for_each_index(count, make_keys, keys);
    reckon::cumulative_sum(offsets, reckon::into(offsets), reckon::exclusive);
  }
};

/// One operation at one size. Each contender is a function of the arrays.
template <class T>
struct sweep_row {
  std::string name;
  std::size_t count;
  std::size_t results;
  key_maker keys{1, false};
  shape kind = shape::normal;

  template <class Call>
  const sweep_row& with(const char* contender, const Call& call) const {
    add<T>("sweep_" + name, count, contender, [row = *this, call](benchmark::State& state) {
      arrays<T> all(row.count, row.results, row.keys, row.kind);
      call(all);
      wait();
      while (state.KeepRunningBatch(queued)) {
        for (int turn = 0; turn < queued; ++turn) {
          call(all);
        }
        wait();
      }
      state.SetBytesProcessed(state.iterations() *
                              static_cast<std::int64_t>(row.count * sizeof(T)));
    });
    return *this;
  }
};

} // namespace bench::sweep
