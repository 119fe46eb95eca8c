// Which elements of a line each thread adds. This also compiles as host code, so that it can be
// tested without a GPU.
#pragma once

#include <reckon/base/tuning/gpu.hpp>
#include <reckon/gpu/kernels/packs.hpp>
#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/input/runs.hpp>

namespace reckon::detail {

/// A thread's position among those that read one line. It is number `thread` of the `threads` that
/// load a tile together (a block or a team), and they are number `block` of `blocks` such sets.
struct thread_position {
  unsigned thread;
  unsigned threads;
  unsigned block;
  unsigned blocks;
};

template <class Source>
concept in_memory = !std::same_as<Source, index_source>;

/// The registers that one of the source's elements takes while it is being loaded.
template <class Source>
inline constexpr std::size_t loaded_bytes =
    in_memory<Source> ? sizeof(typename Source::value_type) : 0;

template <class Source>
  requires requires { Source::value_type::loaded_bytes; }
inline constexpr std::size_t loaded_bytes<Source> = Source::value_type::loaded_bytes;

/// Keeps the loads before this call from moving past it. ptxas would otherwise save registers by
/// issuing each load just before its use, which leaves too few in flight.
RECKON_HOST_DEVICE inline void issue_loads() {
#ifdef __CUDA_ARCH__
  __syncwarp(__activemask());
#endif
}

template <class Sources, std::size_t BytesInFlight>
struct run_tiling;

/// A tile is what the threads load in one step: `depth` rows, each with one pack per thread. Blocks
/// stride over the tiles. A thread issues all its loads of a tile before it uses the first.
template <std::size_t... Indices, class... Sources, std::size_t BytesInFlight>
struct run_tiling<indexed_tuple<std::index_sequence<Indices...>, Sources...>, BytesInFlight> {
private:
  static constexpr std::size_t bytes = (loaded_bytes<Sources> + ...);
  static constexpr bool in_packs =
      bytes != 0 && ((contiguous<Sources> || !in_memory<Sources>) && ...);
  /// The source that the packs are aligned with.
  static constexpr std::size_t anchor = [] {
    std::size_t first = sizeof...(Sources);
    ((first = contiguous<Sources> ? smaller(first, Indices) : first), ...);
    return first;
  }();

public:
  static constexpr std::size_t width =
      in_packs ? pack_width<
                     std::conditional_t<in_memory<Sources>, typename Sources::value_type, char>...>
               : 1;
  static constexpr bool has_two_byte_packs = width == widest_access / 2;
  static constexpr std::size_t depth =
      bytes == 0 ? 4
                 : clamped(BytesInFlight / (width * bytes), 1,
                           (has_two_byte_packs ? tuning::most_two_byte_elements
                                               : tuning::most_elements_in_flight) /
                               width);
  /// A thread's elements in one tile.
  static constexpr std::size_t per_thread = width * depth;

  using sources_type = tuple<Sources...>;

