// Finds the least or greatest of some elements, and its position, in vector lanes.
#pragma once

#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/reduction/extreme.hpp>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Keeps a few candidates in each lane. They include the least or the greatest element, and a NaN
/// if there is one.
///
/// Floats are compared as integers, so no compiler flag affects them. As signed integers, the
/// highest is the greatest value with a plus sign. The lowest is the value with a minus sign that
/// is nearest zero, or the least value if none has that sign. As unsigned integers, the highest is
/// the least value with a minus sign. NaNs lie beyond the infinities, so they are among the
/// highest.
template <number T, side Side>
class lane_candidates {
  using word = std::conditional_t<std::same_as<T, float>, std::int32_t,
                                  std::conditional_t<std::same_as<T, double>, std::int64_t, T>>;
  using unsigned_words = lanes_of<std::make_unsigned_t<word>>;
  using words =
      std::conditional_t<std::is_signed_v<T>, lanes_of<std::make_signed_t<word>>, unsigned_words>;

public:
  static constexpr std::size_t width = sizeof(lanes) / sizeof(T);

  RECKON_DETAIL_VECTOR_INLINE explicit lane_candidates(const T* x)
      : highest_(load_bits<words>(x)), lowest_(highest_),
        highest_unsigned_(load_bits<unsigned_words>(x)) {}

  RECKON_DETAIL_VECTOR_INLINE void add(const T* x) { merge(lane_candidates(x)); }

  RECKON_DETAIL_VECTOR_INLINE void merge(const lane_candidates& other) {
    highest_ = lane_max(highest_, other.highest_);
    lowest_ = lane_min(lowest_, other.lowest_);
    highest_unsigned_ = lane_max(highest_unsigned_, other.highest_unsigned_);
  }

  template <class Tally>
  RECKON_DETAIL_VECTOR_INLINE void add_to(Tally& best) const {
    if constexpr (real<T> || Side == side::greatest) {
      best.add(__builtin_bit_cast(T, highest_lane(highest_)), 0);
    }
    if constexpr (real<T> || Side == side::least) {
      best.add(__builtin_bit_cast(T, lowest_lane(lowest_)), 0);
    }
    if constexpr (real<T>) {
      best.add(__builtin_bit_cast(T, highest_lane(highest_unsigned_)), 0);
    }
  }

private:
  words highest_;
  words lowest_;
  unsigned_words highest_unsigned_;
};

/// The vector loop takes this many elements at a time, as two independent sets of candidates.
template <class T>
inline constexpr std::size_t extreme_step = 2 * sizeof(lanes) / sizeof(T);

/// Returns the tally of `count` elements, which must be a positive multiple of extreme_step.
template <side Side, bool Nans, number T>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE extreme<T, Side, Nans>
extreme_in_lanes(const T* x, std::size_t count) {
  using candidates = lane_candidates<T, Side>;
  candidates even(x);
  candidates odd(x + candidates::width);
  for (std::size_t i = extreme_step<T>; i < count; i += extreme_step<T>) {
    prefetch_beyond(x + i);
    even.add(x + i);
    odd.add(x + i + candidates::width);
  }
  even.merge(odd);
  auto best = extreme<T, Side, Nans>::empty();
  even.add_to(best);
  return best;
}

/// Adds `depth` rows, which lie `step` elements apart, to the tallies of their first columns.
/// Returns how many of the `columns` it has taken. If `is_first`, the tallies are not read.
template <side Side, real T>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE std::size_t
extremes_of_columns(extreme<T, Side>* best, bool is_first, const T* x, std::size_t columns,
                    std::size_t depth, std::size_t step, std::size_t ahead) {
  using format = ieee<T>;
  using word = std::make_signed_t<bits_of<T>>;
  using words = lanes_of<word>;
  using keys = lanes_of<bits_of<T>>;
  constexpr std::size_t width = sizeof(lanes) / sizeof(T);
  // These are the steps of extreme_order::of(). The lanes hold a key with its top bit flipped,
  // because AVX2 compares only signed 64-bit integers.
  constexpr bits_of<T> reversed = Side == side::least ? ~bits_of<T>{0} : 0;
  std::size_t k = 0;
  for (; k + width <= columns; k += width) {
    auto highest =
        bits_as<words>((is_first ? keys{} : load_bits<keys>(best + k)) ^ format::sign_bit);
    for (std::size_t j = 0; j < depth; ++j) {
      prefetch_beyond(x + j * step + k, ahead * sizeof(T));
      const auto bits = load_bits<keys>(x + j * step + k);
      const keys flips = bits_as<keys>(bits_as<words>(bits) < 0) >> 1;
      highest =
          lane_max(highest, bits_as<words>((bits ^ flips ^ reversed) - (format::hidden_bit - 1)));
    }
    const keys found = bits_as<keys>(highest) ^ format::sign_bit;
    std::memcpy(best + k, &found, sizeof found);
  }
  return k;
}

/// A run of elements, and the order key of its least or greatest one.
template <class Key>
struct best_run {
  Key best;
  std::size_t begin;
  std::size_t end;
};

/// Returns the first run of at most `length` elements of [begin, end) that holds their least or
/// greatest one. The range and `length` must be positive multiples of extreme_step.
template <side Side, number T>
auto first_best_run(const T* x, std::size_t begin, std::size_t end, std::size_t length) {
  using order = extreme_order<T, Side>;
  best_run<typename order::order_key> found{0, begin, smaller(end, begin + length)};
  for (; begin < end; begin += length) {
    const std::size_t count = smaller(length, end - begin);
    const auto key = order::with_equal_nans(extreme_in_lanes<Side, true>(x + begin, count).best);
    if (key > found.best) {
      found = {key, begin, begin + count};
    }
  }
  return found;
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
