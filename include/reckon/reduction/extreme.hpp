// The reductions min, max, argmin and argmax. Each value maps to an unsigned integer, its order
// key, and the highest key wins.
#pragma once

#include <reckon/reduction/reduction.hpp>

namespace reckon::detail {

enum class side : std::uint8_t { least, greatest };

/// Converts values to order keys with of(), and back with value(). If `Nans` is false, a NaN's key
/// is unspecified, which saves a few instructions.
template <class T, side Side, bool Nans = true>
struct extreme_order;

template <std::integral T, side Side>
struct extreme_order<T, Side> {
  using order_key = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

  RECKON_HOST_DEVICE static order_key of(T x) { return static_cast<order_key>(+x) ^ flipped; }
  RECKON_HOST_DEVICE static order_key with_equal_nans(order_key of_value) { return of_value; }
  RECKON_HOST_DEVICE static T value(order_key of_value) {
    return static_cast<T>(of_value ^ flipped);
  }

private:
  static constexpr order_key sign = std::is_signed_v<T> ? ~(~order_key{0} >> 1) : 0;
  static constexpr order_key flipped = Side == side::greatest ? sign : ~sign;
};

/// -0 is less than +0, and every NaN has a higher key than every number.
template <real T, side Side, bool Nans>
struct extreme_order<T, Side, Nans> {
  using order_key = bits_of<T>;

  /// Flipping every bit of a negative value, and the sign bit of a positive one, sorts the values
  /// with NaNs at both ends. Subtracting `lower_nans` wraps the lower NaNs around to the top.
  RECKON_HOST_DEVICE static order_key of(T x) {
    const order_key bits = to_bits(x);
    const auto ones = static_cast<std::make_signed_t<order_key>>(bits) >> (format::width - 1);
    return (bits ^ (static_cast<order_key>(ones) | format::sign_bit) ^ reversed) - lower_nans;
  }

  RECKON_HOST_DEVICE static order_key with_equal_nans(order_key of_value) {
    return of_value < first_nan ? of_value : first_nan;
  }

  RECKON_HOST_DEVICE static T value(order_key of_value) {
    if (of_value >= first_nan) {
      return canonical_nan<T>();
    }
    const order_key ordered = (of_value + lower_nans) ^ reversed;
    // This has no branch, because a processor cannot predict the signs.
    return from_bits<T>(ordered ^ (((ordered >> (format::width - 1)) - 1) | format::sign_bit));
  }

private:
  using format = ieee<T>;
  static constexpr order_key reversed = Side == side::least ? ~order_key{0} : 0;
  static constexpr order_key lower_nans = Nans ? format::hidden_bit - 1 : 0;
  static constexpr order_key first_nan = (format::sign_bit | format::infinity) - lower_nans + 1;
};

/// A tally of the least or greatest element, which it keeps as an order key.
template <number T, side Side, bool Nans = true>
struct extreme {
  using order = extreme_order<T, Side, Nans>;
  order::order_key best;

  RECKON_HOST_DEVICE static constexpr extreme empty() { return {}; }
  RECKON_HOST_DEVICE void add(T x, std::size_t /*index*/) { merge({order::of(x)}); }
  RECKON_HOST_DEVICE void merge(extreme other) { best = other.best > best ? other.best : best; }

  RECKON_HOST_DEVICE void atomic_merge(extreme other) { atomic_max(best, other.best); }

  template <class Result>
  [[nodiscard]] RECKON_HOST_DEVICE Result value() const {
    const T x = order::value(best);
    if constexpr (std::same_as<Result, T>) {
      return x;
    } else {
      return is_nan(x) ? canonical_nan<Result>() : converted<Result>(x);
    }
  }
};

/// A tally of the least or greatest element and the lowest index at which it occurs. It is too wide
/// for an atomic operation, so it is not an atomic_tally, and a reduction that has a sum cannot use
/// it.
template <number T, side Side>
struct first_extreme {
  using order = extreme_order<T, Side>;
  order::order_key best;
  std::size_t index;

  RECKON_HOST_DEVICE static first_extreme empty() { return {0, npos}; }

  RECKON_HOST_DEVICE void add(T x, std::size_t at) {
    merge({order::with_equal_nans(order::of(x)), at});
  }

  RECKON_HOST_DEVICE void merge(const first_extreme& other) {
    const bool wins = other.best > best || (other.best == best && other.index < index);
    best = wins ? other.best : best;
    index = wins ? other.index : index;
  }
};

template <number T, class Result, side Side>
struct extreme_reduction : needs_elements<1> {
  using result = Result;
  using parts = part_list<tally_part<extreme<T, Side>>>;

  RECKON_HOST_DEVICE static answer<result> finish(std::size_t /*count*/, extreme<T, Side> best) {
    return {best.template value<result>()};
  }
};

template <number T, side Side>
struct position_reduction : needs_elements<1> {
  using result = std::size_t;
  using order = extreme_order<T, Side>;
  using parts = part_list<tally_part<first_extreme<T, Side>>>;

  RECKON_HOST_DEVICE static answer<result> finish(std::size_t /*count*/,
                                                  const first_extreme<T, Side>& best) {
    return {best.index};
  }
};

/// A reduction whose result is an index.
template <class R>
concept finds_position = requires { typename R::order; };

template <number T, class Result>
struct min_reduction : extreme_reduction<T, Result, side::least> {};
template <number T, class Result>
struct max_reduction : extreme_reduction<T, Result, side::greatest> {};
template <number T, class Result>
struct argmin_reduction : position_reduction<T, side::least> {};
template <number T, class Result>
struct argmax_reduction : position_reduction<T, side::greatest> {};

} // namespace reckon::detail
