// What the GPU's benchmarks share. Everything runs on the default stream.
#pragma once

#include "allocations.hpp"
#include "rows.hpp"

#include <reckon/reckon.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace bench {

/// The number of elements in 2 GiB.
template <class T>
inline constexpr std::size_t large = (std::size_t{2} << 30) / sizeof(T);

void add_reductions();
void add_statistics();
void add_types();
void add_lines();
void add_ragged();
void add_tensors();
void add_sparse();
void add_keys();
void add_scans();
void add_windows();
void add_accumulators();
void add_elementwise();
void add_transfers();
void add_programs();

namespace sweep {
void add_whole();
void add_lines();
void add_series();
void add_keys();
} // namespace sweep

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

/// Puts the name of the card in the results.
inline void record_card() {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, reckon::stream().device()));
  benchmark::AddCustomContext("gpu", card.name);
}

inline void wait() { check(cudaStreamSynchronize(cudaStreamLegacy)); }

/// The kinds of generated data.
enum class shape : std::uint8_t {
  normal,
  wide,         ///< normal times 2^k, where |k| is at most 40 for float and 400 for double
  spread,       ///< normal times 2^k, where |k| is at most 25
  cancelling,   ///< wide, and the second half is minus the first
  orthogonal,   ///< wide, in quarters a, a, b and -b, so the dot product of its halves is zero
  huge,         ///< wide times 2^550, so that the squares of doubles overflow
  distant,      ///< normal, with a mean of 10^6
  root_tied,    ///< tiny values, and a few that put the norm almost on a tie
  swamped,      ///< in fours: a large value, a normal one, a small one, and minus the large one
  tied,         ///< in fours: a, -a and two tiny values, so a population variance is almost a tie
  centred,      ///< normal, and the second half is minus the first
  one_nan,      ///< normal, with one NaN
  one_infinity, ///< normal, with one infinity
  some_nans,    ///< normal, with a NaN for 1 % of the elements
  non_negative, ///< the magnitudes of normal data
  constant,     ///< 0.1
  returning,    ///< wide, and the second half takes the first back in reverse order
  flat,         ///< distant, but every other stretch of 200,000 elements is constant
  tails,        ///< exp(-t^2 / 2) for t from -40 to 40, repeated, which underflows even as a double
};

/// SplitMix64.
__device__ inline std::uint64_t random_bits(std::size_t i, std::uint64_t seed) {
  std::uint64_t bits = (i + (seed << 40)) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

struct generator {
  shape kind;
  std::uint64_t seed;

  template <class T>
  __device__ void operator()(std::size_t i, reckon::device_span<T> x) const {
    const std::size_t half = x.size() / 2;
    std::size_t back = 0; // the distance to the element that this one repeats
    if ((kind == shape::cancelling || kind == shape::centred) && i >= half) {
      back = half;
    } else if (kind == shape::orthogonal && i % half >= half / 2) {
      back = half / 2;
    } else if (kind == shape::swamped && i % 4 == 3) {
      back = 3;
    } else if (kind == shape::returning && i >= half) {
      back = 2 * (i - half) + 1;
    }
    const bool negated = back != 0 && (kind != shape::orthogonal || i >= half);
    const std::uint64_t bits = random_bits(i - back, seed);

    constexpr int reach = sizeof(T) == 4 ? 40 : 400;
    const double normal = normcdfinv((static_cast<double>(bits >> 12) + 0.5) * 0x1p-52);
    const int exponent = static_cast<int>(bits % (2 * reach + 1)) - reach;
    const double t = (static_cast<double>(i % 65536) / 32768 - 1) * 40;
    const double value = [&]() -> double {
      switch (kind) {
      case shape::normal:
      case shape::centred:
        return normal;
      case shape::wide:
      case shape::cancelling:
      case shape::orthogonal:
      case shape::returning:
        return ldexp(normal, exponent);
      case shape::spread:
        return ldexp(normal, static_cast<int>(bits % 51) - 25);
      case shape::huge:
        return ldexp(normal, exponent + 550);
      case shape::distant:
        return normal + 1e6;
      case shape::root_tied: {
        // The first squares add up to (1 + u)^2 times a power of four, where u is half an ulp.
        constexpr int digits = std::numeric_limits<T>::digits;
        const int below = i == 0 ? 0 : i == 1 ? digits : digits / 2;
        return i < (digits % 2 == 0 ? 4U : 3U) ? ldexp(1.0, reach - below)
                                               : ldexp(normal, -2 * reach);
      }
      case shape::swamped:
        return ldexp(normal, i % 4 == 1 ? 0 : i % 4 == 2 ? -20 : 2 * reach);
      case shape::tied: {
        constexpr double a =
            sizeof(T) == 4 ? 0x1001p40 : 0x7000001p480; // a^2 is one bit too long for T
        return i % 4 == 0 ? a : i % 4 == 1 ? -a : ldexp(normal, exponent - 40);
      }
      case shape::one_nan:
        return i == half ? nan("") : normal;
      case shape::one_infinity:
        return i == half ? HUGE_VAL : normal;
      case shape::some_nans:
        return bits % 100 == 0 ? nan("") : normal;
      case shape::non_negative:
        return fabs(normal);
      case shape::constant:
        return 0.1;
      case shape::flat:
        return i / 200'000 % 2 == 0 ? normal + 1e6 : 0.1 * static_cast<double>(i - i % 200'000);
      case shape::tails:
        break;
      }
      return exp(-t * t / 2);
    }();
    x[i] = static_cast<T>(negated ? -value : value);
  }
};

template <class T>
reckon::device_vector<T> make_data(shape kind, std::size_t count, std::uint64_t seed = 1) {
  reckon::device_vector<T> x(count, reckon::uninitialized);
  reckon::for_each_index(count, generator{kind, seed}, x);
  return x;
}

/// Registers body(state, x), for an array x that is made anew for each repetition.
template <class T, class Body>
void add_on_data(const std::string& row, shape kind, std::size_t count, const char* contender,
                 const Body& body) {
  add<T>(row, count, contender,
         [=](benchmark::State& state) { body(state, make_data<T>(kind, count)); });
}

/// Times a call whose result stays on the device. The host waits once for every ten calls.
template <std::invocable Call>
void time_on_device(benchmark::State& state, std::size_t bytes, const Call& call) {
  constexpr int calls = 10;
  call();
  wait();
  while (state.KeepRunningBatch(calls)) {
    for (int i = 0; i < calls; ++i) {
      call();
    }
    wait();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

/// Times run(scratch, scratch_bytes), a call of CUB, with scratch that is kept between calls.
template <std::invocable<void*, std::size_t&> Run>
void time_with_scratch(benchmark::State& state, std::size_t bytes, const Run& run) {
  std::size_t scratch_bytes = 0;
  check(run(nullptr, scratch_bytes));
  reckon::device_vector<char> scratch(scratch_bytes);
  time_on_device(state, bytes, [&] { check(run(scratch.data(), scratch_bytes)); });
}

/// Sets counters for what two calls allocate when the library's caches are empty, and for what a
/// third call allocates.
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
