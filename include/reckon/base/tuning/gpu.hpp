// The numbers that were chosen by measurement for the element-wise kernels and the reductions on
// the GPU.
#pragma once

#include <reckon/base/config.hpp>

namespace reckon::detail::tuning {

// ---- Element-wise kernels

/// With relocatable device code, a user's functor may call a function of another file that needs
/// all 255 registers. The linker refuses that unless a block has at most 256 threads.
constexpr unsigned large_block_threads = relocatable_device_code ? 256 : 512;
/// The block size of transform, which gives each thread one pack. Blocks then start in address
/// order. For memory that is both read and written, that is 7 % faster than one wave of
/// long-running blocks.
constexpr unsigned transform_threads = large_block_threads;
/// For a function with a slow path. One thread that takes it keeps its whole block's place.
constexpr unsigned uneven_transform_threads = 128;
/// A grid-stride loop has blocks of this size, which every kernel's registers allow.
inline constexpr unsigned loop_threads = 256;
/// A grid-stride loop has one thread per index until each multiprocessor has this many threads, the
/// most that it can hold.
inline constexpr std::size_t threads_on_multiprocessor = 2048;
/// In a larger loop each thread takes up to this many indices, because a block that takes one index
/// per thread ends sooner than the next block can start.
inline constexpr std::size_t loop_items_per_thread = 4;

// ---- Both passes on the GPU

/// The bytes that a thread loads before it uses the first, to cover the latency of memory. Shared
/// memory leaves room for few threads in pass two, so each of those loads more.
inline constexpr std::size_t estimate_bytes_in_flight = 64;
inline constexpr std::size_t exact_bytes_in_flight = 128;
/// Pass one over a matrix of doubles also has few threads, because each needs many registers.
/// Matrices of two-byte elements use this number too, which makes their rows 1 to 3 % faster.
inline constexpr std::size_t matrix_bytes_in_flight = 128;
/// The most elements that a thread loads at once. Its loop over them is unrolled.
inline constexpr std::size_t most_elements_in_flight = 32;
inline constexpr std::size_t most_two_byte_elements = 64;
/// A block of pass two has as many threads as have room for their limbs, up to this. More would not
/// keep more loads in flight on a multiprocessor.
inline constexpr unsigned most_exact_threads = 256;

/// Pass two of a whole sum stops trying to add in registers after this many inexact tiles in a row.
inline constexpr int most_inexact_tiles = 4;

/// A card has slow doubles if its floats are more than this many times as fast. Pass one computes
/// in doubles and pass two in integers, so such a card skips pass one when adding the elements
/// costs more than finishing the results. No such card has been measured.
inline constexpr int slow_doubles_ratio = 8;
/// With slow doubles, or for lines that an estimate has failed to decide, a reduction of lines
/// skips pass one if its lines average at least this many elements. With slow doubles, a whole
/// input skips pass one if it needs more than one block: see tiles_for_one_block.
inline constexpr std::size_t least_line_to_skip_estimate = 1024;

// ---- Small calls, whose blocks are a crew

/// A crew has one or two blocks on each multiprocessor, and a block must hold pass two's threads.
inline constexpr unsigned crew_threads = most_exact_threads;
/// The kernels for lines and series also take pass two of large inputs, which needs this many
/// blocks on a multiprocessor. Relocatable code asks for one, so that a thread may have 255
/// registers.
constexpr unsigned least_crew_blocks = relocatable_device_code ? 1 : 2;
/// With so few threads, each must have this many bytes in flight in pass one of a whole input.
inline constexpr std::size_t crew_bytes_in_flight = 128;
/// How long a block waits for others to start. On an idle card they all do within 2 us.
inline constexpr long long crew_patience_cycles = 20'000;
/// Beyond these sizes, the GPU's work hides the time of more launches, which have more threads. A
/// line counts as crew_cost_of_a_line elements.
inline constexpr std::size_t most_crew_elements = 5'000'000;
inline constexpr std::size_t most_crew_elements_in_lines = 16'000'000;
inline constexpr std::size_t crew_cost_of_a_line = 16;
/// A crew is limited by the latency of its loads, so its teams are wide: a lane needs only this
/// many elements, and a warp reads only this many interleaved lines together if that keeps it busy.
inline constexpr std::size_t least_crew_lane_elements = 4;
inline constexpr unsigned least_crew_lines_across = 2;

/// This many streams keep a scratch buffer of each size to themselves. Such a buffer is lost until
/// gpu::trim() if its stream is destroyed, so there are few.
inline constexpr std::size_t streams_with_own_scratch = 4;

// ---- One result on the GPU

constexpr unsigned estimate_threads = large_block_threads;
/// Totals of more bytes than this, such as a summary of doubles, get smaller blocks. A thread may
/// then need over 64 registers, and only one block of 512 would fit on a multiprocessor.
inline constexpr std::size_t most_in_small_totals = 64;
inline constexpr unsigned threads_for_large_totals = 256;
/// An input of up to this many tiles (96 KiB with 512 threads) gets a single block. One block reads
/// that much in less time than several take to find out which of them finished last.
inline constexpr std::size_t tiles_for_one_block = 3;
/// The threads of pass one per multiprocessor. A partly empty last wave costs up to 4 %. Two blocks
/// of 512 fit on any multiprocessor at once, and twelve make whole waves whether two, three or four
/// fit.
inline constexpr std::size_t threads_for_one_wave = 2 * 512;
inline constexpr std::size_t threads_for_several_waves = 12 * 512;
/// Several waves even out the multiprocessors' use of the memory system. That repays the extra
/// merging once the input has this many tiles per multiprocessor.
inline constexpr std::size_t tiles_for_several_waves = 96;
/// The blocks of pass two per multiprocessor. They make whole waves if 3 or 5 fit at once.
inline constexpr std::size_t exact_blocks_per_multiprocessor = 15;

/// A sum or mean with this many tiles of pass one per multiprocessor skips pass one. Pass two then
/// keeps up with memory, and its greater fixed cost no longer shows.
inline constexpr std::size_t tiles_for_one_reading = 30;
/// In that one reading, each thread loads this many bytes before it uses the first.
inline constexpr std::size_t one_reading_bytes_in_flight = 256;
/// Loads that are in flight need room in the L1 cache, which is what shared memory leaves over. So
/// the kernel asks for only this share of the most shared memory, which holds three blocks on an
/// H100. Five blocks would fit, but they are 3 % slower on doubles.
inline constexpr int one_reading_shared_percent = 68;
/// Its blocks per multiprocessor. Each ends by adding up its threads' limbs, so it takes this many
/// tiles of pass one per multiprocessor to repay several waves.
inline constexpr std::size_t one_reading_blocks_for_one_wave = 3;
inline constexpr std::size_t one_reading_blocks_for_several_waves = 12;
inline constexpr std::size_t tiles_for_several_exact_waves = 192;

/// The block size for a small input, where each block posts its own totals to the host. A smaller
/// block merges its threads' totals sooner.
inline constexpr unsigned posting_threads = 256;
/// If the blocks' totals exceed about this many bytes, posting them takes longer than merging them
/// on the device.
inline constexpr std::size_t most_posted_bytes = 320;
/// An input of up to this many tiles always uses the posting kernel, even if most_posted_bytes
/// allows fewer blocks than there are tiles.
inline constexpr std::size_t tiles_always_posted = 6;

// ---- Many results on the GPU

/// The block size of pass one. Warps work independently, so small blocks lose nothing, and they
/// fill a multiprocessor evenly.
inline constexpr unsigned lines_threads = 128;
/// The warps of pass one per multiprocessor. They make whole waves if 16, 24, 32 or 48 fit at once.
inline constexpr std::size_t lines_warps_per_multiprocessor = 96;
/// The blocks of pass two per multiprocessor. They make whole waves if 5 or 7 fit at once.
inline constexpr std::size_t lines_exact_blocks_per_multiprocessor = 35;

/// The tiles that each lane should have before its team grows. A wider team's loads coalesce
/// better, but it merges more, and more of its lanes are idle while one finishes the result. So the
/// number rises with the cost of a merge. In order, the cases are: one total; one total on lines of
/// mixed lengths; several totals; up to `few_limbs` limbs; and more limbs than that.
inline constexpr std::size_t tiles_per_lane = 1;
inline constexpr std::size_t tiles_per_lane_ragged = 4;
inline constexpr std::size_t tiles_per_lane_several_totals = 4;
inline constexpr std::size_t tiles_per_lane_few_limbs = 8;
inline constexpr std::size_t tiles_per_lane_many_limbs = 32;
inline constexpr unsigned few_limbs = 32;
/// A team of this many lanes already loads whole cache lines. In a matrix, it grows further only
/// when each lane would have wide_team_factor times as many tiles.
inline constexpr std::size_t coalescing_team = 8;
inline constexpr std::size_t wide_team_factor = 4;
/// A slice of a long line gives each lane at least this many tiles, to repay storing its totals.
inline constexpr std::size_t least_tiles_in_slice = 2;
/// How many long interleaved lines one warp of pass two reads together. Pass one reads 32, but a
/// warp stores one set of totals for each line, and limbs take much more room.
inline constexpr unsigned exact_lines_across = 16;

/// Rows of up to this length, and up to estimate_bytes_in_flight, are read by one lane each,
/// element by element. Beyond that, the lanes' loads conflict in the banks of the L1 cache.
inline constexpr std::size_t most_in_short_row = 11;
/// Segments come in sets of 32. A set of up to most_in_light_set elements is finished by one warp,
/// where a lane alone reads a segment of up to lone_segment elements. A heavier set keeps teams of
/// lanes busy, so there a lane alone reads only up to short_segment.
inline constexpr unsigned most_in_light_set = 31 * 32;
inline constexpr unsigned lone_segment = 64;
inline constexpr unsigned short_segment = 16;
/// The blocks per multiprocessor of the kernel for short segments. Each ends with an atomic
/// operation, so there are only enough to even out their loads.
inline constexpr std::size_t short_blocks_per_multiprocessor = 24;
/// Skipping a short segment takes about as long as adding this many elements.
inline constexpr unsigned cost_of_a_skipped_line = 2;

/// The minimum blocks per multiprocessor in the launch bounds of pass one over interleaved lines.
/// With no minimum, ptxas saves registers by keeping only three loads in flight. Relocatable code
/// asks for fewer blocks, so that a thread may have 255 registers.
constexpr unsigned interleaved_least_blocks = relocatable_device_code ? 2 : 4;

} // namespace reckon::detail::tuning
