// The numbers that were chosen by measurement for the functions and softmax.
#pragma once

#include <reckon/base/integers.hpp>

namespace reckon::detail::tuning {

/// A multiprocessor runs this many threads of a function's own kernel. The slow path's registers
/// would allow fewer, and with more the quick path spills.
inline constexpr unsigned function_threads = 1024;

/// A thread makes this many pairs of random numbers, which share their constants or a CPU's lanes.
/// A GPU makes doubles one pair at a time.
inline constexpr std::size_t random_blocks_in_thread = 4;

/// The CPU bounds this many values of a function before it rounds them.
inline constexpr std::size_t bounds_in_block = 256;

/// The CPU computes this many weights at a time, and a thread takes rows with about this many.
inline constexpr std::size_t weights_in_block = 1024;
inline constexpr std::size_t weights_in_task = 8192;
/// The CPU turns up to this many columns at a time into rows, in this much of a thread's stack.
inline constexpr std::size_t most_turned_columns = 16;
inline constexpr std::size_t bytes_of_turned_columns = 65536;

/// A GPU thread takes up to this many elements of a row, to repay merging the team's totals. If
/// that makes fewer threads in all than the second number, each takes only four.
inline constexpr std::size_t softmax_elements_in_thread = 32;
inline constexpr std::size_t few_softmax_threads = 32768;
inline constexpr std::size_t most_softmax_threads = 512;
/// The threads of a block whose teams are no larger than a warp.
inline constexpr unsigned usual_softmax_block = 128;
/// A multiprocessor runs this many threads of softmax. With more, they spill registers, which costs
/// a third of the speed.
template <class Term>
inline constexpr unsigned softmax_threads = sizeof(Term) == 4 ? 768 : 512;
/// A thread loads this many packs before it computes their weights.
inline constexpr unsigned softmax_packs_ahead = 2;
/// One block would be too few for a longer row, and the cache too small.
inline constexpr std::size_t longest_softmax_row = 1U << 18;

} // namespace reckon::detail::tuning
