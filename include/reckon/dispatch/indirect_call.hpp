// The memory that gather and concat need during a call: a table of the joined arrays, and if the
// call waits, a status for bad indices. With those in place, it goes on as for any other input.
#pragma once

#include <reckon/dispatch/kernels.hpp>
#include <reckon/dispatch/key_at.hpp>
#include <reckon/dispatch/request.hpp>
#include <reckon/view/indirect_leaves.hpp>

#include <cstring>
#include <stdexcept>
#include <tuple>
#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Writes part of a table that it carries as a kernel's argument. Unlike a copy from the host, that
/// needs no buffer to outlive the call, so a graph can capture it.
template <class T>
struct write_entries {
  static constexpr std::size_t most = 2 * most_in_table;
  table_entry<T>* to;
  table_entry<T> entries[most];

  RECKON_HOST_DEVICE void operator()(std::size_t i) const { to[i] = entries[i]; }
};

template <class View>
class indirect_call<View, true> {
  using backend = backend_at<typename View::home>;

public:
  /// Completes the sources of `input`, for work at `where`. The input must outlive this object.
  indirect_call(call_name call, const place<backend>& where, View& input)
      : call_(call), where_(where), input_(&input) {
    for_each_whole([this](auto& leaf) { complete(leaf); });
  }

  /// Returns run(), which must wait for its work. Throws size_error for a bad index, and that comes
  /// before any error that the index may have caused.
  template <class Run>
  [[nodiscard]] auto checked(const Run& run) {
    if constexpr (has_gather<View>) {
      status_ = {call_, 1, where_};
      status_.zero(call_);
      for_each_whole([this](auto& leaf) { detail::report_to(status_.data(), leaf); });
    }
    auto results = [this, &run] {
      try {
        return run();
      } catch (const size_error&) {
        check_indices();
        throw;
      } catch (const std::overflow_error&) {
        check_indices();
        throw;
      }
    }();
    check_indices();
    return results;
  }

private:
  template <class Visit>
  void for_each_whole(const Visit& visit) const {
    std::apply([&visit](auto&... leaves) { (visit(detail::whole_in(leaves)), ...); },
               input_->leaves);
  }

  template <class Leaf>
  static void complete(Leaf& /*leaf*/) {}

  template <class T>
  void complete(joined_leaf<T, backend>& leaf) {
    const std::vector<table_entry<T>>& table = leaf.arrays.table;
    if constexpr (std::same_as<backend, cpu>) {
      leaf.source.table = table.data();
    } else {
      auto* const there = reinterpret_cast<table_entry<T>*>(
          tables_.emplace_back(call_, table.size() * sizeof table[0], where_).data());
      for (std::size_t first = 0; first < table.size(); first += write_entries<T>::most) {
        const std::size_t count = smaller(table.size() - first, write_entries<T>::most);
        write_entries<T> part{there + first, {}};
        std::memcpy(&part.entries[0], &table[first], count * sizeof table[0]);
        kernels<backend>::for_each_index(call_, where_, count, part);
      }
      leaf.source.table = there;
    }
  }

  void check_indices() const {
    if constexpr (has_gather<View>) {
      const call_status found = detail::downloaded(call_, status_.data(), where_);
      for_each_whole(
          [this, &found](const auto& leaf) { check_index(leaf, found.first_bad.get()); });
    }
  }

  /// Throws if the leaf is a gather whose index at `position` is bad. A call's gathers share one
  /// status, so the bad index may be another leaf's.
  template <class Leaf>
  void check_index([[maybe_unused]] const Leaf& leaf, [[maybe_unused]] std::size_t position) const {
    if constexpr (Leaf::reads == indirection::gather) {
      if (position >= leaf.size) {
        return;
      }
      const auto index = detail::key_at(call_, where_, leaf.source.indices, position);
      if (static_cast<std::size_t>(+index) >= leaf.source.size) {
        fail<size_error>(call_, "gather's index at position ", position, " is ", index,
                         ", but its input has ", leaf.source.size, " elements, numbered from 0");
      }
    }
  }

  call_name call_;
  place<backend> where_;
  View* input_;
  temporary_array<call_status, backend> status_;
  std::vector<temporary_array<std::byte, backend>> tables_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
