// Exact partial results: for each line, its count, its sum, and perhaps its sum of squares. They
// are bytes in host memory, laid out as totals_format.hpp says. A complex line counts as two.
//
// Each function that takes bytes throws std::invalid_argument unless they are in that format.
#pragma once

#include "core.hpp"

#include <cstddef>
#include <string>
#include <string_view>

namespace reckon_core {

/// Waits, and returns the totals of a settled job along axes.
std::string totals_of(job& work, bool has_squares);

/// Returns the number of lines.
std::size_t count_totals(std::string_view bytes, bool has_squares);

/// Returns the totals of both sets of elements. Throws std::overflow_error at 2^63 elements.
std::string merge_totals(std::string_view first, std::string_view second, bool has_squares);

/// Writes the `count`, `sum`, `mean`, `variance` or `stddev` of each line to the job's `out`, which
/// must be real. The job has no `x`.
void finish_totals(const job& work, std::string_view bytes, bool has_squares);

} // namespace reckon_core
