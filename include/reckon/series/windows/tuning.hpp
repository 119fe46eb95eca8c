// The numbers that were chosen by measurement for windows.
#pragma once

#include <reckon/series/tuning.hpp>

namespace reckon::detail::tuning {

/// The elements in a group, for windows. A walker starts by reading up to two groups one element at
/// a time, and smaller groups take more memory. Limbs are large, so their groups are too.
inline constexpr std::size_t group_for_sliding = 128;
inline constexpr std::size_t least_group_for_pivots = 32;
inline constexpr std::size_t group_for_limbs = 2048;
/// Finishing a window from limbs takes at least as long as adding this many terms to them.
inline constexpr std::size_t adds_worth_an_exact_result = 8;
/// A walker with pivots reads the groups up to the end of its stretch for every strip, so its
/// stretches are shorter by this factor.
inline constexpr std::size_t pivot_stretch_divisor = 3;
/// A GPU takes this many steady steps of one sum with no test between them, so that they overlap.
inline constexpr unsigned steps_at_once = 4;

/// A call that is one launch adds up each window afresh. It builds a pyramid only for wide windows.
inline constexpr std::size_t widest_with_no_pyramid = 256;
/// Its cost, counted in additions of an element: for a range of a pyramid, for finishing a window,
/// and the most in all. Beyond that, walkers that slide take less time.
inline constexpr std::size_t adds_with_a_pyramid = 100;
inline constexpr std::size_t adds_worth_a_window = 24;
inline constexpr std::size_t most_adds_in_crew = 20'000'000;

} // namespace reckon::detail::tuning
