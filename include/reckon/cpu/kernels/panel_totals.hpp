// Pass one over a panel, with one line in each vector lane. Nothing is added across lanes, so a
// short line costs little more than its elements.
#pragma once

#include <reckon/cpu/kernels/bit_range.hpp>
#include <reckon/cpu/kernels/lane_bounds.hpp>
#include <reckon/cpu/kernels/lane_extremes.hpp>
#include <reckon/cpu/kernels/lane_total.hpp>
#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/cpu/kernels/record_tile.hpp>
#include <reckon/exact/bounds.hpp>
#include <reckon/reduction/parts.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// One part's totals for each line of a panel. This general form serves tallies.
template <class Part>
class panel_total {
public:
  template <class Record>
  void add(const record_tile<Record>& tile, const panel& together, bool is_first) {
    for (std::size_t k = add_in_lanes(&totals_[0], tile, together.lines, is_first);
         k < together.lines; ++k) {
      auto total = is_first ? Part::estimate::empty() : totals_[k];
      const std::size_t depth = tile.depth_of(together.lengths[k]);
      for (std::size_t j = 0; j < depth; ++j) {
        if constexpr (real<typename Record::field_type> && sizeof total <= sizeof(std::size_t)) {
          // A choice between two words needs no branch, which a filter would make unpredictable.
          auto with = total;
          Part::add(with, tile.at(j, k), tile.begin + j);
          total = tile.is_left_out(j, k) ? total : with;
        } else if (!tile.is_left_out(j, k)) {
          Part::add(total, tile.at(j, k), tile.begin + j);
        }
      }
      totals_[k] = total;
    }
  }

  [[nodiscard]] Part::estimate of_line(std::size_t k) const { return totals_[k]; }

private:
  // These two return how many of the first lines they have taken.

  template <class Tally, class Record>
  static std::size_t add_in_lanes(Tally* /*totals*/, const record_tile<Record>& /*tile*/,
                                  std::size_t /*lines*/, bool /*is_first*/) {
    return 0;
  }

  template <real T, side Side, std::size_t Size>
  static std::size_t add_in_lanes(extreme<T, Side>* totals,
                                  const record_tile<record<T, Size>>& tile, std::size_t lines,
                                  bool is_first) {
    const tile_field<T>& field = tile.fields[0];
    return tile.is_full && field.line_step == 1 && has_vector_instructions()
               ? on_cpu::extremes_of_columns(totals, is_first, field.first, lines, tile.depth,
                                             field.element_step, field.ahead)
               : 0;
  }

  Part::estimate totals_[tuning::panel_lines];
};

template <real T, floating Result, purpose Purpose, std::size_t... Fields>
class panel_total<sum_part<T, Result, Purpose, Fields...>> {
  static constexpr int heads = sum_part<T, Result, Purpose, Fields...>::heads;

public:
  template <class Record>
  void add(const record_tile<Record>& tile, const panel& together, bool is_first) {
    if (in_lanes_) {
      add_in_lanes(tile, together.lines, is_first);
    }
  }

  /// A processor with no vector instructions leaves every sum to pass two.
  [[nodiscard]] enclosure<heads> of_line(std::size_t k) const {
    if (!in_lanes_) {
      auto unknown = enclosure<heads>::empty();
      unknown.tail() = unknown_bounds();
      return unknown;
    }
    return lane_enclosures<heads>::stored_at(&sums_[k]);
  }

