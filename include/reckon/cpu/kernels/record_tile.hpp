// Reads several lines side by side, so that each vector lane can take a line of its own. Like
// record_reader, it hides the input's type behind a function pointer.
#pragma once

#include <reckon/base/count.hpp>
#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/cpu/kernels/record_block.hpp>
#include <reckon/input/tensor_lines.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// One field of some lines' records. Element j of line k is first[j * element_step + k *
/// line_step].
template <class T>
struct tile_field {
  const T* first;
  std::size_t element_step;
  std::size_t line_step;
  /// How many elements further on lies a tile that will be read soon.
  std::size_t ahead;

  [[nodiscard]] const T* row(std::size_t j) const { return first + j * element_step; }
  [[nodiscard]] const T* address(std::size_t j, std::size_t k) const {
    return row(j) + k * line_step;
  }
};

/// Elements [begin, begin + depth) of each line of a panel.
///
/// Past the end of a line, and where a filter left an element out, the tile holds padding that
/// changes no sum. That is -0, except for a product's second factor, which is +0.
template <class Record>
struct record_tile {
  std::size_t begin;
  std::size_t depth;
  tile_field<typename Record::field_type> fields[Record::size];
  const bool* left_out; ///< laid out like a field; null if the input has no filter
  bool is_full = true;  ///< whether it has no padding

  [[nodiscard]] Record at(std::size_t j, std::size_t k) const {
    Record x{};
    for (std::size_t i = 0; i < Record::size; ++i) {
      x.fields[i] = detail::element_at(fields[i].address(j, k));
    }
    return x;
  }

  [[nodiscard]] bool is_left_out(std::size_t j, std::size_t k) const {
    return left_out != nullptr && left_out[j * fields[0].element_step + k];
  }

  /// Returns how many of a line's `length` elements are in the tile.
  [[nodiscard]] std::size_t depth_of(std::size_t length) const {
    return smaller(depth, larger(length, begin) - begin);
  }
};

/// Room for a tile that cannot be read in place.
template <class Record>
struct tile_buffer {
  static constexpr std::size_t pad_step = 16;
  static_assert(tuning::tile_records % pad_step == 0);

  Record::field_type fields[Record::size][tuning::tile_records];
  bool left_out[tuning::tile_records];
  unsigned second_factors; ///< a bit for each field that is one

  /// Tallies skip the padding, so only floats and doubles need it.
  void pad([[maybe_unused]] std::size_t count) {
    using field = Record::field_type;
    if constexpr (real<field>) {
      for (std::size_t k = 0; k < Record::size; ++k) {
        const auto zero =
            from_bits<field>((second_factors >> k & 1) != 0 ? 0 : ieee<field>::sign_bit);
        for (std::size_t i = 0; i < count; i += pad_step) {
          for (std::size_t j = 0; j < pad_step; ++j) { // a fixed count becomes vector stores
            fields[k][i + j] = zero;
          }
        }
      }
    }
  }
};

/// Where some lines of one leaf lie in memory, from one of their elements on.
template <class T>
struct even_lines {
  tile_field<T> field;
  /// How many elements of each line are evenly spaced. It is 0 if the lines themselves are not.
  std::size_t depth;
};

template <class T, arrangement Arrangement>
even_lines<T> even_lines_of(const matrix_lines<array_source<T>, Arrangement>& matrix,
                            const panel& together, std::size_t begin) {
  constexpr bool interleaved = Arrangement == arrangement::interleaved;
  const std::size_t element_step = interleaved ? matrix.leading : 1;
  return {{matrix.first_of(together.first_line).data + begin * element_step, element_step,
           interleaved ? 1 : matrix.leading, 0},
          npos};
}

template <class T, arrangement Arrangement>
even_lines<T> even_lines_of(const tensor_lines<array_source<T>, Arrangement>& lines,
                            const panel& together, std::size_t begin) {
  const axis_span inner = lines.tensor.all.inner();
  const axis_span outer = lines.tensor.all.outer();
  const std::size_t element_step = inner.axes[0].stride;
  const std::size_t line_step = outer.axes[0].stride;
  const bool rises = (element_step | line_step) <= most_elements<char>;
  return {{lines.tensor.source.data + (lines.base_of(together.first_line) + inner.offset_of(begin)),
           element_step, line_step, 0},
          rises && outer.run_from(together.first_line) >= together.lines ? inner.run_from(begin)
                                                                         : 0};
}

template <class Leaf>
concept lines_of_array = requires(const Leaf& leaf) { on_cpu::even_lines_of(leaf, panel{}, 0); };

/// Whether the records are just the elements of matrices or tensors.
template <class Formula, class Leaves>
inline constexpr bool may_be_in_place = false;

template <class Record, class... Types, class Indices, class... Leaves>
inline constexpr bool may_be_in_place<call_formula<Record, make_record, element_formula<Types>...>,
                                      indexed_tuple<Indices, Leaves...>> =
    (lines_of_array<Leaves> && ...);

