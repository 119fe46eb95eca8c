// cumsum, and the moving statistics.
#pragma once

#include "arguments.hpp"
#include "reductions.hpp"
#include "selection.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

namespace reckon_matlab {

inline void running_sum(const call& c) {
  value x = c.operand(0);
  const options given(c.from(1), 1,
                      {"omitnan", "includenan", "double", "native", "forward", "reverse"});
  const std::size_t dimension = one_dimension(x, given[0]);
  const auto in_order = [&](const value& each) {
    return given.has("reverse") ? flipped(each.as(x.size), dimension) : each;
  };
  try {
    c.give(in_order(
        along({dimension}, given.job_for(operation::cumulative_sum), in_order(x),
              class_for(given, x, x.element == type::boolean ? type::float64 : x.element))));
  } catch (const std::overflow_error&) {
    fail("reckon:overflow", "a sum does not fit in ", class_name(x.element),
         R"(; pass "double", or "native" to saturate)");
  }
}

/// Takes "Endpoints" and its value out of the arguments, and returns whether that is "discard".
inline bool discards_ends(std::vector<const mxArray*>& given) {
  const auto at = std::ranges::find(given, "endpoints", word_of);
  if (at == given.end()) {
    return false;
  }
  const std::string ends = at + 1 != given.end() ? word_of(at[1]) : "";
  if (ends != "shrink" && ends != "discard") {
    fail(unsupported, R"("Endpoints" must be followed by "shrink" or "discard")");
  }
  given.erase(at, at + 2);
  return ends == "discard";
}

template <operation What>
void moving(const call& c) {
  constexpr bool has_weight = core::is_spread(What);
  constexpr bool compares = core::compares(What);
  value x = c.operand(0);
  const value window = numbers_of(c.at(1));
  std::vector<const mxArray*> rest(c.from(2).begin(), c.from(2).end());
  const bool discards = discards_ends(rest);
  const options given(rest, has_weight ? 2 : 1, {"omitnan", "includenan"});
  const auto spans = window.on_host<double>();
  const auto is_valid = [&window](double k) {
    return k == INFINITY || is_whole_from(window.is_scalar() ? 1 : 0, k);
  };
  if (spans.empty() || spans.size() > 2 || !std::ranges::all_of(spans, is_valid)) {
    fail(invalid_argument, "the window is a positive integer, or [before after]");
  }
  const std::size_t dimension = one_dimension(x, given[has_weight ? 1 : 0]);
  const std::size_t length = x.size[dimension];
  const auto span = [&](std::size_t k) {
    return static_cast<std::size_t>(std::min(spans[k], 2 * static_cast<double>(length) + 2));
  };
  const std::size_t before = window.is_scalar() ? span(0) / 2 : span(0);
  const std::size_t after = window.is_scalar() ? (span(0) - 1) / 2 : span(1);

  core::job work = given.job_for(What, compares);
  work.groups = discards ? core::grouping::windows : core::grouping::windows_around;
  work.before = discards ? 0 : before;
  work.after = discards ? before + after : after;
  const auto compute = [&](const core::job& asked) {
    return along({dimension}, asked, x, compares ? x.element : floating_class(x.element));
  };
  const bool may_be_single = work.omit_nan || length == 1 || before == 0 || after == 0;
  c.give(has_weight ? with_correction(work, correction_for(given[0]), may_be_single, compute)
                    : compute(work));
}

} // namespace reckon_matlab
