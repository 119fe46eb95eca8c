// The sources of gather and concat, which find their elements through other memory.
//
// A gather's source only loads, so that a thread can have many loads in flight. Its formula reports
// a bad index, so that an index which a mask has left out is never looked at.
#pragma once

#include <reckon/input/formula.hpp>
#include <reckon/input/lines.hpp>
#include <reckon/input/runs.hpp>
#include <reckon/input/source.hpp>
#include <reckon/input/table.hpp>

namespace reckon::detail {

/// The element of each leaf that one index selects.
template <class... Types>
struct gathered {
  static constexpr bool is_gathered = true;
  /// What a load takes in registers. The other members are computed only for a bad index.
  static constexpr std::size_t loaded_bytes = (sizeof(Types) + ...);

  union {
    tuple<Types...> elements; ///< unset if the index is bad
  };
  bool is_bad = true;
  std::size_t position = 0; ///< of the index, among the indices
  call_status* status = nullptr;

  RECKON_HOST_DEVICE gathered() {} // NOLINT(modernize-use-equals-default): that may be deleted
};

/// `Indices` is a formula_table of one column.
template <class Indices, class... Sources>
struct gathered_source {
  using value_type = gathered<typename Sources::value_type...>;
  Indices indices;
  tuple<Sources...> sources;
  std::size_t size; ///< of each source
  std::size_t first;
  call_status* status;

  RECKON_HOST_DEVICE value_type operator[](std::size_t i) const {
    // A negative index converts to a value beyond the end of any array.
    const auto index = static_cast<std::size_t>(+indices.at(first + i, 0).value);
    value_type got;
    got.is_bad = index >= size;
    got.position = first + i;
    got.status = status;
    if (!got.is_bad) {
      got.elements = at(index, std::index_sequence_for<Sources...>{});
    }
    return got;
  }

  [[nodiscard]] RECKON_HOST_DEVICE gathered_source from(std::size_t i) const {
    return {indices, sources, size, first + i, status};
  }

private:
  template <std::size_t... Leaves>
  [[nodiscard]] RECKON_HOST_DEVICE auto at(std::size_t index,
                                           std::index_sequence<Leaves...> /*all*/) const {
    return tuple<typename Sources::value_type...>::of(member<Leaves>(sources)[index]...);
  }
};

/// Applies the gathered input's own formula. For a bad index it calls no functor and emits nothing.
/// That does not make it a filter, because the call then discards all its results.
template <class Formula>
struct gather_formula {
  using value_type = Formula::value_type;
  static constexpr std::size_t leaves = 1;
  static constexpr bool filters = Formula::filters;
  Formula formula;

  template <std::size_t First, class Sink, class Elements>
  RECKON_HOST_DEVICE void emit(const Sink& sink, const Elements& elements) const {
    const auto& got = *member<First>(elements);
    if (got.is_bad) [[unlikely]] {
      got.status->first_bad.note(got.position);
    } else {
      apply(sink, got.elements);
    }
  }

private:
  template <class Sink, std::size_t... Leaves, class... Types>
  RECKON_HOST_DEVICE void
  apply(const Sink& sink,
        const indexed_tuple<std::index_sequence<Leaves...>, Types...>& all) const {
    detail::evaluate(formula, sink, member<Leaves>(all)...);
  }
};

/// Any number of arrays. Finding an element takes a search, so the back ends' loops read this a
/// piece at a time where they can.
template <class T>
struct joined_source {
  using value_type = T;
  const table_entry<T>* table; ///< an entry for each array, and a last one for the end
  std::size_t arrays;
  std::size_t first;

  /// Returns the elements from index `i` to the end of the array that holds it.
  [[nodiscard]] RECKON_HOST_DEVICE run<array_source<T>> piece_from(std::size_t i) const {
    i += first;
    std::size_t low = 0;
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t high = arrays; high - low > 1;) {
      const std::size_t middle = low + (high - low) / 2;
      (table[middle].start <= i ? low : high) = middle;
    }
    return {{table[low].data + (i - table[low].start)}, table[low + 1].start - i};
  }

  RECKON_HOST_DEVICE decltype(auto) operator[](std::size_t i) const {
    return piece_from(i).source[0];
  }
  [[nodiscard]] RECKON_HOST_DEVICE joined_source from(std::size_t i) const {
    return {table, arrays, first + i};
  }
};

/// One input of a chained_source, and the indices that it has there.
template <class Table>
struct chain_link {
  Table table;
  std::size_t start;
  std::size_t size;
};

/// A fixed number of inputs, each with a formula of its own. Its elements go to a maybe_formula.
template <class T, class... Tables>
struct chained_source {
  using value_type = maybe<T>;
  tuple<chain_link<Tables>...> links;
  std::size_t first;

  RECKON_HOST_DEVICE value_type operator[](std::size_t i) const {
    return at(first + i, std::index_sequence_for<Tables...>{});
  }
  [[nodiscard]] RECKON_HOST_DEVICE chained_source from(std::size_t i) const {
    return {links, first + i};
  }

private:
  template <std::size_t... Indices>
  [[nodiscard]] RECKON_HOST_DEVICE value_type at(std::size_t i,
                                                 std::index_sequence<Indices...> /*all*/) const {
    value_type got{};
    (read(member<Indices>(links), i, got), ...);
    return got;
  }

  template <class Table>
  RECKON_HOST_DEVICE static void read(const chain_link<Table>& link, std::size_t i,
                                      value_type& got) {
    if (i - link.start < link.size) {
      got = link.table.at(i - link.start, 0);
    }
  }
};

} // namespace reckon::detail