/// Returns the tile of a panel's elements from `begin`, in their own memory. Its depth is 0 if they
/// are not evenly spaced.
template <class Record, class... Types>
record_tile<Record> tile_in_place(const panel& together, std::size_t begin, std::size_t end,
                                  const even_lines<Types>&... leaves) {
  record_tile<Record> tile{begin, end - begin, {leaves.field...}, nullptr};
  ((tile.depth = smaller(tile.depth, leaves.depth)), ...);
  tile.depth = smaller(tile.depth, tile.fields[0].element_step == 1
                                       ? tuning::most_in_short_line
                                       : tuning::strided_records / together.lines);
  const bool is_shallow = together.length <= tuning::most_in_shallow_panel;
  for (auto& field : tile.fields) {
    if (field.element_step == 1) {
      field.ahead = tuning::prefetch_bytes / sizeof *field.first;
    } else if (is_shallow && field.element_step > tuning::panel_lines) {
      field.ahead = tuning::panel_lines;
    } else {
      field.ahead = tuning::strided_tiles_ahead * tile.depth * field.element_step;
    }
  }
  return tile;
}

/// Whether a tensor's panel is quicker to read across its lines than along them. Its lines must
/// then be evenly spaced in every leaf.
template <has_line_order Input>
bool suits_reading_across(const Input& input, const panel& together) {
  return input.order.neighbours > 1 && input.leaves.spread([&together](const auto&... leaf) {
    return ((leaf.tensor.all.outer().run_from(together.first_line) >= together.lines) && ...);
  });
}

/// Returns the source of element `i` of each of a panel's lines. It prefetches the same of the next
/// panel, since a processor follows only a few rows by itself.
template <class Source, arrangement Arrangement>
stepped_source<Source> across(const tensor_lines<Source, Arrangement>& lines, const panel& together,
                              std::size_t i) {
  const axis_table& all = lines.tensor.all;
  const std::size_t first = lines.base_of(together.first_line) + all.inner().offset_of(i);
  const std::size_t step = all.outer().axes[0].stride;
  if constexpr (std::same_as<Source, array_source<typename Source::value_type>>) {
    const std::size_t bytes = step == 1 ? together.lines * sizeof *lines.tensor.source.data : 0;
    for (std::size_t ahead = bytes; ahead < 2 * bytes; ahead += tuning::cache_line_bytes) {
      prefetch_beyond(lines.tensor.source.data + first, ahead);
    }
  }
  return {lines.tensor.source, first, step};
}

/// Returns the tile of a panel's elements from `begin`. It ends at `end`, or sooner if more would
/// not fit the cache. It is written to `buffer`, unless it can be read in place.
template <class Input, class Record>
record_tile<Record> read_tile(const Input& input, const panel& together, std::size_t begin,
                              std::size_t end, tile_buffer<Record>& buffer) {
  if constexpr (may_be_in_place<typename Input::formula_type, decltype(input.leaves)>) {
    const record_tile<Record> tile = input.leaves.spread([&](const auto&... leaf) {
      return on_cpu::tile_in_place<Record>(together, begin, end,
                                           on_cpu::even_lines_of(leaf, together, begin)...);
    });
    if (!has_line_order<Input> || tile.depth != 0) {
      return tile;
    }
  }
  const std::size_t lines = together.lines;
  const std::size_t depth = smaller(end - begin, tuning::tile_records / lines);
  constexpr bool is_padded = Input::filters || Input::arranged == arrangement::ragged;
  if constexpr (is_padded) {
    buffer.pad(depth * lines);
  }
  const auto copy = [&buffer, formula = input.formula](std::size_t at, const auto&... elements) {
    bool left_out = true;
    const auto keep = [&](const Record& x) {
      for (std::size_t field = 0; field < Record::size; ++field) {
        buffer.fields[field][at] = x.fields[field];
      }
      left_out = false;
    };
    detail::evaluate(formula, keep, elements...);
    if constexpr (Input::filters) {
      buffer.left_out[at] = left_out;
    }
  };
  bool is_copied = false;
  if constexpr (has_line_order<Input> && Input::arranged == arrangement::interleaved) {
    is_copied = on_cpu::suits_reading_across(input, together);
    for (std::size_t j = 0; is_copied && j < depth; ++j) {
      const auto row = input.leaves.spread([&](const auto&... leaf) {
        return detail::tuple_of(on_cpu::across(leaf, together, begin + j)...);
      });
      on_cpu::for_each_in_run(row, 0, lines,
                              [&copy, first = j * lines](std::size_t k, const auto&... elements) {
                                copy(first + k, elements...);
                              });
    }
  }
  for (std::size_t k = 0; !is_copied && k < lines; ++k) {
    const std::size_t last = smaller(together.lengths[k], begin + depth);
    if (last > begin) { // a line with a defect has length 0, and no sources
      on_cpu::for_each_element(input.sources(together.first_line + k), begin, last,
                               [&](std::size_t i, const auto&... elements) {
                                 copy(k + (i - begin) * lines, elements...);
                               });
    }
  }
  record_tile<Record> tile{
      begin, depth, {}, Input::filters ? &buffer.left_out[0] : nullptr, !is_padded};
  for (std::size_t field = 0; field < Record::size; ++field) {
    tile.fields[field] = {&buffer.fields[field][0], lines, 1, 0};
  }
  return tile;
}

template <class Record>
struct tile_reader {
  static constexpr std::size_t most_lines = tuning::panel_lines;

  const void* input;
  record_tile<Record> (*read)(const void* input, const panel& together, std::size_t begin,
                              std::size_t end, tile_buffer<Record>& buffer);
};

/// The input must outlive the reader.
template <has_lines Input, class Record = Input::formula_type::value_type>
tile_reader<Record> tile_reader_of(const Input& input) {
  return {&input, [](const void* erased, const panel& together, std::size_t begin, std::size_t end,
                     tile_buffer<Record>& buffer) {
            return on_cpu::read_tile(*static_cast<const Input*>(erased), together, begin, end,
                                     buffer);
          }};
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
