// The CPU's loop for walkers. The comments on walks<cpu> are the contract for both back ends.
#pragma once

#include <reckon/base/environment.hpp>
#include <reckon/base/temporary_array.hpp>
#include <reckon/cpu/kernels/kernels.hpp>
#include <reckon/cpu/runtime/runtime.hpp>
#include <reckon/series/tuning.hpp>
#include <reckon/series/walk.hpp>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Reads any series that has entries of this type, for the reasons that record_block.hpp gives.
template <class Entry>
struct series_reader {
  const void* input;
  /// Returns the address of the elements after the range if they are contiguous, and else null.
  const void* (*read)(const void* input, std::size_t track, position_range range, Entry* to);

  /// The series must outlive the reader.
  template <class Series>
  static series_reader of(const Series& input) {
    const auto read = [](const void* erased, std::size_t track, position_range range,
                         Entry* to) -> const void* {
      const Series& from = *static_cast<const Series*>(erased);
      if constexpr (plain_series<Series>) {
        if (const auto& leaf = member<0>(from.leaves);
            from.uneven_length == 0 && leaf.element_step == 1) {
          const auto* const line = leaf.source.data + track * leaf.line_step;
          std::memcpy(to, line + range.begin, (range.end - range.begin) * sizeof(Entry));
          return line + range.end;
        }
      }
      from.for_each(track, range, [&to](const Entry& entry, std::size_t) { *to++ = entry; });
      return nullptr;
    };
    return {&input, read};
  }

  template <class Visit>
  RECKON_HOST_DEVICE void for_each(std::size_t track, position_range range,
                                   const Visit& visit) const {
    constexpr std::size_t most = 64;
    Entry some[most];
    for (std::size_t first = range.begin; first < range.end; first += most) {
      const std::size_t count = smaller(range.end - first, most);
      read(input, track, {first, first + count}, &some[0]);
      for (std::size_t i = 0; i < count; ++i) {
        visit(some[i], first + i);
      }
    }
  }

  /// Reads `count` entries from position `first`, which may have wrapped around from below zero.
  /// Those outside `readable` become zeros. Returns what read() does.
  const void* read_strip(std::size_t track, std::size_t first, std::size_t count,
                         position_range readable, Entry* to) const {
    const auto within = [first, count](std::size_t position) {
      return smaller(count, static_cast<std::size_t>(larger<std::ptrdiff_t>(
                                static_cast<std::ptrdiff_t>(position - first), 0)));
    };
    const std::size_t begin = within(readable.begin);
    const std::size_t end = within(readable.end);
    if (end - begin != count) {
      std::memset(to, 0, count * sizeof(Entry));
    }
    return begin != end ? read(input, track, {first + begin, first + end}, to + begin) : nullptr;
  }
};

template <class Walker>
struct strip {
  using entry = Walker::entry;
  using result = Walker::result;
  static constexpr bool is_alone = true;

  entry oldest_entries[tuning::cpu_strip];
  entry entering_entries[Walker::reads_entering ? tuning::cpu_strip : 1];
  Walker::spare spares[tuning::cpu_strip];
  result own_results[tuning::cpu_strip];
  result* results;      ///< the output itself if that is contiguous, and otherwise own_results
  const void* upcoming; ///< memory that the next strip will probably read, or null

  [[nodiscard]] RECKON_HOST_DEVICE entry oldest(unsigned k) const { return oldest_entries[k]; }
  [[nodiscard]] RECKON_HOST_DEVICE entry entering(unsigned k) const { return entering_entries[k]; }
  RECKON_HOST_DEVICE Walker::spare& spare(unsigned k) { return spares[k]; }
  RECKON_HOST_DEVICE void put(unsigned k, const result& value) const { results[k] = value; }
};

template <class Walker, class Args = Walker::args_type>
void walk_strip(Walker& walker, const Args& args,
                const series_reader<typename Walker::entry>& reader, strip<Walker>& mine,
                std::size_t track, std::size_t position, std::size_t count) {
  const position_range readable = args.shape.in_lines();
  if constexpr (Walker::reads_oldest) {
    mine.upcoming =
        reader.read_strip(track, position - args.before, count, readable, &mine.oldest_entries[0]);
  }
  if constexpr (Walker::reads_entering) {
    // In a narrow window, most entering entries are also among the oldest.
    const std::size_t known =
        Walker::reads_oldest ? count - smaller(args.before + args.after, count) : 0;
    std::memcpy(&mine.entering_entries[0], &mine.oldest_entries[0] + (count - known),
                known * sizeof(typename Walker::entry));
    reader.read_strip(track, position + args.after + known, count - known, readable,
                      &mine.entering_entries[0] + known);
  }
  if constexpr (std::same_as<typename Walker::result, no_result>) {
    walker.walk(args, reader, mine, position, static_cast<unsigned>(count));
  } else {
    const auto out = args.out;
    const series_shape shape = args.shape;
    const bool is_contiguous = shape.tracks == 1 && out.step == 1 && out.dropped == 0;
    mine.results = is_contiguous ? out.first + position : &mine.own_results[0];
    walker.walk(args, reader, mine, position, static_cast<unsigned>(count));
    for (std::size_t k = 0; !is_contiguous && k < count; ++k) {
      if (const std::size_t i = out.index_of(shape, track, position + k); i != npos) {
        std::memcpy(static_cast<void*>(out.first + i * out.step), &mine.own_results[k],
                    sizeof *out.first);
      }
    }
  }
}