  /// Returns the sums of lane_count lines from line k. A sum of no terms, or of only -0, is left
  /// undecided, because its result depends on which of those it is.
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lane_enclosures<heads> of_lanes(std::size_t k) const {
    lane_enclosures<heads> sums;
    sums.load(&sums_[k]);
    // The comparison sets every bit of a lane whose head is -0. As a double that is a NaN, and a
    // NaN in the error bound leaves the lane undecided.
    sums.lose(bits_as<lanes>(to_bits(sums.head) == ieee<double>::sign_bit));
    return sums;
  }

private:
  /// The tile is passed by value, so that the compiler can keep it in registers.
  template <class Record>
  [[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE void add_in_lanes(const record_tile<Record> tile,
                                                                std::size_t lines, bool is_first) {
    bool are_neighbours = true;
    for (const tile_field<T>& field : tile.fields) {
      are_neighbours = are_neighbours && field.line_step == 1;
    }
    std::size_t offsets[Record::size][lane_count];
    constexpr std::make_index_sequence<lane_count> every_lane;
    (set_offsets(offsets[Fields], tile.fields[Fields].line_step, lane_count - 1, every_lane), ...);
    std::size_t k = 0;
    if (are_neighbours) {
      for (; k + at_once * lane_count <= lines; k += at_once * lane_count) {
        constexpr std::make_index_sequence<at_once> vectors;
        if constexpr (has_plain_floats) {
          is_narrow_ = is_narrow_ &&
                       try_plain_sums(tile.fields[Fields]..., tile.depth, k, is_first, vectors);
        }
        if (!has_plain_floats || !is_narrow_) {
          add_neighbours(tile, k, is_first, vectors);
        }
      }
      for (; k + lane_count <= lines; k += lane_count) {
        add_neighbours(tile, k, is_first, std::index_sequence<0>{});
      }
    }
    for (; k < lines; k += lane_count) {
      lane_enclosures<heads> sums = sums_from(k, is_first);
      if (k + lane_count > lines) { // lanes past the last line repeat it, and are ignored
        (set_offsets(offsets[Fields], tile.fields[Fields].line_step, lines - 1 - k, every_lane),
         ...);
      }
      for (std::size_t j = 0; j < tile.depth; ++j) {
        // Consecutive lines use lane_count new elements in each step.
        (prefetch_beyond(tile.fields[Fields].address(j, k),
                         (tile.fields[Fields].ahead + j * (lane_count - 1)) * sizeof(T)),
         ...);
        add_lanes<T>(sums, gather_lanes(tile.fields[Fields].address(j, k), &offsets[Fields][0])...);
      }
      sums.store(&sums_[k]);
    }
  }

  /// How many vectors of neighbouring lines are added together. They use up a cache line before it
  /// can be evicted, and their sums fit in registers.
  static constexpr std::size_t at_once = heads == 0 ? 4 : 2;
  static constexpr bool has_plain_floats =
      std::same_as<T, float> && heads == 0 && sizeof...(Fields) == 1;

  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lane_enclosures<heads> sums_from(std::size_t k,
                                                                             bool is_first) const {
    lane_enclosures<heads> sums;
    if (is_first) {
      sums.clear();
    } else {
      sums.load(&sums_[k]);
    }
    return sums;
  }

  template <class Record, std::size_t... Vectors>
  RECKON_DETAIL_VECTOR_INLINE void add_neighbours(const record_tile<Record>& tile, std::size_t k,
                                                  bool is_first,
                                                  std::index_sequence<Vectors...> /*all*/) {
    lane_enclosures<heads> sums[] = {sums_from(k + Vectors * lane_count, is_first)...};
    for (std::size_t j = 0; j < tile.depth; ++j) {
      (prefetch_beyond(tile.fields[Fields].row(j) + k, tile.fields[Fields].ahead * sizeof(T)), ...);
      (add_row(sums[Vectors], tile, j, k + Vectors * lane_count), ...);
    }
    (sums[Vectors].store(&sums_[k + Vectors * lane_count]), ...);
  }

  /// Does what add_neighbours() does with half the arithmetic, if plain additions of the tile's
  /// floats turn out to be exact. Otherwise it changes nothing, and returns false.
  template <std::size_t... Vectors>
  RECKON_DETAIL_VECTOR_INLINE bool try_plain_sums(const tile_field<T>& field, std::size_t depth,
                                                  std::size_t k, bool is_first,
                                                  std::index_sequence<Vectors...> /*all*/) {
    lanes plain[] = {(static_cast<void>(Vectors), negative_zeros())...};
    lane_survey<T> seen;
    for (std::size_t j = 0; j < depth; ++j) {
      const T* const row = field.row(j) + k;
      prefetch_beyond(row, field.ahead * sizeof(T));
      seen.add(row);
      seen.add(row + 2 * lane_count);
      ((plain[Vectors] = add_nearest(plain[Vectors], load_lanes(row + Vectors * lane_count))), ...);
    }
    if (!seen.adds_exactly(depth)) {
      return false;
    }
    lane_enclosures<heads> sums[] = {sums_from(k + Vectors * lane_count, is_first)...};
    (sums[Vectors].add(plain[Vectors]), ...);
    (sums[Vectors].store(&sums_[k + Vectors * lane_count]), ...);
    return true;
  }

  template <class Record>
  RECKON_DETAIL_VECTOR_INLINE static void add_row(lane_enclosures<heads>& sums,
                                                  const record_tile<Record>& tile, std::size_t j,
                                                  std::size_t k) {
    add_lanes<T>(sums, load_lanes(tile.fields[Fields].row(j) + k)...);
  }

  template <std::size_t... Lanes>
  __attribute__((always_inline)) static void set_offsets(std::size_t (&offsets)[lane_count],
                                                         std::size_t line_step, std::size_t last,
                                                         std::index_sequence<Lanes...> /*lanes*/) {
    ((offsets[Lanes] = smaller(Lanes, last) * line_step), ...);
  }

  // These are plain doubles, because nvcc allows no vector type in a tuple.
  alignas(sizeof(lanes)) double sums_[(heads + 2) * tuning::panel_lines];
  bool in_lanes_ = has_vector_instructions();
  bool is_narrow_ = true; ///< whether try_plain_sums() has never failed
};

template <class First, class Second>
class panel_total<sum_of_both<First, Second>> {
public:
  template <class Record>
  void add(const record_tile<Record>& tile, const panel& together, bool is_first) {
    first_.add(tile, together, is_first);
    second_.add(tile, together, is_first);
  }

  [[nodiscard]] First::estimate of_line(std::size_t k) const {
    auto total = first_.of_line(k);
    total.merge(second_.of_line(k));
    return total;
  }

private:
  panel_total<First> first_;
  panel_total<Second> second_;
};

template <class Parts>
class panel_totals;

/// Pass one's totals of every part, for each line of a panel.
template <class Indices, class... Parts>
class panel_totals<indexed_parts<Indices, Parts...>> {
public:
  using estimate = indexed_parts<Indices, Parts...>::estimate;

  /// Totals elements [begin, end) of each line.
  template <class Record>
  [[gnu::noinline]] panel_totals(const tile_reader<Record>& reader, const panel& together,
                                 std::size_t begin, std::size_t end) {
    tile_buffer<Record> buffer;
    buffer.second_factors = (Parts::second_factors | ...);
    std::size_t next = begin;
    do { // an empty range still clears the totals
      const record_tile<Record> tile = reader.read(reader.input, together, next, end, buffer);
      parts_.for_each([&](auto& part) { part.add(tile, together, next == begin); });
      next += tile.depth;
    } while (next < end);
  }

  [[nodiscard]] estimate of_line(std::size_t k) const {
    return parts_.spread([k](const auto&... part) { return detail::tuple_of(part.of_line(k)...); });
  }

  [[nodiscard]] const tuple<panel_total<Parts>...>& parts() const { return parts_; }

private:
  tuple<panel_total<Parts>...> parts_;
};

/// Sets totals[k] to pass one's totals of elements [begin, end) of the panel's line k.
template <class Parts, class Record>
void total_range(typename Parts::estimate* totals, const tile_reader<Record>& reader,
                 const panel& together, std::size_t begin, std::size_t end) {
  const panel_totals<Parts> all(reader, together, begin, end);
  for (std::size_t k = 0; k < together.lines; ++k) {
    totals[k] = all.of_line(k);
  }
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
