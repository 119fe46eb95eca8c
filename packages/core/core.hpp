// The compiled core of the packages. It takes the element type and the operation as run-time
// values, and picks the library's template for them. It is not part of the library's interface.
#pragma once

#include "small_list.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace reckon_core {

enum class type : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};

using extents = small_list<std::size_t>;

/// Elements that someone else owns. Results run with the last axis fastest.
struct array {
  void* data = nullptr; ///< of the element whose indices are all 0
  type element{};
  extents shape;
  small_list<std::ptrdiff_t> strides; ///< in elements

  /// Returns an array with no gaps.
  static array packed(void* data, type element, const extents& shape);

  void add_axis(std::size_t extent, std::ptrdiff_t stride) {
    shape.push_back(extent);
    strides.push_back(stride);
  }

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool is_packed() const;
};

enum class operation : std::uint8_t {
  count,
  sum,
  mean,
  variance,
  stddev,
  min,
  max,
  argmin,
  argmax,
  sum_of_squares,
  norm,
  norm_0, ///< how many elements are not zero
  norm_1,
  norm_inf, ///< 0 for no elements
  norm_minus_inf,
  dot,
  covariance,
  correlation,
  weighted_mean,
  matmul,
  cumulative_sum,
  scatter_add,
  exp,
  expm1,
  log,
  log1p,
  rsqrt,
  sin,
  cos,
  tanh,
  erf,
  erfc,
  pow,
  atan2,
  logsumexp,
  softmax,
  log_softmax,
  fill_uniform,
  fill_normal,
  convert, ///< rounds each element once; an integer is truncated and saturates, and NaN becomes 0
};

/// What the elements of one result of a reduction are.
enum class grouping : std::uint8_t {
  axes,
  keys,    ///< `y` has a key for each position along the axes, which one axis of bins replaces
  windows, ///< the whole windows of after + 1 elements
  windows_around, ///< from `before` elements back to `after` ahead, cut short at the ends
};

/// An operation does not take an element type, or lacks an array.
struct type_error : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// `out` is packed. It may have another type than result_type() gives, but complex numbers stay
/// complex, and only sums, extremes and dot products of integers can be integers. Each result is
/// computed from the elements as they are, and then rounded once or made to fit. There are three
/// exceptions.
///
/// - For `sum` and `cumulative_sum`, floating-point elements are first converted to the type of
///   `out`, as all elements are if that is bool.
/// - So are the inputs of the elementary functions and of softmax.
/// - Beside floating-point numbers, a 64-bit integer that no double equals throws
///   std::invalid_argument.
///
/// A job waits for the GPU if it is a large product, if it has keys, or if it must look at values
/// to know whether to throw. An integer sum also waits if the types and the length allow it to
/// exceed 64 bits.
struct job {
  operation what{};
  array x;
  std::optional<array> y;      ///< the second input, which broadcasts with `x`, or the keys
  std::optional<array> mask;   ///< bool, and false for the elements to leave out; it broadcasts
  std::optional<array> addend; ///< of a matrix product; it broadcasts to `out`
  array out;
  grouping groups = grouping::axes;
  /// The axes to reduce, of which a negative one counts from the last. Windows and running sums
  /// have one. By default they are all the axes, or with keys the first ones.
  std::optional<small_list<std::int64_t>> axes;
  std::uint32_t reduced = 0; ///< a bit for each of those axes, from settle()
  int device = -1;           ///< of all the arrays, or -1 for host memory
  void* stream = nullptr;    ///< a cudaStream_t
  /// If the GPU has no memory left, this is asked for some bytes, and may return null. Its owner
  /// must keep what it lends until the stream has finished the job.
  std::function<void*(std::size_t)> lend;

  // The options. options.hpp has the ones that users name.
  bool keepdims = false;
  bool omit_nan = false;
  double correction = 0; ///< what a variance or a covariance takes from its count
  /// This chooses grouping::keys.
  std::optional<std::int64_t> bins;
  bool skips_minus_one = false; ///< whether a key of -1 leaves its elements out
  /// This chooses grouping::windows, and sets `after`.
  std::optional<std::int64_t> window;
  /// With `window`, this chooses a window that ends at each element. It leaves out NaNs, and gives
  /// NaN if it has fewer elements than this.
  std::optional<std::int64_t> min_count;
  std::array<std::uint64_t, 3>
      counter{}; ///< for random numbers: the seed, the sequence and the first index
  std::size_t before = 0;
  std::size_t after = 0;
  /// Whether an integer result that does not fit `out` becomes the nearest one that does. Otherwise
  /// the job throws std::overflow_error, and scatter_add leaves `out` as it was.
  bool saturates = false;
  /// Whether to throw std::invalid_argument for an extreme along an empty axis, and for a position
  /// or an integer extreme of a line that keeps no element. Otherwise those are no_value, which for
  /// a position is -1.
  bool needs_elements = false;
  bool prefers_signed = false; ///< whether only uint64 elements have a uint64 sum
  bool waits = false;          ///< whether to wait for the GPU in any case

  /// Returns `y`. Throws type_error if there is none.
  [[nodiscard]] array& second() {
    if (!y) {
      throw type_error("reckon: a second array is needed");
    }
    return *y;
  }
  [[nodiscard]] const array& second() const { return const_cast<job*>(this)->second(); }
};

/// An array lacks an axis that a job names.
struct axis_error : std::invalid_argument {
  axis_error(std::int64_t named, std::size_t of_rank);

  std::int64_t axis;
  std::size_t rank;
};

/// A key is not the number of a bin.
struct key_error : std::out_of_range {
  using std::out_of_range::out_of_range;
};

/// Whether the GPU back end was built.
bool has_gpu();

// Names are those of the enumerators. An unknown one throws std::invalid_argument.
std::string_view name_of(type element);
type type_named(std::string_view name);
operation operation_named(std::string_view name);

std::size_t bytes_of(type element);

/// Returns the usual type of the results. Positions are int64, and integer sums have 64 bits. With
/// two inputs, `element` is the type that they promote to.
type result_type(const job& work, type element);

/// Throws type_error unless the job can make results of type `wanted` from such elements.
void check_result_type(const job& work, type element, type wanted);

/// Checks the job's inputs and options, broadcasts its arrays, and returns the shape of its
/// results. It throws std::invalid_argument for a mistake. Call it once, before run().
extents settle(job& work);

/// Runs the job on the CPU, or enqueues it on its stream. It changes the job as it goes. Also
/// throws what the library does.
void run(job& work);

} // namespace reckon_core
