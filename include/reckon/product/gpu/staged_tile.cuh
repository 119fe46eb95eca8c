// Moves a tile of a factor to shared memory, in whichever order reads global memory best.
#pragma once

#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/product/operands.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// One thread's share of the tiles of `Lines` lines and `Depth` positions that follow each other
/// along those lines. Between load() and store() it is in registers, so that the block can work on
/// one tile while the next arrives.
///
/// In shared memory a line takes `pitch` elements. That is odd, so a warp meets no bank conflict
/// whether it goes along a line or across 32.
template <class Factor, unsigned Lines, unsigned Depth, unsigned Threads>
class staged_tile {
public:
  using element = term_type<typename Factor::value_type>;
  static constexpr unsigned pitch = Depth + 1;

  /// Only `lines` lines from `first_line` on exist.
  __device__ staged_tile(const Factor& from, const matrix_index& matrix, std::size_t first_line,
                         std::size_t lines, std::size_t begin)
      : goes_along_(from.steps.runs_along_lines()), lines_(static_cast<int>(smaller(lines, Lines))),
        next_(from.at(matrix, first_line + line(), begin + position())) {}

  /// Loads the next tile, of which `length` positions exist. The rest is filled with `padding`.
  __device__ void load(const Factor& from, std::size_t length, element padding) {
    const auto step =
        goes_along_ ? from.steps.line * (Threads / Depth) : from.steps.inner * (Threads / Lines);
    const auto load_first = [&](int used) {
      auto at = next_;
#pragma unroll
      for (int i = 0; i < count; ++i, at = Factor::moved(at, step)) {
        held_[i] = i < used ? from[at] : padding;
      }
    };
    if (lines_ == int{Lines} && length >= Depth) {
      load_first(count);
    } else {
      const int lines = lines_ - static_cast<int>(line());
      const int positions = static_cast<int>(smaller(length, Depth)) - static_cast<int>(position());
      load_first(lines <= 0 || positions <= 0 ? 0
                 : goes_along_                ? (lines - 1) / int{Threads / Depth} + 1
                                              : (positions - 1) / int{Threads / Lines} + 1);
    }
    next_ = Factor::moved(next_, from.steps.inner * Depth);
  }

  __device__ void store(element* tile) const {
    element* const first = tile + line() * pitch + position();
    if (goes_along_) {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        first[i * int{Threads / Depth * pitch}] = held_[i];
      }
    } else {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        first[i * int{Threads / Lines}] = held_[i];
      }
    }
  }

private:
  static_assert(Threads % Lines == 0 && Threads % Depth == 0);
  static constexpr int count = Lines * Depth / Threads;

  // Where the thread's first element lies in the tile.
  [[nodiscard]] __device__ unsigned line() const {
    return goes_along_ ? threadIdx.x / Depth : threadIdx.x % Lines;
  }
  [[nodiscard]] __device__ unsigned position() const {
    return goes_along_ ? threadIdx.x % Depth : threadIdx.x / Lines;
  }

  bool goes_along_;
  int lines_;
  Factor::cursor next_;
  element held_[std::size_t{count}];
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
