// A pyramid holds the totals of groups of positions, then of groups of those groups, and so on.
// The totals of any range then take few steps, and nothing outside the range affects them.
#pragma once

#include <reckon/reduction/limb_totals.hpp>
#include <reckon/series/series.hpp>
#include <reckon/series/tuning.hpp>
#include <reckon/series/walk.hpp>

namespace reckon::detail {

// An adder says what a walker's totals are in one pass. If `adds_quickly`, it also has
// add_quickly(), for a CPU's vector lanes, and add_all(), for a few entries at once. The two below
// total a part_list, in pass one and in pass two.

template <class Parts>
struct estimate_adder {
  using parts = Parts;
  static constexpr unsigned limbs = 0;
  static constexpr bool adds_quickly = false;
  using totals = Parts::estimate;
  using stored = totals;

  RECKON_HOST_DEVICE static totals cleared(std::int64_t* /*limbs*/) {
    return empty_totals<totals>();
  }

  template <class Record>
  RECKON_HOST_DEVICE static void add(totals& mine, const Record& x, std::size_t position) {
    Parts::add(mine, x, position);
  }

  RECKON_HOST_DEVICE static void add_stored(totals& mine, const stored& from) {
    merge_totals(mine, from);
  }

  RECKON_HOST_DEVICE static void store(totals& mine, stored& to) { to = mine; }
  RECKON_HOST_DEVICE static void reserve(totals& /*mine*/, int /*terms*/) {}
};

/// Stored limbs are freshly carried, and each counts as one term.
template <class Parts, int Stride>
struct exact_adder : limb_totals<Parts, true, Stride> {
  using base = limb_totals<Parts, true, Stride>;
  using typename base::stored, typename base::totals;
  static constexpr bool adds_quickly = false;

  template <class Record>
  RECKON_HOST_DEVICE static void add(totals& mine, const Record& x, std::size_t position) {
    base::reserve(mine, 1);
    Parts::add(mine, x, position);
  }

  RECKON_HOST_DEVICE static void add_stored(totals& mine, const stored& from) {
    base::reserve(mine, 1);
    base::add_stored(mine, from);
  }

  RECKON_HOST_DEVICE static void store(totals& mine, stored& to) {
    mine.for_each([]<class Total>([[maybe_unused]] Total& total) {
      if constexpr (!tally<Total>) {
        total.carry();
      }
    });
    base::store(mine, to);
  }
};

/// Group g holds the positions from g * group - shift on. Only whole groups have nodes.
struct pyramid_shape {
  static constexpr std::size_t fan_in = tuning::pyramid_fan_in;

  std::size_t tracks;
  std::size_t group;
  std::size_t shift;
  std::size_t groups; ///< in each track
  unsigned levels;

  /// Has only the levels that ranges of up to `widest` positions can make use of.
  static pyramid_shape of(const series_shape& series, std::size_t group, std::size_t shift,
                          std::size_t widest) {
    pyramid_shape shape{series.tracks, group, shift, (series.positions + shift) / group, 0};
    if (widest > group) {
      for (std::size_t held = widest / group; shape.levels == 0 || held > 1; held /= fan_in) {
        ++shape.levels;
      }
    }
    return shape;
  }

  [[nodiscard]] std::size_t node_count() const {
    std::size_t nodes = 0;
    for (std::size_t level = 0, in_level = groups; level < levels; ++level, in_level /= fan_in) {
      nodes += tracks * in_level;
    }
    return nodes;
  }
};

/// The visitor that adds a range's entries to some totals.
template <class Adder>
struct entry_adder {
  Adder::totals* totals;

  template <class Entry>
  RECKON_HOST_DEVICE void operator()(const Entry& entry, std::size_t position) const {
    if (entry.is_kept) {
      Adder::add(*totals, entry.value, position);
    }
  }

  template <class Entry, unsigned Count>
    requires(Adder::limbs == 0 && sizeof(typename Adder::totals) <= tuning::most_unrolled_totals)
  [[nodiscard]] RECKON_HOST_DEVICE bool takes_all(const Entry (&entries)[Count],
                                                  std::size_t position) const {
    if constexpr (Adder::adds_quickly) {
      return Adder::add_all(*totals, entries);
    } else {
      RECKON_DETAIL_UNROLL
      for (unsigned j = 0; j < Count; ++j) {
        (*this)(entries[j], position + j);
      }
      return true;
    }
  }
};

template <class Adder>
struct pyramid : pyramid_shape {
  Adder::stored* nodes; ///< level by level, with the tracks interleaved

