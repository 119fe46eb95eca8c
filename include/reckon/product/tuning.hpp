// The numbers that were chosen by measurement for matrix products.
#pragma once

#include <reckon/base/integers.hpp>

namespace reckon::detail::tuning {

/// Nanoseconds for each matrix of a batch, each term of each output, each element of the factors,
/// and each output.
struct step_costs {
  double matrix;
  double term;
  double element;
  double output;
};

struct route_costs {
  step_costs direct;
  step_costs by_norms;
  step_costs residues; ///< what does not depend on the number of moduli
  step_costs modulus;
  double redo;           ///< for each term of an undecided output
  double line;           ///< for each term along a line, and as much again if any output is redone
  double start;          ///< residues are never quicker than this
  double worth_sampling; ///< a sample adds little to a product that takes this long
  double sampled_line;   ///< and this much longer for each term of an output
  std::size_t library_lines; ///< a smaller panel takes the library as long as one of this size
};

/// On an H100, for outputs of double, whose direct costs are those by leads, and for narrower ones.
inline constexpr route_costs gpu_wide_costs{{0, 3e-4, 1e-3, 1.2e-2},
                                            {},
                                            {40e3, 0, 6e-3, 5e-3},
                                            {0, 1.4e-6, 4e-4, 2.3e-3},
                                            1.8e-2,
                                            3,
                                            40e3,
                                            500e3,
                                            30,
                                            128};
inline constexpr route_costs gpu_narrow_costs{{0, 1e-4, 1.5e-3, 2e-2},
                                              {0, 4.2e-5, 1.5e-3, 2.8e-3},
                                              {40e3, 0, 3e-3, 5e-3},
                                              {0, 1.4e-6, 4e-4, 2.3e-3},
                                              1.8e-2,
                                              3,
                                              40e3,
                                              500e3,
                                              30,
                                              128};
/// Nanoseconds for a tile of outputs, and for each of its steps along the lines.
struct tile_costs {
  double tile;
  double step;
};

/// For floats on an H100, where a factor has too few lines to fill a tile, and the card is full.
/// The lanes' tile is one output, and their step is one term.
inline constexpr tile_costs lane_costs{8e-3, 3.8e-4};
inline constexpr tile_costs small_tile_costs{17.5, 5.6};
inline constexpr tile_costs large_tile_costs{11.7, 5};

/// How much slower the direct route is on a card with slow doubles, or with no `mma` for them.
inline constexpr double slow_doubles_cost = 30;
inline constexpr double no_mma_cost = 4;

/// On two cores with AVX2 and OpenBLAS.
inline constexpr route_costs cpu_wide_costs{
    {0, 0.22, 0.3, 3}, {}, {3e3, 0, 2, 8}, {300, 0.018, 0.5, 1}, 2, 10, 10e3, 5e6, 100, 1};
inline constexpr route_costs cpu_narrow_costs{{0, 0.06, 0.3, 3},
                                              {1e3, 0.018, 1, 2},
                                              {3e3, 0, 2, 8},
                                              {300, 0.018, 0.5, 1},
                                              1,
                                              10,
                                              10e3,
                                              5e6,
                                              100,
                                              1};

/// With no sample, a typical element's integer gets this many bits beyond its precision. Then few
/// are cut. An output that is much wider than its inputs needs nearly none to be.
inline constexpr int spare_bits = 14;
inline constexpr int bits_for_none_cut = 24;

/// The GPU samples this many outputs. A strided line takes 16 times its bytes to read, so longer
/// lines get fewer: enough for these terms in all, or this least number.
inline constexpr unsigned gpu_samples = 128;
inline constexpr std::size_t gpu_sampled_terms = 2 * mib;
inline constexpr unsigned least_gpu_samples = 24;
/// The CPU samples one output in this many, within these limits.
inline constexpr std::size_t outputs_for_a_sample = 65536;
inline constexpr std::size_t least_cpu_samples = 8;
inline constexpr std::size_t most_cpu_samples = 128;

/// Larger panels are no quicker. The GPU's scratch also stays within an H100's pool's reserve, so
/// that a loop of products does not map memory again for each.
inline constexpr std::size_t gpu_product_scratch = 2048 * mib;
inline constexpr std::size_t cpu_product_scratch = 256 * mib;
/// The scratch that a package may borrow from an array library that has cached the whole card.
inline constexpr std::size_t lent_product_scratch = 256 * mib;

/// Lines are taken in passes if they are this many times longer than the count of them that the
/// scratch can hold. A pass is then shortened until it is this many times a panel's longer side.
inline constexpr std::size_t length_for_a_line_held = 32;
inline constexpr std::size_t pass_length_for_a_line = 8;

/// The factors of a complex product are alike in size within this ratio.
inline constexpr std::size_t sizes_alike = 4;

/// A factor with at most this many lines is thin: the product is as quick as the other can be read.
inline constexpr std::size_t thin_lines = 4;

/// A smaller matrix would leave most of a tile's tensor cores idle.
inline constexpr std::size_t least_outputs_for_tiles = 100;
/// The same for the route by leads, which also needs this many terms in all to repay its start.
inline constexpr std::size_t least_outputs_for_leads = 400;
inline constexpr std::size_t most_terms_without_leads = 4 * mib;
/// A product with at most this many terms in all gives each thread one output, to fill the card.
inline constexpr std::size_t most_terms_for_one_output = 8 * mib;
/// Lanes share an output's terms until each has this many, to repay merging their sums.
inline constexpr std::size_t terms_in_lane = 8;
/// A sum's bias is about 2 to this power times the sum. With more it is renewed less often, but
/// the bounds are wider.
inline constexpr unsigned bias_bits = 16;
/// Slices repay their crew's two meetings if a block's has this many tiles, or a lane's this many
/// terms.
inline constexpr std::size_t least_tiles_in_product_slice = 8;
inline constexpr std::size_t least_terms_in_lane_slice = 32;
/// A warp looks for outputs whose terms are all zeros if this many of its lanes have undecided
/// ones.
inline constexpr unsigned least_lanes_to_seek_zeros = 8;
/// One warp merges all of an output's slices, and this many already keep memory busy.
inline constexpr std::size_t most_product_slices = 1024;
/// A block that measures or splits lines takes up to this many tiles, so that it loads one while it
/// works on another, as long as each multiprocessor still gets this many blocks.
inline constexpr std::size_t most_tiles_in_stretch = 8;
inline constexpr std::size_t encoding_waves = 8;
/// A warp that rebuilds outputs takes several rows while each multiprocessor gets this many blocks.
inline constexpr std::size_t rebuilding_blocks = 3;

/// A CPU thread takes work of about this many terms at a time.
inline constexpr std::size_t terms_in_task = 1U << 16;
/// From this length, a contiguous line is quicker alone than in a vector lane beside others.
inline constexpr std::size_t least_terms_for_dot = 256;
/// The block of outputs that the CPU's lanes take, and how many terms of each are read at a time.
/// Its sums and elements fit the L1 cache.
inline constexpr std::size_t lane_rows = 128;
inline constexpr std::size_t lane_columns = 8;
inline constexpr std::size_t lane_depth = 16;
/// A strided read on the CPU asks for memory this many elements ahead.
inline constexpr std::size_t elements_read_ahead = 16;
/// The chunk of the CPU's route by norms. Its bound grows with this, and its scratch with the
/// chunks.
inline constexpr std::size_t cpu_terms_by_norms = 1024;

} // namespace reckon::detail::tuning
