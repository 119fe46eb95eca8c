// Leaves: the arrays of a view, each with its shape, as the host stores them until a reduction
// runs.
//
// Every leaf has for_each_array(visit), which passes each array's address_range if `visit` takes
// that, and otherwise its footprint. Every leaf also has check_like(call, other), which throws
// size_error unless another leaf of the same kind has the same shape. The leaves of rows, columns,
// segments and batches also have count(), the number of lines; slab(first, count), which returns
// those lines for a back end; and most_elements(first, count), which bounds their elements.
#pragma once

#include <reckon/array/operand.hpp>
#include <reckon/input/lines.hpp>

#include <cstring>
#include <vector>

namespace reckon::detail {

/// The order matters: the kinds with one result come first.
enum class input_kind : std::uint8_t {
  whole,
  matrix,
  tensor,
  matrix_lines,
  axes,
  segments,
  batch,
  windows,
  keyed,
  keyed_matrix
};

constexpr bool has_one_result(input_kind kind) { return kind <= input_kind::tensor; }

/// Returns the kind that an input takes when it is read together with a tensor. A matrix becomes a
/// tensor, its rows or columns become axes, and any other kind stays as it is.
constexpr input_kind general_kind(input_kind kind) {
  return kind == input_kind::matrix         ? input_kind::tensor
         : kind == input_kind::matrix_lines ? input_kind::axes
                                            : kind;
}

/// An array's addresses and place. A call must be ordered with that place, and must not write to
/// those addresses.
template <class Backend>
struct footprint {
  address_range addresses;
  place<Backend> where;
  /// If `copies` is not null, the array is pinned. This waits for unfinished copies into it, and
  /// before `writing` for those out of it too.
  void (*await_copies)(call_name, void* copies, address_range, bool writing) = nullptr;
  void* copies = nullptr;
};

/// How a leaf finds its elements.
enum class indirection : std::uint8_t { none, gather, concat };

/// The base of every leaf that is one list of elements.
template <class Source>
struct whole_shape {
  static constexpr input_kind kind = input_kind::whole;
  using source_type = Source;
  Source source;
  std::size_t size;

  template <class Other>
  void check_like(call_name call, const Other& other) const {
    check_same_size(call, "one input", size, "another", other.size);
  }
};

/// An array, or a range of indices, that gives one result.
template <class Source, class Backend>
struct whole_leaf : whole_shape<Source> {
  static constexpr indirection reads = indirection::none;
  footprint<Backend> memory;

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    if constexpr (std::invocable<Visit, address_range>) {
      visit(memory.addresses);
    } else {
      visit(memory);
    }
  }
};

/// Returns the leaf that a matrix, a tensor or segments were made from. Any other is unchanged.
template <class Leaf>
auto& whole_in(Leaf& leaf) {
  if constexpr (requires { leaf.array; }) {
    return leaf.array;
  } else {
    return leaf;
  }
}

template <class Leaf, indirection How>
concept reads_by =
    std::remove_reference_t<decltype(detail::whole_in(std::declval<Leaf&>()))>::reads == How;

/// A matrix. rows() or columns() turns it into a matrix_lines_leaf.
template <class Whole, bool RowMajor>
struct matrix_leaf {
  static constexpr input_kind kind = input_kind::matrix;
  static constexpr bool is_row_major = RowMajor;
  Whole array;
  std::size_t rows;
  std::size_t columns;
  std::size_t leading;

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    array.for_each_array(visit);
  }

  template <class Other>
  void check_like(call_name call, const Other& other) const {
    if (rows != other.rows || columns != other.columns) {
      fail<size_error>(call, "one matrix is ", rows, " x ", columns, ", but another is ",
                       other.rows, " x ", other.columns);
    }
  }
};

/// The rows or the columns of a matrix.
template <class Whole, arrangement Arrangement>
struct matrix_lines_leaf {
  static constexpr input_kind kind = input_kind::matrix_lines;
  using lines = matrix_lines<typename Whole::source_type, Arrangement>;

  Whole array;
  std::size_t line_count;
  std::size_t length;
  std::size_t leading;

