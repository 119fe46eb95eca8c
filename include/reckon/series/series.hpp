// Inputs as scans and windows read them: in order, by track and position.
//
// Lines that are interleaved in memory each make one track. Any other input is a single track, in
// which its lines follow each other. A middle axis of a tensor has several tracks of several lines.
#pragma once

#include <reckon/base/integers.hpp>
#include <reckon/base/no_value.hpp>
#include <reckon/input/formula.hpp>
#include <reckon/input/source.hpp>

#include <cstring>

namespace reckon::detail {

/// The positions from `begin` up to, but not including, `end`.
struct position_range {
  std::size_t begin;
  std::size_t end;

  /// A position that was computed as negative has wrapped around, and so is not held.
  [[nodiscard]] RECKON_HOST_DEVICE bool holds(std::size_t position) const {
    return position - begin < end - begin;
  }
};

/// A line of a track, or the gap before or after its segments.
struct line_span : position_range {
  std::size_t next_offset; ///< the index of the offset at `end`, for segments
  bool is_gap;
};

/// The offsets of segments. Their type is a run-time value, so that all types share their kernels.
struct any_offsets {
  const void* data;  ///< null if the input has no segments
  std::size_t count; ///< of segments
  unsigned bytes;
  bool is_signed;

  /// A negative offset gives npos, which is beyond the end of any array.
  RECKON_HOST_DEVICE std::size_t operator[](std::size_t i) const {
    const std::size_t bits = bytes == 4   ? load<std::uint32_t>(i)
                             : bytes == 8 ? load<std::uint64_t>(i)
                             : bytes == 2 ? load<std::uint16_t>(i)
                                          : load<std::uint8_t>(i);
    return is_signed && bits >> (8 * bytes - 1) != 0 ? npos : bits;
  }

private:
  template <class Word>
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t load(std::size_t i) const {
    Word word = 0;
    std::memcpy(&word, __builtin_assume_aligned(static_cast<const Word*>(data) + i, sizeof word),
                sizeof word);
    return word;
  }
};

struct series_shape {
  std::size_t tracks;
  std::size_t positions;   ///< in each track
  std::size_t line_length; ///< for segments, a bound on it
  any_offsets offsets{};
  const unsigned* has_bad_offsets = nullptr; ///< for segments; set before anything else is read

  /// Returns the positions that are in some line. After a bad offset there are none.
  [[nodiscard]] RECKON_HOST_DEVICE position_range in_lines() const {
    if (offsets.data == nullptr) {
      return {0, positions};
    }
    return *has_bad_offsets != 0 || offsets.count == 0
               ? position_range{0, 0}
               : position_range{offsets[0], offsets[offsets.count]};
  }

  [[nodiscard]] RECKON_HOST_DEVICE line_span line_at(std::size_t position) const {
    if (offsets.data == nullptr) {
      const std::size_t begin = position < line_length ? 0 : position - position % line_length;
      return {{begin, begin + line_length}, 0, false};
    }
    return segment_at(position, 0, offsets.count / 2 + 1);
  }

  /// There must be a position at the end of `line`.
  [[nodiscard]] RECKON_HOST_DEVICE line_span line_after(const line_span& line) const {
    if (offsets.data == nullptr) {
      return {{line.end, line.end + line_length}, 0, false};
    }
    return segment_at(line.end, line.next_offset, 1);
  }

private:
  /// Searches from offset number `low`, which is at most `position`, in steps that double and then
  /// halve.
  [[nodiscard]] RECKON_HOST_DEVICE line_span segment_at(std::size_t position, std::size_t low,
                                                        std::size_t step) const {
    const position_range all = in_lines();
    if (!all.holds(position)) {
      return {{position, position < all.begin ? all.begin : positions}, 0, true};
    }
    std::size_t high = offsets.count;
    RECKON_DETAIL_NO_UNROLL
    for (; high - low > 1; step *= 2) {
      const std::size_t middle = low + smaller(step, (high - low) / 2);
      (offsets[middle] <= position ? low : high) = middle;
      step = smaller(step, high);
    }
    return {{offsets[low], offsets[high]}, high, false};
  }
};

/// Element i of line g is at g * line_step + i * element_step.
template <class Source>
struct series_leaf {
  Source source;
  std::size_t line_step;
  std::size_t element_step;
};

/// The record at one position, or the news that a filter left it out.
template <class Record, bool Filters>
struct series_entry {
  Record value;
  bool is_kept;
};

template <class Record>
struct series_entry<Record, false> {
  Record value;
  static constexpr bool is_kept = true;
};

template <class Entry>
struct entry_sink {
  Entry* entry;

