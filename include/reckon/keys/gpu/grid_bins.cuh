// The bins of a sum by key in global memory, to which all the blocks add in pass one.
#pragma once

#include <reckon/keys/reductions.hpp>
#include <reckon/keys/sum_band.hpp>

#include <cuda_runtime.h>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The band_totals of all the bins: an array of their states, and then one for each digit. They
/// start as zeros.
struct grid_bins {
  static constexpr std::size_t words_per_bin = 1 + band_digits::count;

  std::uint64_t* words;
  std::size_t count;
  std::size_t most_terms;
  keyed_status* status;

  template <real T>
  [[nodiscard]] __device__ sum_band<T> band() const {
    return {status->highest_level, most_terms};
  }

  [[nodiscard]] __device__ std::uint64_t& state_of(std::size_t bin) const { return words[bin]; }

  [[nodiscard]] __device__ std::int64_t& digit_of(std::size_t bin, unsigned i) const {
    return reinterpret_cast<std::int64_t*>(words)[(1 + i) * count + bin];
  }

  /// Adds the sum of some terms. A digit that is not zero shows that the bin has a term, so this
  /// sets that flag only if it may leave no such digit.
  __device__ void add_to_sum(std::size_t bin, int128 amount, band_digits places) const {
    std::int64_t digits[band_digits::count];
    std::int64_t old[band_digits::count];
    places.split(amount, digits);
#pragma unroll
    for (unsigned i = 0; i < band_digits::count; ++i) {
      old[i] = digits[i] != 0 ? atomic_add(digit_of(bin, i), digits[i]) : 1;
    }
    if (amount == 0 || old[0] == -digits[0] || old[1] == -digits[1] || old[2] == -digits[2])
        [[unlikely]] {
      atomic_or(state_of(bin), bin_has_term);
    }
  }

  __device__ void add(std::size_t bin, const band_total& total, band_digits places) const {
    constexpr std::uint64_t flags = (1U << bin_flag_bits) - 1;
    if (const std::uint64_t others = total.state & flags & ~std::uint64_t{bin_has_term};
        others != 0) {
      atomic_or(state_of(bin), others);
    }
    if (total.count() != 0) {
      atomic_add(state_of(bin), total.state & ~flags);
    }
    if ((total.state & bin_has_term) != 0) {
      add_to_sum(bin, total.sum, places);
    }
  }

  /// If it `clears`, this leaves the bin's digits zero.
  [[nodiscard]] __device__ band_total total_of(std::size_t bin, band_digits places,
                                               bool clears = false) const {
    const std::int64_t digits[] = {digit_of(bin, 0), digit_of(bin, 1), digit_of(bin, 2)};
    const bool has_digit = (digits[0] | digits[1] | digits[2]) != 0;
    const band_total total{places.joined(digits), state_of(bin) | (has_digit ? bin_has_term : 0U)};
#pragma unroll
    for (unsigned i = 0; i < band_digits::count; ++i) {
      if (clears && digits[i] != 0) {
        digit_of(bin, i) = 0;
      }
    }
    return total;
  }
};

/// One of the grid's bins, to which sum_band can add a single term.
struct grid_bin {
  grid_bins all;
  std::size_t bin;
  band_digits places;

  __device__ void count_one() const {
    atomic_add(all.state_of(bin), std::uint64_t{1} << bin_flag_bits);
  }

  __device__ void note(unsigned flags) const { atomic_or(all.state_of(bin), flags); }

  __device__ void add(std::int64_t value, unsigned shift) const {
    all.add_to_sum(bin, int128{value} << shift, places);
  }
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
