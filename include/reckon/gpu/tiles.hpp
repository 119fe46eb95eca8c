// Which elements each thread of a reduction adds. Host code too, so that it is tested with no GPU.
#pragma once

#include <reckon/detail/config.hpp>
#include <reckon/detail/source.hpp>
#include <reckon/gpu/packs.hpp>

#include <cstddef>

namespace reckon::detail {

struct thread_position {
  unsigned thread;
  unsigned block;
  unsigned blocks;
};

/// A tile is what one block reads in one step: `Depth` rows of one pack for each thread. Blocks
/// stride over the tiles. A thread issues all its loads of a tile before it uses the first.
template <class T, unsigned Threads, unsigned Depth>
struct tiling {
  static constexpr unsigned threads = Threads;
  static constexpr std::size_t width = pack_width<T>;
  static constexpr std::size_t tile_packs = std::size_t{Threads} * Depth;
  static constexpr std::size_t tile_size = tile_packs * width;
  static_assert(Threads >= 2 * width, "one thread for each single element");

  using layout = pack_layout<width>;

  /// Calls visitor.add(x) for each of this thread's elements, in groups that each follow a call of
  /// visitor.reserve(n) with n at least the group's size.
  template <class Visitor>
  RECKON_HOST_DEVICE static void visit(array_source<T> source, layout shape, thread_position at,
                                       Visitor& visitor) {
    if (at.block == 0 && at.thread < shape.singles) {
      visitor.reserve(1);
      visitor.add(source[shape.index_of_single(at.thread)]);
    }
    std::size_t first = at.block * tile_packs + at.thread;
    for (; first + (tile_packs - Threads) < shape.packs; first += at.blocks * tile_packs) {
      visit_rows<Depth>(source, shape, first, Depth, visitor);
    }
    if (first < shape.packs) {
      const auto rows = static_cast<unsigned>(divide_up(shape.packs - first, Threads));
      visit_rows<Depth - 1>(source, shape, first, rows, visitor);
    }
  }

private:
  template <unsigned MostRows, class Visitor>
  RECKON_HOST_DEVICE static void visit_rows(array_source<T> source, layout shape, std::size_t first,
                                            unsigned rows, Visitor& visitor) {
    pack<T, width> loaded[MostRows];
    RECKON_DETAIL_UNROLL
    for (unsigned row = 0; row < MostRows; ++row) {
      if (row < rows) {
        loaded[row] =
            load_aligned<width>(source, shape.index_of_pack(first + std::size_t{row} * Threads));
      }
    }
    visitor.reserve(MostRows * width);
    RECKON_DETAIL_UNROLL
    for (unsigned row = 0; row < MostRows; ++row) {
      if (row < rows) {
        RECKON_DETAIL_UNROLL
        for (std::size_t k = 0; k < width; ++k) { // a range-for would put the packs on the stack
          visitor.add(loaded[row].values[k]);
        }
      }
    }
  }
};

} // namespace reckon::detail
