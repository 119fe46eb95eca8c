// The numbers that were chosen by measurement for softmax.
#pragma once

#include <reckon/base/integers.hpp>

namespace reckon::detail::tuning {

/// The CPU computes this many weights at a time, and a thread takes rows with about this many.
inline constexpr std::size_t weights_in_block = 256;
inline constexpr std::size_t weights_in_task = 8192;

/// A GPU thread takes up to this many elements of a row, to repay merging the team's totals. If
/// that makes fewer threads in all than the second number, each takes only four.
inline constexpr std::size_t softmax_elements_in_thread = 32;
inline constexpr std::size_t few_softmax_threads = 32768;
inline constexpr std::size_t most_softmax_threads = 1024;
/// One block would be too few for a longer row, and the cache too small.
inline constexpr std::size_t longest_softmax_row = 1U << 18;

} // namespace reckon::detail::tuning
