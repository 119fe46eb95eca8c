// The numbers that were chosen by measurement for the reductions on the CPU.
#pragma once

#include <reckon/base/integers.hpp>

namespace reckon::detail::tuning {

/// How many records are copied at a time from a map or a strided line. They fit in the L1 cache.
inline constexpr std::size_t copied_records = 512;
/// How many records of a plain array are added at a time. They must be few enough to be still in
/// the cache for a reduction's second sum, and to keep the error bound small, since it grows with
/// their number.
inline constexpr std::size_t direct_records = 16384;
/// A shorter run of a tensor or a concat is copied together with the next ones, because each block
/// of records ends by adding the vector lanes together.
inline constexpr std::size_t least_run_in_place = 128;

/// How far ahead the vector loop prefetches, to cover the latency of memory.
inline constexpr std::size_t prefetch_bytes = 2 * kib;
inline constexpr std::size_t cache_line_bytes = 64;
/// How many lines are read side by side. Interleaved lines share cache lines, and more of them
/// spread the fixed cost of a panel.
inline constexpr std::size_t panel_lines = 64;
/// Lines up to this length go side by side. A longer line is quicker alone, where it needs no
/// gathering, and repays the cost of adding its lanes together.
inline constexpr std::size_t most_in_short_line = 192;
/// The records in a tile of lines that are side by side. It fits in the L1 cache.
inline constexpr std::size_t tile_records = 1024;
/// A tile that is read in place from interleaved lines has fewer records, and the loop prefetches
/// this many tiles ahead. With a stride that is a power of two, a deeper tile's rows evict each
/// other.
inline constexpr std::size_t strided_records = 512;
inline constexpr std::size_t strided_tiles_ahead = 2;

/// Interleaved lines up to this length prefetch the next panel, because they have too few tiles to
/// prefetch within their own. Two such panels fit in the L2 cache.
inline constexpr std::size_t most_in_shallow_panel = 256;
/// A tensor's panels start again with each run of evenly spaced lines, so that they can be read in
/// place, if a run has at least this many lines. Fewer would leave vector lanes idle.
inline constexpr std::size_t least_lines_in_run = 4;

/// The terms that pass two cuts at a time. They stay in the L1 cache from cut to cut.
inline constexpr std::size_t extracted_terms = 1024;
/// A block is first cut as if its values were at most 2^expected_growth times the largest of the
/// block before. More would leave less room for small values.
inline constexpr int expected_growth = 2;
/// Past this many cuts, or with fewer terms for each, adding the terms one by one is quicker.
inline constexpr std::size_t most_cuts = 16;
inline constexpr std::size_t least_terms_for_a_cut = 16;
/// Past this many cuts, cells are quicker, if there are enough terms to repay clearing
/// and reading them.
template <class T>
inline constexpr int most_cuts_before_cells = sizeof(T) == 4 ? 3 : 6;
template <class T>
inline constexpr std::size_t least_terms_for_cells = sizeof(T) == 4 ? 2048 : 256;
/// A line of this length repays the cost of clearing and reading limbs, so it may skip pass one. A
/// sample of this many records decides.
inline constexpr std::size_t least_to_skip_pass_one = 4096;
inline constexpr std::size_t sampled_records = 256;
/// argmin and argmax search long runs, and then short runs within the best. Each run ends with a
/// comparison across lanes, and the best short run is searched one element at a time.
inline constexpr std::size_t long_run_bytes = 8 * kib;
inline constexpr std::size_t short_run_bytes = 512;
/// Rounding and storing one result takes about as long as adding this many elements.
inline constexpr std::size_t cost_of_a_result = 32;
/// A line of at least this many pieces is split among threads. Shorter lines get one thread each.
inline constexpr std::size_t pieces_in_long_line = 8;

} // namespace reckon::detail::tuning
