// The CPU's reduction loops read an input in blocks of plain numbers, through a function pointer.
//
// The loops are therefore compiled once for each reduction, and not again for each kind of input.
// The pointer also keeps a user's functor out of the code that is compiled for AVX2, where the
// compiler could fuse the functor's arithmetic on some machines and not on others.
#pragma once

#include <reckon/base/tuning/cpu.hpp>
#include <reckon/input/formula.hpp>
#include <reckon/input/functions.hpp>
#include <reckon/input/lines.hpp>
#include <reckon/input/runs.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Neighbouring lines that are read together: one, or up to tuning::panel_lines side by side.
struct panel {
  std::size_t first_line;
  std::size_t lines;
  std::size_t length;         ///< of the longest line
  const std::size_t* lengths; ///< of each line, or 0 to skip it
};

/// Some lines of a panel. Bit k stands for its line k.
using line_set = std::uint64_t;
static_assert(tuning::panel_lines <= 8 * sizeof(line_set));

/// `lines` must be at least 1.
inline line_set all_lines(std::size_t lines) {
  return ~line_set{0} >> (8 * sizeof(line_set) - lines);
}

inline std::size_t lowest_line(line_set lines) {
  return static_cast<std::size_t>(__builtin_ctzll(lines));
}

/// Some records of one line, with each field in an array of its own.
template <class Record>
struct record_block {
  const Record::field_type* fields[Record::size];
  std::size_t size;
  std::size_t first_index;
  const std::size_t* indices; ///< each record's index in its line; null if they are consecutive
  std::size_t end_index = 0;  ///< from a reader: the first element that it has not read

  Record operator[](std::size_t i) const {
    Record x{};
    for (std::size_t k = 0; k < Record::size; ++k) {
      x.fields[k] = detail::element_at(fields[k] + i);
    }
    return x;
  }

  [[nodiscard]] std::size_t index(std::size_t i) const {
    return indices != nullptr ? indices[i] : first_index + i;
  }
};

/// Room for the records of an input that cannot be read in place.
template <class Record>
struct record_buffer {
  Record::field_type fields[Record::size][tuning::copied_records];
  std::size_t indices[tuning::copied_records];
};

/// Whether the records are just the elements of arrays, which are contiguous or have a step.
template <class Formula, class Sources>
inline constexpr bool is_read_in_place = false;
template <class Record, class Indices, class... Types>
inline constexpr bool is_read_in_place<call_formula<Record, make_record, element_formula<Types>...>,
                                       indexed_tuple<Indices, array_source<Types>...>> = true;

template <class Record, class Indices, class... Types>
inline constexpr bool
    is_read_in_place<call_formula<Record, make_record, element_formula<Types>...>,
                     indexed_tuple<Indices, stepped_source<array_source<Types>>...>> = true;

/// Returns the address of a run's elements, or null if they are not contiguous.
template <class T>
const T* address_of(array_source<T> run) {
  return run.data;
}

template <class T>
const T* address_of(stepped_source<array_source<T>> run) {
  return run.step == 1 ? run.source.data + run.first : nullptr;
}

template <std::size_t... Indices, class... Sources, class Take>
[[gnu::always_inline]] inline void
for_each_in_run(const indexed_tuple<std::index_sequence<Indices...>, Sources...> sources,
                std::size_t begin, std::size_t end, const Take& take) {
  for (std::size_t i = begin; i < end; ++i) {
    take(i, member<Indices>(sources)[i]...);
  }
}

/// Calls take(i, elements...) for each index of [begin, end). It is always inlined, because a call
/// would cost more than a short line.
template <class Indices, class... Sources, class Take>
[[gnu::always_inline]] inline void
for_each_element(const indexed_tuple<Indices, Sources...>& sources, std::size_t begin,
                 std::size_t end, const Take& take) {
  if constexpr ((std::same_as<run_source<Sources>, Sources> && ...)) {
    on_cpu::for_each_in_run(sources, begin, end, take);
  } else {
    detail::for_each_run(
        sources, begin, end, [&take](const auto& run, std::size_t first, std::size_t count) {
          on_cpu::for_each_in_run(run, 0, count,
                                  [&take, first](std::size_t i, const auto&... elements) {
                                    take(first + i, elements...);
                                  });
        });
  }
}

/// Returns the records that the formula makes of the first elements of [begin, end), which must not
/// be empty. They are written to `buffer`, unless they can be read in place.
template <class Formula, class Indices, class... Sources, class Record>
record_block<Record>
read_records(const Formula& formula, const indexed_tuple<Indices, Sources...>& sources,
             std::size_t begin, std::size_t end, record_buffer<Record>& buffer) {
  if constexpr (is_read_in_place<Formula, tuple<run_source<Sources>...>>) {
    const auto next = detail::run_from(sources, begin);
    const std::size_t size = smaller(smaller(end - begin, next.length), tuning::direct_records);
    const auto in_place = next.source.spread([begin, size](const auto... run) {
      return record_block<Record>{{on_cpu::address_of(run)...}, size, begin, nullptr, begin + size};
    });
    bool suits = size == end - begin || size >= tuning::least_run_in_place;
    for (const auto* const field : in_place.fields) {
      suits = suits && field != nullptr;
    }
    if (is_read_in_place<Formula, tuple<Sources...>> || suits) {
      return in_place;
    }
  }
  end = smaller(end, begin + tuning::copied_records);
  std::size_t size = 0;
  on_cpu::for_each_element(sources, begin, end, [&](std::size_t i, const auto&... elements) {
    const auto keep = [&](const Record& x) {
      for (std::size_t k = 0; k < Record::size; ++k) {
        buffer.fields[k][size] = x.fields[k];
      }
      if constexpr (Formula::filters) {
        buffer.indices[size] = i;
      }
      ++size;
    };
    detail::evaluate(formula, keep, elements...);
  });
  record_block<Record> copied{
      {}, size, begin, Formula::filters ? &buffer.indices[0] : nullptr, end};
  for (std::size_t k = 0; k < Record::size; ++k) {
    copied.fields[k] = buffer.fields[k];
  }
  return copied;
}

/// Reads any input that has records of this type, and hides the input's type. A whole input counts
/// as one line.
template <class Record>
struct record_reader {
  static constexpr std::size_t most_lines = 1;

  const void* input;
  record_block<Record> (*read)(const void* input, std::size_t line, std::size_t begin,
                               std::size_t end, record_buffer<Record>& buffer);
};

/// The input must outlive the reader.
template <class Input, class Record = Input::formula_type::value_type>
record_reader<Record> reader_of(const Input& input) {
  const auto read = [](const void* erased, [[maybe_unused]] std::size_t line, std::size_t begin,
                       std::size_t end, record_buffer<Record>& buffer) {
    const Input& typed = *static_cast<const Input*>(erased);
    if constexpr (has_lines<Input>) {
      return on_cpu::read_records(typed.formula, typed.sources(line), begin, end, buffer);
    } else {
      return on_cpu::read_records(typed.formula, typed.sources, begin, end, buffer);
    }
  };
  return {&input, read};
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
