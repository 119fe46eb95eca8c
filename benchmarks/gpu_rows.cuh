// What the GPU's benchmarks share. Everything runs on the default stream.
#pragma once

#include "allocations.hpp"
#include "rows.hpp"

#include <reckon/reckon.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace bench {

/// The elements of 2 GiB.
template <class T>
inline constexpr std::size_t large = (std::size_t{2} << 30) / sizeof(T);

void add_reductions();
void add_elementwise();
void add_transfers();

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

inline void wait() { check(cudaStreamSynchronize(cudaStreamLegacy)); }

enum class shape : std::uint8_t {
  normal,
  wide,      ///< times 2^k, with k within 40 of zero for float, and within 400 for double
  cancelling ///< wide, and the second half is minus the first
};

struct generator {
  shape kind;
  std::uint64_t seed;

  template <class T>
  __device__ void operator()(std::size_t i, reckon::device_span<T> x) const {
    const std::size_t half = x.size() / 2;
    const bool mirrored = kind == shape::cancelling && i >= half;
    // SplitMix64
    std::uint64_t bits = ((mirrored ? i - half : i) + (seed << 40)) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;

    constexpr int reach = sizeof(T) == 4 ? 40 : 400;
    const double normal = normcdfinv((static_cast<double>(bits >> 12) + 0.5) * 0x1p-52);
    const int exponent =
        kind == shape::normal ? 0 : static_cast<int>(bits % (2 * reach + 1)) - reach;
    x[i] = static_cast<T>(ldexp(mirrored ? -normal : normal, exponent));
  }
};

template <class T>
reckon::device_vector<T> make_data(shape kind, std::size_t count, std::uint64_t seed = 1) {
  reckon::device_vector<T> x(count, reckon::uninitialized);
  reckon::for_each_index(count, generator{kind, seed}, x);
  return x;
}

/// Adds what two calls allocate when the library holds nothing, and what a third one allocates.
template <std::invocable Call>
void count_allocations(benchmark::State& state, const Call& call) {
  reckon::gpu::trim();
  take_allocations();
  call();
  call();
  const allocations cold = take_allocations();
  call();
  const allocations warm = take_allocations();
  state.counters["cold_device_bytes"] = static_cast<double>(cold.device_bytes);
  state.counters["pinned_bytes"] = static_cast<double>(cold.pinned_bytes + warm.pinned_bytes);
  state.counters["warm_allocations"] = static_cast<double>(warm.calls);
}

} // namespace bench