/// Walks some stretches. Those of neighbouring tracks take turns, a strip at a time.
template <class Walker>
void walk_stretches(const typename Walker::args_type& args,
                    const series_reader<typename Walker::entry>& reader, std::size_t first,
                    std::size_t end) {
  struct at_work {
    Walker walker;
    stretch left;
    std::int64_t limbs[larger(Walker::limbs, 1)];
  } team[tuning::cpu_walkers];
  strip<Walker> shared{};
  while (first < end) {
    std::size_t size = 0;
    for (; first < end && size < smaller(tuning::cpu_walkers, args.shape.tracks); ++first) {
      if (args.takes(first)) {
        at_work& one = team[size++];
        one.left = args.stretches[first];
        one.walker.start(args, reader, one.left, &one.limbs[0]);
      }
    }
    for (std::size_t done = 0; size != 0 && done < args.stretches.length;
         done += tuning::cpu_strip) {
      for (at_work* one = &team[0]; one != &team[0] + size; ++one) {
        if (const std::size_t position = one->left.begin + done; position < one->left.end) {
          on_cpu::walk_strip(one->walker, args, reader, shared, one->left.track, position,
                             smaller(one->left.end - position, tuning::cpu_strip));
        }
      }
    }
  }
}

template <class Walker>
[[gnu::noinline]] void walk_all(const typename Walker::args_type& args,
                                const series_reader<typename Walker::entry>& reader) {
  const std::size_t team = smaller(tuning::cpu_walkers, args.shape.tracks);
  const std::size_t length = smaller(args.stretches.length, args.stretches.positions);
  parallel_for(args.stretches.count(), team * divide_up(tuning::cpu_stretch, team * length),
               [&](std::size_t first, std::size_t end) {
                 in_default_environment(
                     [&] { on_cpu::walk_stretches<Walker>(args, reader, first, end); });
               });
}

} // namespace reckon::detail::on_cpu

namespace reckon::detail {

template <>
class walks<cpu> {
public:
  /// How far apart a walker's limbs lie, if it has this many.
  template <unsigned Limbs>
  static constexpr int limb_stride = 1;

  /// The steps in a strip. It is a power of two.
  template <class Walker>
  static constexpr std::size_t strip_length = tuning::cpu_strip;

  /// A call with up to `most_at_once` elements may take one launch.
  walks(call_name call, const place<cpu>& where, const series_shape& shape,
        std::size_t /*most_at_once*/)
      : call_(call), where_(where), shape_(shape) {}

  /// Whether finish() takes all the call's steps. Otherwise it takes only pass two.
  static bool is_one_launch() { return false; }

  /// Returns a length of stretch that gives every thread work. It is a multiple of `unit`.
  [[nodiscard]] std::size_t stretch_length(std::size_t unit) const {
    const bool is_one_enough =
        thread_count() == 1 || shape_.tracks >= 2 * tuning::cpu_walkers * thread_count() ||
        shape_.tracks * shape_.positions < tuning::least_pieces_to_share * tuning::cpu_stretch;
    return divide_up(is_one_enough ? shape_.positions : tuning::cpu_stretch, unit) * unit;
  }

  /// Call this once, and then finish(). `zero_bytes` must be a multiple of 128.
  walk_room reserve(std::size_t zero_bytes, std::size_t node_bytes, bool /*has_pass_two*/) {
    memory_ = {call_, zero_bytes + node_bytes, where_};
    std::memset(memory_.data(), 0, zero_bytes);
    return {memory_.data(), memory_.data() + zero_bytes};
  }

  /// Gives each of the stretches to a Walker, and need not wait. There must be one or more,
  /// and their length must be a multiple of the strip's unless the Walker reads no entries.
  template <class Walker, class Series>
  static void run(const Series& input, const Walker::args_type& args) {
    if (!args.is_called_off()) {
      on_cpu::walk_all<Walker>(args, on_cpu::series_reader<typename Series::entry>::of(input));
    }
  }

  template <class Function>
  void for_each_index(std::size_t count, const Function& function) const {
    kernels<cpu>::for_each_index(call_, where_, count, function);
  }

  /// Enqueues the rest of the call. If it `waits`, it returns the status.
  template <class Series, class First, class Second>
  call_status finish(const Series& input, const walk_args& common, const First& /*first*/,
                     const Second& second, bool /*waits*/) const {
    second.enqueue(*this, input);
    return *common.marks.status;
  }

private:
  call_name call_;
  place<cpu> where_;
  series_shape shape_;
  temporary_array<std::byte, cpu> memory_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