  /// Loads this thread's elements of [begin, end), and calls visitor(for_each) for at most
  /// `per_thread` of them at a time. for_each(take) calls take(i, elements...) for each of those
  /// indices. It reads no memory, so the visitor may call it more than once.
  ///
  /// With `IsBrief`, every tile is loaded as a partial one is. A thread that has little to read
  /// then waits for memory only once. The threads must be a power of two.
  template <bool IsBrief = false, class Visitor>
  RECKON_HOST_DEVICE static void visit(const sources_type& sources, std::size_t begin,
                                       std::size_t end, thread_position at,
                                       const Visitor& visitor) {
    pack_layout<width> shape{0, end - begin, 0};
    if constexpr (width > 1) {
      shape = pack_layout<width>::of(member<anchor>(sources).data + begin, end - begin);
    }
    const std::size_t tile = depth * at.threads;
    std::size_t first = at.block * tile + at.thread;
    if constexpr (IsBrief) {
      RECKON_DETAIL_NO_UNROLL
      for (; first < shape.packs; first += at.blocks * tile) {
        const auto left = static_cast<unsigned>(smaller(shape.packs - first, tile));
        visit_rows<depth>(sources, begin + shape.index_of_pack(first), at.threads,
                          ((left - 1) >> team_shape::log2(at.threads)) + 1, visitor);
      }
    } else {
      RECKON_DETAIL_NO_UNROLL
      for (; first + (tile - at.threads) < shape.packs; first += at.blocks * tile) {
        visit_rows<depth>(sources, begin + shape.index_of_pack(first), at.threads, depth, visitor);
      }
      // The last, partial tile has its own loop. With bounds checks in the loop above, nvcc would
      // wait for each load before it tests the next.
      if constexpr (depth > 1) {
        constexpr unsigned few = depth > 3 ? 3 : depth - 1;
        RECKON_DETAIL_NO_UNROLL
        for (; first < shape.packs; first += few * at.threads) {
          const std::size_t left = shape.packs - first;
          const unsigned rows = left > 2 * at.threads ? 3 : left > at.threads ? 2 : 1;
          visit_rows<few>(sources, begin + shape.index_of_pack(first), at.threads, rows, visitor);
        }
      }
    }
    // The elements at the unaligned ends go last, when their neighbours have brought them to the
    // cache.
    if constexpr (width > 1) {
      RECKON_DETAIL_NO_UNROLL
      for (std::size_t single = at.thread; at.block == 0 && single < shape.singles;
           single += at.threads) {
        const std::size_t i = begin + shape.index_of_single(single);
        const auto loaded = detail::tuple_of(detail::load_each<1>(member<Indices>(sources), i)...);
        visitor([&](const auto& take) { take_element(take, i, loaded, 0); });
      }
    }
  }

  /// Reads `count` elements from index `begin` of several lines, in one thread. Calls
  /// take(k, i, elements...) for each index i of each line k. Elements are loaded one by one, so a
  /// line needs no alignment.
  template <unsigned Lines, class Take>
  RECKON_HOST_DEVICE static void visit_alone(const sources_type (&lines)[Lines], std::size_t begin,
                                             unsigned count, const Take& take) {
    unsigned done = 0;
    RECKON_DETAIL_NO_UNROLL
    for (; done + 4 <= count; done += 4) {
      visit_next<4>(lines, begin + done, take);
    }
    if (count % 4 >= 2) {
      visit_next<2>(lines, begin + done, take);
    }
    if (count % 2 != 0) {
      visit_next<1>(lines, begin + (count - 1), take);
    }
  }

private:
  /// Calls take(i, element k of each pack). Do not expand `Indices` in a generic lambda: the nvcc
  /// of CUDA 12.2 then repeats the first index, and so silently passes the first input for every
  /// one.
  template <class Take, class Packs>
  RECKON_HOST_DEVICE static void take_element(const Take& take, std::size_t i, const Packs& packs,
                                              std::size_t k) {
    take(i, member<Indices>(packs).values[k]...);
  }

  /// Loads `Count` elements of every line, and then visits them.
  template <std::size_t Count, unsigned Lines, class Take>
  RECKON_HOST_DEVICE static void visit_next(const sources_type (&lines)[Lines], std::size_t first,
                                            const Take& take) {
    tuple<pack<typename Sources::value_type, Count>...> loaded[Lines];
    RECKON_DETAIL_UNROLL
    for (unsigned k = 0; k < Lines; ++k) {
      ((member<Indices>(loaded[k]) = detail::load_each<Count>(member<Indices>(lines[k]), first)),
       ...);
    }
    RECKON_DETAIL_UNROLL
    for (unsigned k = 0; k < Lines; ++k) {
      RECKON_DETAIL_UNROLL
      for (std::size_t i = 0; i < Count; ++i) {
        take(k, first + i, member<Indices>(loaded[k]).values[i]...);
      }
    }
  }