  /// Adds the entries of a range to `mine`.
  template <class Reader>
  RECKON_HOST_DEVICE void add_range(Adder::totals& mine, const Reader& reader, std::size_t track,
                                    position_range range) const {
    // The two ends are read from the series, and the groups between them from the nodes.
    position_range inner{0, 0};
    position_range end{range.end, range.end};
    if (levels != 0 && range.end - range.begin >= group) {
      inner = {(range.begin + shift + group - 1) / group, (range.end + shift) / group};
      range.end = inner.begin * group - shift;
      end.begin = inner.end * group - shift;
    }
    RECKON_DETAIL_NO_UNROLL
    for (int side = 0; side < 2; ++side, range = end) {
      reader.for_each(track, range, entry_adder<Adder>{&mine});
    }
    const typename Adder::stored* level = nodes;
    std::size_t in_level = groups;
    RECKON_DETAIL_NO_UNROLL
    for (unsigned above = levels - 1; inner.begin < inner.end; --above) {
      // The level above takes the nodes that make up whole parents.
      position_range parents{(inner.begin + fan_in - 1) / fan_in, inner.end / fan_in};
      if (above == 0 || parents.begin >= parents.end) {
        parents.end = parents.begin;
      }
      const std::size_t skipped = (parents.end - parents.begin) * fan_in;
      add_nodes(mine, inner.end - inner.begin - skipped,
                [this, &inner, &parents, level, skipped, track](std::size_t k) {
                  const std::size_t i = inner.begin + k;
                  return &level[(i < parents.begin * fan_in ? i : i + skipped) * tracks + track];
                });
      level += in_level * tracks;
      in_level /= fan_in;
      inner = parents;
    }
  }

private:
  template <class NodeAt>
  RECKON_HOST_DEVICE static void add_nodes(Adder::totals& mine, std::size_t count,
                                           const NodeAt& node_at) {
    std::size_t k = 0;
    if constexpr (sizeof(typename Adder::stored) <= 16) { // a few of these load at once
      RECKON_DETAIL_NO_UNROLL
      for (; k + 4 <= count; k += 4) {
        RECKON_DETAIL_UNROLL
        for (std::size_t j = 0; j < 4; ++j) {
          Adder::add_stored(mine, *node_at(k + j));
        }
      }
    }
    RECKON_DETAIL_NO_UNROLL
    for (; k < count; ++k) {
      Adder::add_stored(mine, *node_at(k));
    }
  }
};

/// The arguments for filling one level.
template <class Stored>
struct level_args : walk_args {
  std::size_t group;
  const Stored* below;
  Stored* level;
};

/// Fills the lowest level. Its positions are shifted, so that each stretch is some whole groups.
template <class Adder, class Entry>
class group_walker : public walker_base<Entry> {
public:
  using args_type = level_args<typename Adder::stored>;
  static constexpr unsigned limbs = Adder::limbs;
  static constexpr bool reads_oldest = true;

  template <class Reader>
  RECKON_HOST_DEVICE void start(const args_type& args, const Reader& /*reader*/,
                                const stretch& mine, std::int64_t* limb_memory) {
    limbs_ = limb_memory;
    node_ = args.level + mine.begin / args.group * args.shape.tracks + mine.track;
    group_end_ = mine.begin + args.group;
    totals_ = Adder::cleared(limbs_);
  }

  template <class Reader, class Strip>
  RECKON_HOST_DEVICE void walk(const args_type& args, const Reader& /*reader*/, Strip& strip,
                               std::size_t position, unsigned count) {
    for (unsigned k = 0; k < count;) {
      const auto end = static_cast<unsigned>(smaller(count, group_end_ - position));
      if constexpr (Strip::is_alone && Adder::adds_quickly) {
        k = Adder::add_quickly(totals_, strip, k, end);
      }
      RECKON_DETAIL_UNROLL_BY_4
      for (; k < end; ++k) {
        if (const Entry x = strip.oldest(k); x.is_kept) {
          Adder::add(totals_, x.value, position + k - args.before);
        }
      }
      if (position + k == group_end_) {
        Adder::store(totals_, *node_);
        node_ += args.shape.tracks;
        group_end_ += args.group;
        totals_ = Adder::cleared(limbs_);
      }
    }
  }

private:
  Adder::totals totals_;
  std::int64_t* limbs_;
  Adder::stored* node_;
  std::size_t group_end_;
};

/// Fills any other level. Its positions are the level's nodes.
template <class Adder, class Entry>
class parent_walker : public walker_base<Entry> {
public:
  using args_type = level_args<typename Adder::stored>;
  static constexpr unsigned limbs = Adder::limbs;

  template <class Reader>
  RECKON_HOST_DEVICE void start(const args_type& /*args*/, const Reader& /*reader*/,
                                const stretch& mine, std::int64_t* limb_memory) {
    limbs_ = limb_memory;
    track_ = mine.track;
  }

  template <class Reader, class Strip>
  RECKON_HOST_DEVICE void walk(const args_type& args, const Reader& /*reader*/, Strip& /*strip*/,
                               std::size_t position, unsigned count) {
    const std::size_t tracks = args.shape.tracks;
    for (std::size_t parent = position; parent < position + count; ++parent) {
      auto totals = Adder::cleared(limbs_);
      RECKON_DETAIL_NO_UNROLL
      for (std::size_t i = 0; i < pyramid_shape::fan_in; ++i) {
        Adder::add_stored(totals,
                          args.below[(parent * pyramid_shape::fan_in + i) * tracks + track_]);
      }
      Adder::store(totals, args.level[parent * tracks + track_]);
    }
  }

private:
  std::int64_t* limbs_;
  std::size_t track_;
};

} // namespace reckon::detail