  RECKON_HOST_DEVICE void operator()(const decltype(Entry::value)& value) const {
    entry->value = value;
    if constexpr (sizeof(Entry) > sizeof value) {
      entry->is_kept = true;
    }
  }
};

template <class Formula, class... Sources>
struct series {
  using formula_type = Formula;
  using sources_type = tuple<Sources...>;
  using entry = series_entry<typename Formula::value_type, Formula::filters>;

  Formula formula;
  tuple<series_leaf<Sources>...> leaves;
  /// If the lines of one track are not evenly spaced in memory, this is their length. Otherwise it
  /// is 0, and a whole track counts as one line for the leaves' steps.
  std::size_t uneven_length;

  [[nodiscard]] RECKON_HOST_DEVICE entry at(std::size_t track, std::size_t position) const {
    if (uneven_length != 0) {
      track = position / uneven_length;
      position -= track * uneven_length;
    }
    return in_line(track, position);
  }

  /// Like at(), for a series whose uneven_length is 0.
  [[nodiscard]] RECKON_HOST_DEVICE entry in_line(std::size_t line, std::size_t i) const {
    entry made{};
    leaves.spread([this, &made, line, i](const series_leaf<Sources>&... leaf) {
      detail::evaluate(formula, entry_sink<entry>{&made},
                       leaf.source[line * leaf.line_step + i * leaf.element_step]...);
    });
    return made;
  }

  /// Calls visit(entry, position) for each position of the range, in order. If the visitor has
  /// takes_all(entries, position), the GPU first offers it several at once.
  RECKON_DETAIL_ANY_SPACE
  template <class Visit>
  RECKON_HOST_DEVICE void for_each(std::size_t track, position_range range,
                                   const Visit& visit) const {
#ifdef __CUDA_ARCH__
    // Several loads are in flight at once. The entries then pass through loaded[0], because a
    // variable index would move them from registers to the stack.
    constexpr unsigned at_once = 8;
    constexpr bool offers_all = requires(entry(&some)[at_once]) { visit.takes_all(some, 0); };
#pragma unroll 1
    for (std::size_t position = range.begin; position < range.end;) {
      entry loaded[at_once] = {};
      unsigned count = 1;
      if (uneven_length != 0) {
        loaded[0] = at(track, position);
      } else if (offers_all && range.end - position >= at_once) {
        count = at_once;
#pragma unroll
        for (unsigned j = 0; j < at_once; ++j) {
          loaded[j] = in_line(track, position + j);
        }
        if constexpr (offers_all) {
          if (visit.takes_all(loaded, position)) {
            position += at_once;
            continue;
          }
        }
      } else {
        count = static_cast<unsigned>(smaller(range.end - position, at_once));
#pragma unroll
        for (unsigned j = 0; j < at_once; ++j) {
          loaded[j] = in_line(track, position + smaller<unsigned>(j, count - 1));
        }
      }
#pragma unroll 1
      for (; count > 0; --count, ++position) {
        visit(loaded[0], position);
#pragma unroll
        for (unsigned j = 0; j + 1 < at_once; ++j) {
          loaded[j] = loaded[j + 1];
        }
      }
    }
#else
    for (std::size_t position = range.begin; position < range.end; ++position) {
      visit(at(track, position), position);
    }
#endif
  }
};

/// Whether a formula's records are just the elements of one array, so that they can be copied.
/// Bools cannot be, because element_at must read them.
template <class Formula, class Sources>
inline constexpr bool copies_elements = false;
template <class T, class Recorder, class Indices>
inline constexpr bool copies_elements<call_formula<record<T, 1>, Recorder, element_formula<T>>,
                                      indexed_tuple<Indices, array_source<T>>> =
    !std::same_as<T, bool>;

template <class Series>
concept plain_series =
    copies_elements<typename Series::formula_type, typename Series::sources_type>;

/// Where the results of a series go. They are packed in the order of its tracks and positions.
template <class T>
struct series_output {
  T* first;
  std::size_t step;    ///< between results, for one component of vectors
  std::size_t dropped; ///< how many positions at the end of each line have no result

  /// Returns the number of the result at a position, or npos if there is none.
  [[nodiscard]] RECKON_HOST_DEVICE std::size_t
  index_of(const series_shape& shape, std::size_t track, std::size_t position) const {
    if (dropped == 0) {
      return position * shape.tracks + track;
    }
    const std::size_t line = position / shape.line_length;
    return position - line * shape.line_length < shape.line_length - dropped
               ? (position - line * dropped) * shape.tracks + track
               : npos;
  }
};

} // namespace reckon::detail