  template <std::size_t Index, class Source>
  RECKON_HOST_DEVICE static auto load_first(const Source& source) {
    using T = Source::value_type;
    if constexpr (!contiguous<Source>) {
      return detail::load_each<width>(source, 0);
    } else if constexpr (pack_alignment<T, width> == alignof(T) ||
                         (Index == anchor && alignof(T) == sizeof(T))) {
      return detail::load_aligned<width>(source, 0);
    } else {
      return detail::load<width>(source, 0);
    }
  }

  /// Loads one tensor's element of each row.
  template <std::size_t Index, class Source, class Row, unsigned MostRows>
  RECKON_HOST_DEVICE static void load_spaced(const Source& tensor, std::size_t first,
                                             unsigned threads, unsigned rows,
                                             Row (&loaded)[MostRows]) {
    tensor.axes().template for_each_spaced<MostRows>(
        tensor.base, first, threads, rows, [&](unsigned row, std::size_t offset) {
          member<Index>(loaded[row]).values[0] =
              detail::load_with_neighbours(tensor.source, offset);
        });
  }

  /// Loads this thread's packs of `rows` rows, and then visits their elements. Each row from `rows`
  /// to MostRows loads the last valid row again, so that no load waits for a bounds check.
  template <unsigned MostRows, class Visitor>
  RECKON_HOST_DEVICE static void visit_rows(const sources_type& sources, std::size_t first,
                                            unsigned threads, unsigned rows,
                                            const Visitor& visitor) {
    tuple<pack<typename Sources::value_type, width>...> loaded[MostRows];
    if constexpr ((reads_axes<Sources> && ...)) {
      (load_spaced<Indices>(member<Indices>(sources), first, threads, rows, loaded), ...);
    } else {
      auto next = sources_type::of(member<Indices>(sources).from(first)...);
      RECKON_DETAIL_UNROLL
      for (unsigned row = 0; row < MostRows; ++row) {
        if (row > 0 && row < rows) {
          next = sources_type::of(member<Indices>(next).from(threads * width)...);
        }
        ((member<Indices>(loaded[row]) = load_first<Indices>(member<Indices>(next))), ...);
      }
    }
    issue_loads();
    visitor([&](const auto& take) {
      RECKON_DETAIL_UNROLL
      for (unsigned row = 0; row < MostRows; ++row) {
        if (row < rows) {
          RECKON_DETAIL_UNROLL
          for (std::size_t k = 0; k < width; ++k) { // a range-for would put the packs on the stack
            take_element(take, first + row * threads * width + k, loaded[row], k);
          }
        }
      }
    });
  }
};

template <class Sources, std::size_t BytesInFlight>
struct tiling : run_tiling<Sources, BytesInFlight> {};

/// The tiling for a concat. Each block takes one stretch of the elements, so that it searches the
/// table only once for each array. Within an array it loads tiles as above.
template <class Indices, class... Sources, std::size_t BytesInFlight>
  requires(in_pieces<Sources> || ...)
struct tiling<indexed_tuple<Indices, Sources...>, BytesInFlight>
    : run_tiling<tuple<Sources...>, BytesInFlight> {
  using of_piece = run_tiling<tuple<run_source<Sources>...>, BytesInFlight>;
  static constexpr std::size_t per_thread = of_piece::per_thread;

  template <bool IsBrief = false, class Visitor>
  RECKON_HOST_DEVICE static void visit(const tuple<Sources...>& sources, std::size_t begin,
                                       std::size_t end, thread_position at,
                                       const Visitor& visitor) {
    const std::size_t tile = per_thread * at.threads;
    const std::size_t share = divide_up(end - begin, at.blocks * tile) * tile;
    begin += at.block * share;
    const auto visit_piece = [&](const auto& piece, std::size_t first, std::size_t count) {
      of_piece::template visit<IsBrief>(piece, 0, count, {at.thread, at.threads, 0, 1},
                                        [&](const auto& for_each) {
                                          visitor([&](const auto& take) {
                                            for_each([&](std::size_t i, const auto&... elements) {
                                              take(first + i, elements...);
                                            });
                                          });
                                        });
    };
    detail::for_each_run(sources, begin, smaller(begin + share, end), visit_piece);
  }
};

} // namespace reckon::detail
