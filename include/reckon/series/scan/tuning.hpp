// The numbers that were chosen by measurement for running sums.
#pragma once

#include <reckon/series/tuning.hpp>

namespace reckon::detail::tuning {

/// A scan's pyramid takes about this fraction of the input's bytes, or least_pyramid_bytes. Smaller
/// groups would give more threads work, but the whole scratch must stay under 2 %.
inline constexpr std::size_t pyramid_divisor = 60;
inline constexpr std::size_t least_pyramid_bytes = 64 * kib;
/// A call that takes one launch borrows scratch, which has room for more nodes.
inline constexpr std::size_t crew_pyramid_bytes = 4096 * kib;
inline constexpr std::size_t least_scan_group = 32;
/// In a track of up to this many elements, each walker adds up those before it by itself. That
/// takes less time than a step that builds a pyramid.
inline constexpr std::size_t most_with_no_pyramid = 64;
/// On the GPU, a thread scans a whole line of a track, of up to this many elements, and loads a few
/// at once.
inline constexpr std::size_t most_in_short_track = 64;
inline constexpr unsigned short_track_loads = 4;
/// With this many lines, they may be this long.
inline constexpr std::size_t many_lines = 32768;
inline constexpr std::size_t most_in_many_lines = 1024;
/// If a track has several lines, that needs this many tracks, to fill a sector of memory.
inline constexpr std::size_t least_tracks_side_by_side = 16;
/// The most elements for one launch, in one track and in several.
inline constexpr std::size_t most_in_crew_scan = 3'000'000;
inline constexpr std::size_t most_in_crew_tracks = 1'500'000;
/// Fewer terms than this do not repay splitting a running sum for the vector lanes.
inline constexpr std::size_t least_terms_to_scan_in_lanes = 32;

/// The block size of the scan, and the packs that each thread owns. That number is odd, so that
/// lanes do not share banks of shared memory.
inline constexpr unsigned scan_threads = 256;
inline constexpr unsigned scan_packs = 9;
/// A crew is limited by the time that one thread takes, so its threads own about this many terms.
inline constexpr unsigned crew_scan_terms = 20;
/// A block prefetches the tile this far ahead, as a percentage of the multiprocessors. Three times
/// as far loses all the gain, because the lines are evicted before they are used.
inline constexpr std::size_t scan_ahead_percent = 100;
/// Six tiles fit on a multiprocessor, but a sixth block would spill registers.
constexpr unsigned scan_blocks = relocatable_device_code ? 1 : 5;

} // namespace reckon::detail::tuning
