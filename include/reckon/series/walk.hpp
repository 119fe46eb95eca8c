// What the back ends ask of a walker. Scans and windows divide each track of a series into
// stretches, and give each stretch to one walker, which goes through it a strip at a time.
//
// A walker has these members:
// - `args_type` derives from walk_args, and `entry` is the type of the series' entries.
// - `limbs` is how many 64-bit words of memory it needs.
// - `reads_oldest` and `reads_entering` say which entries a strip must hold. For position p, the
//   oldest is that of p - before, and the entering one is that of p + after. An entry outside the
//   lines may hold any numbers.
// - `result` is what it puts in a strip for the back end to store through args.out, or else
//   no_result. `spare` is a type that it may keep in a strip for a while.
// - start(args, reader, stretch, limbs) is called first. The reader has a series' for_each().
// - walk(args, reader, strip, position, count) is then called for each strip.
//
// A strip has oldest(k), entering(k), spare(k) and put(k, result). Writing spare(k) or the result
// destroys oldest(k), and writing the result destroys spare(k). `is_alone` is true on the CPU,
// whose strips are arrays that a walker may read in vector lanes, and false for a lane of a warp.
#pragma once

#include <reckon/reduction/answer.hpp>
#include <reckon/series/series.hpp>

namespace reckon::detail {

#pragma GCC visibility push(hidden)
/// A back end's part in one call: its loops for walkers, and their memory. series/cpu/walks.hpp
/// documents each member.
template <class Backend>
class walks;
#pragma GCC visibility pop

struct no_result {};

struct stretch : position_range {
  std::size_t track;
};

/// Divides the first `positions` of each track into stretches. Neighbouring tracks get neighbouring
/// numbers, because they are neighbours in memory.
struct stretch_list {
  std::size_t tracks;
  std::size_t positions;
  std::size_t length;

  [[nodiscard]] RECKON_HOST_DEVICE std::size_t count() const {
    return tracks * divide_up(positions, length);
  }

  RECKON_HOST_DEVICE stretch operator[](std::size_t i) const {
    const std::size_t along = tracks == 1 ? i : i / tracks;
    return {{along * length, smaller((along + 1) * length, positions)}, i - along * tracks};
  }
};

/// One bit for each stretch of pass two. Pass one sets it if it leaves a result there undecided.
struct undecided_marks {
  call_status* status;
  unsigned* words;
  stretch_list stretches;

  /// The range must not be empty.
  RECKON_HOST_DEVICE void set(std::size_t track, position_range range) const {
    set_bits(status->any_undecided, 1);
    RECKON_DETAIL_NO_UNROLL
    for (std::size_t i = range.begin / stretches.length; i * stretches.length < range.end; ++i) {
      const std::size_t number = i * stretches.tracks + track;
      set_bits(words[number / 32], 1U << number % 32);
    }
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool has(std::size_t number) const {
    return (words[number / 32] >> number % 32 & 1) != 0;
  }
};

/// Which of a walk's stretches are walked.
enum class walk_when : unsigned char { always, if_any_undecided, if_marked };

struct walk_args {
  series_shape shape;
  stretch_list stretches;
  undecided_marks marks;
  walk_when when = walk_when::always;
  std::size_t before = 0;
  std::size_t after = 0;

  [[nodiscard]] RECKON_HOST_DEVICE bool is_called_off() const {
    return when != walk_when::always && marks.status->any_undecided == 0;
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool takes(std::size_t number) const {
    return when != walk_when::if_marked || marks.has(number);
  }
};

/// The scratch of one call.
struct walk_room {
  std::byte* zeros; ///< starts with the call_status
  std::byte* nodes; ///< for a pyramid
};

/// Gives a walker its defaults: no limbs, no entries and no results.
template <class Entry>
struct walker_base {
  using entry = Entry;
  using result = no_result;
  using spare = no_result;
  static constexpr unsigned limbs = 0;
  static constexpr bool reads_oldest = false;
  static constexpr bool reads_entering = false;
};

} // namespace reckon::detail
