// Moves a tile of a factor to shared memory, in whichever order reads global memory best.
#pragma once

#include <reckon/gpu/kernels/packs.hpp>
#include <reckon/gpu/kernels/warp.hpp>
#include <reckon/product/operands.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// One thread's share of the tiles of `Lines` lines and `Depth` positions that follow each other
/// along those lines. Between load() and store() it is in registers, so that the block can work on
/// one tile while the next arrives.
///
/// A thread holds packs of four elements that are neighbours in global memory. Eight threads hold
/// 32 in a *run*, which goes along a line or across the lines. In shared memory a line takes
/// `pitch` elements. That is odd, so a warp's four runs meet no bank conflict.
template <class Factor, unsigned Lines, unsigned Depth, unsigned Threads>
class staged_tile {
  using value = Factor::value_type;

public:
  using element = term_type<value>;
  static constexpr unsigned pitch = Depth + 1;

  /// Only `lines` lines from `first_line` on exist.
  __device__ staged_tile(const Factor& from, const matrix_index& matrix, std::size_t first_line,
                         std::size_t lines, std::size_t begin)
      : goes_along_(from.steps.runs_along_lines()),
        lines_(static_cast<unsigned>(smaller(lines, Lines))),
        next_(from.at(matrix, first_line, begin)) {
    const auto between = goes_along_ ? from.steps.line : from.steps.inner;
    const auto within = goes_along_ ? from.steps.inner : from.steps.line;
    if constexpr (is_plain) {
      const bool is_aligned = between.in[0] % 4 == 0 && starts_a_pack<4>(member<0>(next_).data);
      way_ = lines_ < Lines || within.in[0] != 1 ? way::with_care
             : is_aligned                        ? way::in_packs
                                                 : way::side_by_side;
    }
    next_ = Factor::moved(next_, between * run() + within * in_run());
  }

  /// Loads the next tile, of which `length` positions exist. The rest is filled with `padding`.
  __device__ void load(const Factor& from, std::size_t length, value padding) {
    const auto positions = static_cast<unsigned>(smaller(length, Depth));
    if (goes_along_) {
      load<Depth>(from, from.steps.line, from.steps.inner, lines_, positions, positions, padding);
    } else {
      load<Lines>(from, from.steps.inner, from.steps.line, positions, lines_, positions, padding);
    }
    next_ = Factor::moved(next_, from.steps.inner * Depth);
  }

  __device__ void store(element* tile) const {
    if (goes_along_) {
      store<Depth, pitch, 1>(tile);
    } else {
      store<Lines, 1, pitch>(tile);
    }
  }

private:
  enum class way : std::uint8_t { with_care, side_by_side, in_packs };

  static constexpr bool is_plain = std::same_as<Factor, plain_factor<value>>;
  static constexpr unsigned count = Lines * Depth / Threads / 4;
  static_assert(Lines % 32 == 0 && Depth % 32 == 0 && Threads <= 8 * 32);

  // Where the thread's first pack lies, and how far pack i is from it if runs are `Length` long.
  __device__ static unsigned run() { return threadIdx.x / 8; }
  __device__ static unsigned in_run() { return threadIdx.x % 8 * 4; }
  template <unsigned Length>
  __device__ static constexpr unsigned runs_on(unsigned i) {
    return i / (Length / 32) * (Threads / 8);
  }
  template <unsigned Length>
  __device__ static constexpr unsigned elements_on(unsigned i) {
    return i % (Length / 32) * 32;
  }

  template <unsigned Length>
  __device__ void load(const Factor& from, const Factor::position& between,
                       const Factor::position& within, unsigned runs, unsigned length,
                       unsigned positions, value padding) {
    const auto for_each_pack = [&, step = between * (Threads / 8)](const auto& read) {
      auto at = next_;
#pragma unroll
      for (unsigned i = 0; i < count; ++i) {
        at = i > 0 && elements_on<Length>(i) == 0 ? Factor::moved(at, step) : at;
        read(held_[i], at, runs_on<Length>(i), elements_on<Length>(i));
      }
    };
    if constexpr (is_plain) {
      if (way_ == way::in_packs && positions == Depth) {
        for_each_pack([](auto& own, const auto& at, unsigned, unsigned on) {
          own = load_aligned<4>(member<0>(at), on);
        });
        return;
      }
      if (way_ == way::side_by_side && positions == Depth) {
        for_each_pack([](auto& own, const auto& at, unsigned, unsigned on) {
          own = detail::load_each<4>(member<0>(at), on);
        });
        return;
      }
    }
    const auto more_runs = static_cast<int>(runs - run());
    const auto more_elements = static_cast<int>(length - in_run());
    for_each_pack([&](auto& own, auto at, unsigned further, unsigned on) {
      at = Factor::moved(at, within * on);
#pragma unroll
      for (unsigned j = 0; j < 4; ++j, at = Factor::moved(at, within)) {
        own.values[j] =
            static_cast<int>(further) < more_runs && static_cast<int>(on + j) < more_elements
                ? from.element(at)
                : padding;
      }
    });
  }

  template <unsigned Length, unsigned Between, unsigned Within>
  __device__ void store(element* tile) const {
    element* const first = tile + run() * Between + in_run() * Within;
#pragma unroll
    for (unsigned i = 0; i < count * 4; ++i) {
      first[runs_on<Length>(i / 4) * Between + (elements_on<Length>(i / 4) + i % 4) * Within] =
          detail::as_term(held_[i / 4].values[i % 4]);
    }
  }

  bool goes_along_;
  way way_ = way::with_care;
  unsigned lines_;
  Factor::cursor next_;
  pack<value, 4> held_[count];
};

/// The tiles of both factors, for the outputs from `first` on, and the positions from `begin` to
/// `end`.
template <class Product, unsigned Lines, unsigned Depth, unsigned Threads>
class staged_factors {
  using left_tile = staged_tile<decltype(Product::left), Lines, Depth, Threads>;
  using right_tile = staged_tile<decltype(Product::right), Lines, Depth, Threads>;

public:
  static constexpr unsigned pitch = left_tile::pitch;
  using room = left_tile::element[2][Lines * pitch];

  __device__ staged_factors(const Product& product, const output_index& first, std::size_t begin,
                            std::size_t end)
      : left_(product.left, first.matrix, first.row, product.shape.rows - first.row, begin),
        right_(product.right, first.matrix, first.column, product.shape.columns - first.column,
               begin),
        length_(end - begin) {
    load(product);
  }

  [[nodiscard]] __device__ bool has_more() const { return length_ > 0; }

  /// Stores the next two tiles, and starts to load those after them. Returns their positions.
  __device__ unsigned store_next(const Product& product, room& elements) {
    left_.store(&elements[0][0]);
    right_.store(&elements[1][0]);
    const auto positions = static_cast<unsigned>(smaller(length_, Depth));
    length_ -= positions;
    if (length_ > 0) {
      load(product);
    }
    return positions;
  }

private:
  /// A term of padding is -0, which changes no sum.
  __device__ void load(const Product& product) {
    using element = Product::element;
    left_.load(product.left, length_, from_bits<element>(ieee<element>::sign_bit));
    right_.load(product.right, length_, from_bits<element>(0));
  }

  left_tile left_;
  right_tile right_;
  std::size_t length_;
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
