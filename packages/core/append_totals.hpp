// Computes exact totals, by the reduction whose results the library also merges between MPI ranks.
#pragma once

#include "any_records.hpp"
#include "totals_format.hpp"

#include <reckon/base/temporary_array.hpp>
#include <reckon/reduction/totals.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>

namespace reckon_core {

/// Waits, and calls take(count, totals...) for each line.
template <class Parts, class Pick, class Take, class Backend>
void for_each_total(const job& work, const Pick& pick, const Take& take,
                    const stream<Backend>& on) {
  using reduction = detail::totals_reduction<Parts, Parts::has_sums>;
  using result = reduction::result;
  const std::size_t lines = work.out.size();
  const auto found = std::make_unique_for_overwrite<result[]>(lines);
  if constexpr (std::same_as<Backend, reckon::cpu>) {
    along_axes(work, reduction{}, any_records(work, pick, on), found.get(), on);
  } else {
    const detail::temporary_array<result, Backend> there(call, lines, place_of(on));
    along_axes(work, reduction{}, any_records(work, pick, on), there.data(), on);
    detail::runtime<Backend>::download(call, found.get(), there.data(), lines * sizeof(result),
                                       place_of(on));
  }
  for (std::size_t i = 0; i < lines; ++i) {
    take(found[i].count, found[i].totals);
  }
}

template <class Backend>
void append_totals(const job& work, bool has_squares, std::string& bytes,
                   const stream<Backend>& on) {
  using detail::member;
  const any_terms terms = any_terms::of(work);
  if (is_whole(work.x.element)) {
    const auto take = [&](std::size_t count, const auto& totals) {
      auto sum = limbs_of<double>(member<0>(totals).sums[0]);
      auto squares = limbs_of<double>(member<0>(totals).products[0]);
      sum.span().carry();
      squares.span().carry();
      append_line(bytes, count, sum, has_squares ? &squares : nullptr);
    };
    for_each_total<any_whole<1>::parts>(work, whole_term{terms}, take, on);
  } else if (has_squares) {
    const auto take = [&](std::size_t count, const auto& totals) {
      append_line(bytes, count, member<0>(totals), &member<1>(totals));
    };
    for_each_total<any_squares::parts>(work, real_term{terms}, take, on);
  } else {
    const auto take = [&](std::size_t count, const auto& totals) {
      append_line(bytes, count, member<0>(totals), nullptr);
    };
    for_each_total<any_sum::parts>(work, real_term{terms}, take, on);
  }
}

} // namespace reckon_core
