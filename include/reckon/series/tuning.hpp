// The numbers that were chosen by measurement for walkers, on both back ends.
#pragma once

#include <reckon/base/integers.hpp>

namespace reckon::detail::tuning {

/// A node of a pyramid merges this many of the level below. Each level is a step of its own, and a
/// range reads up to twice this many nodes from each.
inline constexpr std::size_t pyramid_fan_in = 16;
/// A GPU unrolls its loop over a range if the totals have at most this many bytes.
inline constexpr std::size_t most_unrolled_totals = 96;
/// Adding up groups costs nothing to start, and short stretches keep a warp's loads close together.
inline constexpr std::size_t strips_in_grouping_stretch = 4;

/// On the CPU, a strip fits in the L1 cache, and a stretch repays starting its walker.
inline constexpr std::size_t cpu_strip = 512;
inline constexpr std::size_t cpu_stretch = 32768;
/// The CPU walks this many interleaved lines in turn, so that they share cache lines.
inline constexpr std::size_t cpu_walkers = 16;

/// On the GPU, a strip is one cache line of values, but has at least least_in_strip of them.
inline constexpr std::size_t strip_bytes = 128;
inline constexpr std::size_t least_in_strip = 8;
/// The warps of walkers per multiprocessor. About 16 fit at once, and several waves even them out.
inline constexpr std::size_t walking_warps_per_multiprocessor = 96;
/// The launch bounds ask for this many warps, which leaves each thread 128 registers.
constexpr unsigned least_walking_warps = relocatable_device_code ? 1 : 16;
/// Loads that are in flight need room in the L1 cache, so pass one asks for only this share of the
/// most shared memory.
inline constexpr int walking_shared_percent = 68;

} // namespace reckon::detail::tuning
