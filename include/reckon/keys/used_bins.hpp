// Numbers the bins that have terms, so that scatter_add's time and memory follow its terms and not
// its output. Each such bin takes the number of one of its rows.
#pragma once

#include <reckon/dispatch/kernels.hpp>
#include <reckon/keys/tuning.hpp>
#include <reckon/keys/view.hpp>

#include <bit>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Finds each row's number in a hash table, where the first row to bring a key enters it.
template <class Rows, class Number>
struct number_rows {
  Rows rows;
  std::uint64_t* table; ///< of 2^bits entries: zero, or a key plus one above a row
  int bits;
  Number* numbers;
  std::uint32_t* keys; ///< by number; left_out_key for a number that no bin has taken

  RECKON_HOST_DEVICE void operator()(std::size_t row) const {
    const std::uint32_t key = rows[row].key;
    keys[row] = left_out_key;
    if (key >= most_bins) { // a bad key must stay bad
      numbers[row] = static_cast<Number>(key == bad_key ? rows.size : row);
      return;
    }
    const std::uint64_t mine = (std::uint64_t{key} + 1) << 32 | row;
    std::uint64_t found = 0;
    for (std::uint64_t slot = (mine >> 32) * 0x9E3779B97F4A7C15 >> (64 - bits);;
         slot = (slot + 1) & ((std::uint64_t{1} << bits) - 1)) {
      found = atomic_store_if_zero(table[slot], mine);
      if (found == 0 || found >> 32 == mine >> 32) {
        break;
      }
    }
    numbers[row] = static_cast<Number>(found == 0 ? row : static_cast<std::uint32_t>(found));
    if (found == 0) {
      keys[row] = key;
    }
  }
};

/// Gives, for each number of the used bins, its place in the real output, or npos.
template <std::size_t Groups>
struct used_places {
  const std::uint32_t* keys;
  bin_layout few;
  bin_layout all;

  RECKON_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    const std::size_t along = few.is_row_major ? few.width : few.bins;
    const std::size_t outer = i / Groups / along;
    const std::size_t inner = i / Groups - outer * along;
    const std::uint32_t key = keys[few.is_row_major ? outer : inner];
    return key == left_out_key
               ? npos
               : all.line_of(key, few.is_row_major ? inner : outer) * Groups + i % Groups;
  }
};

/// Copies the used bins' numbers from the output. Each index takes every step-th of them.
template <class Field, std::size_t Groups>
struct load_used_bins {
  used_places<Groups> places;
  const Field* out;
  Field* used;
  std::size_t count;
  std::size_t step;

  RECKON_HOST_DEVICE void operator()(std::size_t first) const {
    Field loaded[tuning::updates_at_once];
    for (std::size_t k = 0; k < tuning::updates_at_once; ++k) {
      const std::size_t place = places(smaller(first + k * step, count - 1));
      loaded[k] = place != npos ? out[place] : Field{};
    }
    for (std::size_t k = 0; k < tuning::updates_at_once; ++k) {
      if (first + k * step < count) {
        used[first + k * step] = loaded[k];
      }
    }
  }
};

/// Stands in for a view from by_key, which must have some rows, and for its output.
template <class Input, class Field, std::size_t Groups>
class used_bins {
  using backend = backend_at<typename Input::home>;
  using key_view = decltype(Input::first_leaf::keys.view);
  /// With the keys' own type, the stand-in needs no kernels of its own.
  using number = std::conditional_t<sizeof(typename key_view::value_type) >= 4,
                                    typename key_view::value_type, std::uint32_t>;

public:
  used_bins(call_name call, const place<backend>& where, const Input& input, const Field* out)
      : where_(where), input_(&input), rows_(input.first().keys.size()),
        all_(input.first().layout()), few_{rows_, all_.width, all_.is_row_major},
        numbers_(call, rows_, where), keys_(call, rows_, where),
        used_(call, few_.results() * Groups, where) {
    const int bits = static_cast<int>(std::bit_width(rows_)) + 1;
    const temporary_array<std::uint64_t, backend> table(call, std::size_t{1} << bits, where);
    table.zero(call);
    auto rows = detail::rows_of<false>(detail::table_of(input), input.first().keys, all_);
    kernels<backend>::for_each_index(call, where, rows_,
                                     number_rows<decltype(rows), number>{
                                         rows, table.data(), bits, numbers_.data(), keys_.data()});
    const std::size_t step = divide_up(size() * Groups, tuning::updates_at_once);
    kernels<backend>::for_each_index(
        call, where, step,
        load_used_bins<Field, Groups>{places(), out, used_.data(), size() * Groups, step});
  }

  /// The input, with the numbers for keys.
  [[nodiscard]] auto input() const {
    const whole_leaf<array_source<number>, backend> leaf{{{numbers_.data()}, rows_}, {{}, where_}};
    auto numbers =
        detail::make_view<typename key_view::home>(element_formula<number>{}, std::tuple{leaf});
    using keys = plain_keys<decltype(numbers)>;
    return detail::with_leaves(
        *input_, [this, &numbers]<class Values, class Keys>(const keyed_leaf<Values, Keys>& old) {
          return keyed_leaf<Values, keys>{old.values, {numbers, nullptr, {}}, rows_};
        });
  }

  [[nodiscard]] Field* output() const { return used_.data(); }
  [[nodiscard]] std::size_t size() const { return few_.results(); }
  [[nodiscard]] used_places<Groups> places() const { return {keys_.data(), few_, all_}; }

private:
  place<backend> where_;
  const Input* input_;
  std::size_t rows_;
  bin_layout all_;
  bin_layout few_;
  temporary_array<number, backend> numbers_;
  temporary_array<std::uint32_t, backend> keys_;
  temporary_array<Field, backend> used_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