  [[nodiscard]] std::size_t count() const { return line_count; }

  [[nodiscard]] std::size_t most_elements(std::size_t /*first*/, std::size_t count) const {
    return count * length;
  }

  [[nodiscard]] lines slab(std::size_t first, std::size_t /*count*/) const {
    return {lines{array.source, length, leading}.first_of(first), length, leading};
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    array.for_each_array(visit);
  }

  template <class Other>
  void check_like(call_name call, const Other& other) const {
    if (line_count != other.line_count || length != other.length) {
      fail<size_error>(call, "one input has ", line_count, " rows or columns of ", length,
                       " elements, but another has ", other.line_count, " of ", other.length);
    }
  }
};

/// An array that offsets divide into segments.
template <class Whole, class Offsets>
struct segments_leaf {
  static constexpr input_kind kind = input_kind::segments;
  using lines =
      segment_lines<typename Whole::source_type, typename Offsets::source_type::value_type>;

  Whole array;
  Offsets offsets;

  [[nodiscard]] std::size_t count() const { return offsets.size - 1; }

  [[nodiscard]] std::size_t most_elements(std::size_t /*first*/, std::size_t /*count*/) const {
    return array.size;
  }

  [[nodiscard]] lines slab(std::size_t first, std::size_t /*count*/) const {
    return {array.source, array.size, offsets.source.data + first};
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    array.for_each_array(visit);
    offsets.for_each_array(visit);
  }

  template <class Other>
  void check_like(call_name call, const Other& other) const {
    if (count() != other.count()) {
      fail<size_error>(call, "one input has ", count(), " segments, but another has ",
                       other.count());
    }
  }
};

/// Separate arrays, each of which is one line.
template <class T, class Backend>
struct batch_leaf {
  static constexpr input_kind kind = input_kind::batch;
  using lines = table_lines<T>;

  /// One entry for each array, and a last one for the end.
  std::vector<table_entry<T>> table{{nullptr, 0}};
  /// The arrays' footprints. One that would repeat the place before it is left out, because a batch
  /// may have thousands of arrays on one stream.
  std::vector<footprint<Backend>> footprints;

  [[gnu::always_inline]] void append(const whole_leaf<array_source<T>, Backend>& array) {
    const std::size_t start = table.back().start;
    table.back().data = array.source.data;
    table.emplace_back().start = start + array.size;
    const auto& [addresses, where, await_copies, copies] = array.memory;
    if (footprints.empty() || footprints.back().where != where || copies != nullptr) [[unlikely]] {
      footprints.push_back({addresses, where, await_copies, copies});
    }
  }

  [[nodiscard]] std::size_t count() const { return table.size() - 1; }

  [[nodiscard]] std::size_t most_elements(std::size_t first, std::size_t count) const {
    return table[first + count].start - table[first].start;
  }

  /// `count` must not exceed most_in_table.
  [[nodiscard]] lines slab(std::size_t first, std::size_t count) const {
    lines slab{};
    std::memcpy(&slab.inside[0], &table[first], (count + 1) * sizeof table[0]);
    return slab;
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    if constexpr (std::invocable<Visit, address_range>) {
      for (std::size_t i = 0; i < count(); ++i) {
        const auto begin = reinterpret_cast<std::uintptr_t>(table[i].data);
        visit(address_range{begin, begin + most_elements(i, 1) * sizeof(T)});
      }
    } else {
      for (const footprint<Backend>& each : footprints) {
        visit(each);
      }
    }
  }

  template <class Other>
  void check_like(call_name call, const Other& other) const {
    if (count() != other.count()) {
      fail<size_error>(call, "one batch has ", count(), " arrays, but another has ", other.count());
    }
    for (std::size_t i = 0; i < count(); ++i) {
      if (most_elements(i, 1) != other.most_elements(i, 1)) {
        fail<size_error>(call, "array ", i, " has ", most_elements(i, 1),
                         " elements in one batch, but ", other.most_elements(i, 1), " in another");
      }
    }
  }
};

} // namespace reckon::detail
