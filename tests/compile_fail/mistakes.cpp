// Mistakes that must not compile. Each "#if defined(NAME)" is a test. It expects exactly one error,
// which must contain the words of the comment on that line. With no name defined, the file holds
// corrected versions of the calls, and must compile.
#include <reckon/reckon.hpp>
#ifndef __CUDACC__ // nvcc is slow to compile these headers
#include <reckon/by_key.hpp>
#include <reckon/cub.hpp>
#include <reckon/math.hpp>
#include <reckon/matmul.hpp>
#include <reckon/random.hpp>
#endif

#include <complex>
#include <functional>
#include <span>
#include <utility>
#include <vector>

using floats = reckon::device_vector<float>;
using doubles = reckon::device_vector<double>;
using reckon::device_span;

void take(floats owner);

// clang-format off
void mistakes(floats& f, doubles& d, const floats& constant, std::vector<float>& host_f,
              std::vector<double>& host_d, reckon::device_vector<float, reckon::cpu>& on_cpu,
              reckon::pinned_vector<float>& pinned, float* pointer, void* untyped) {
#if defined(COPY_DOUBLE_TO_FLOAT) // the element types differ; use reckon::convert(from, to)
  reckon::copy(host_d, f);
#elif defined(COPY_FLOAT_TO_DOUBLE) // the element types differ; use reckon::convert(from, to)
  reckon::copy_n(f, 1, d);
#elif defined(MAKE_FLOAT_FROM_DOUBLE) // the element types differ; use reckon::convert(from, to)
  floats x(host_d);
#elif defined(SPAN_OF_OTHER_TYPE) // the element types differ; use reckon::convert(from, to)
  device_span<float> x(d);
#elif defined(SUM_INTO_OTHER_TYPE) // the element types differ
  reckon::sum(f, reckon::into(d));
#elif defined(SCALE_BY_DOUBLE) // a scalar must have the element's own type or be an integer; write 2.0f
  reckon::scale(f, 2.0);
#elif defined(SCALE_BY_FLOAT) // a scalar must have the element's own type or be an integer; write 2.0f
  reckon::scale(d, 2.0F);
#elif defined(MAKE_FROM_DOUBLE_VALUE) // a scalar must have the element's own type
  floats x(3, 0.1);
#elif defined(MAKE_FROM_DOUBLE_LIST) // a scalar must have the element's own type
  floats x{0.1, 0.2};
#elif defined(SET_TO_DOUBLE) // a scalar must have the element's own type
  f.set(0, 0.1);
#elif defined(FLOATING_COUNT) // a count or index is an integer; write 1'000'000 for 1e6
  floats x(1e6);
#elif defined(HOST_RANGE_AS_SPAN) // a device_span cannot refer to host memory; copy it into a device_vector
  device_span<float> x = host_f;
#elif defined(HOST_POINTER_AS_SPAN) // a device_span cannot refer to host memory; copy it into a device_vector
  device_span<float> x(pointer, 3);
#elif defined(VOID_POINTER_AS_SPAN) // the pointer must have the span's element type; cast a void*
  auto x = device_span<float>::from_device_pointer(untyped, 3, f.stream());
#elif defined(COPY_VOID_POINTER) // a raw pointer has no size, and a void* no type; pass std::span(p, n)
  reckon::copy(untyped, f);
#elif defined(COPY_N_VOID_POINTERS) // a raw pointer has no size, and a void* no type
  reckon::copy_n(untyped, 12, untyped);
#elif defined(COPY_BYTES) // copy takes no bytes, void* or direction; use copy(from, to)
  reckon::copy(untyped, untyped, 12);
#elif defined(SCALE_CONST) // this call writes to a const array; pass one that is not const
  reckon::scale(constant, 2);
#elif defined(COPY_TO_CONST) // this call writes to a const array; pass one that is not const
  reckon::copy(host_f, constant);
#elif defined(SET_CONST) // this call writes to a const array; pass one that is not const
  constant.set(0, 1);
#elif defined(SUM_INTO_CONST) // this call writes to a const array; pass one that is not const
  reckon::sum(f, reckon::into(constant));
#elif defined(WRITABLE_SPAN_OF_CONST) // this span could write to a const array; use device_span<const T>
  device_span<float> x = constant;
#elif defined(SPAN_OF_TEMPORARY) // a span of a temporary would dangle; keep the owner in a variable
  device_span<const float> x = floats(3);
#elif defined(SLICE_OF_TEMPORARY) // a span of a temporary would dangle; keep the owner in a variable
  auto x = f.clone().first(1);
#elif defined(COPY_OWNER) // an owner is not copied implicitly; pass a reference or a span, or use clone()
  floats x = f;
#elif defined(PASS_OWNER_BY_VALUE) // an owner is not copied implicitly; pass a reference or a span
  take(constant);
#elif defined(ASSIGN_OWNER) // an owner is not copied implicitly; pass a reference or a span
  floats x; x = f;
#elif defined(INDEX_OWNER) // host code cannot index a device array; use get(i)
  host_f[0] = f[0];
#elif defined(LOOP_OVER_OWNER) // a device array has no iterators; loop over x.to_host()
  for (const float x : f) { host_f.push_back(x); }
#elif defined(LOOP_OVER_SPAN) // a device array has no iterators; loop over x.to_host()
  for (float& x : f.first(2)) { x = 0; }
#elif defined(INDEX_BESIDE_SUM) // a tally beside a sum must be an atomic_tally
  using namespace reckon::detail; part_list<sum_of_values<float, float>, tally_part<first_extreme<float, side::least>>> x;
#elif defined(SUM_WITH_INITIAL_VALUE) // a reduction takes no initial value or count
  reckon::sum(f, 0);
#elif defined(DOT_OF_TWO_TYPES) // the element types differ; use reckon::convert(from, to)
  auto x = reckon::dot(f, d);
#elif defined(DOT_OF_TWO_SHAPES) // the inputs must have one shape
  auto x = reckon::dot(f, reckon::batch(f));
#elif defined(NARROWER_RESULT) // a result can only be the element's own type, or the same in double
  auto x = reckon::sum<float>(d);
#elif defined(NORM_OF_INTEGERS) // integers have sum, mean, variance, stddev, min, max, argmin and argmax
  auto x = reckon::norm(reckon::indices(3));
#elif defined(FLOAT_MEAN_OF_INTEGERS) // their mean is a double
  auto x = reckon::mean<float>(reckon::indices(3));
#elif defined(VARIANCE_OF_COMPLEX) // complex numbers also have sum_of_squares, norm and dot
  auto x = reckon::variance(std::vector<std::complex<float>>(3));
#elif defined(COMPLEX_NORM_AS_COMPLEX) // a result can only be the element's own type
  auto x = reckon::norm<std::complex<double>>(std::vector<std::complex<float>>(3));
#elif defined(DOT_OF_COMPLEX_AND_REAL) // the element types differ
  auto x = reckon::dot(std::vector<std::complex<float>>(3), host_f);
#elif defined(DOT_OF_TWO_FORMATS) // the element types differ
  auto x = reckon::dot(std::vector<reckon::float16>(3), std::vector<reckon::bfloat16>(3));
#elif defined(HALF_SUM_OF_FLOATS) // a result can only be the element's own type
  auto x = reckon::sum<reckon::float16>(f);
#elif defined(SUM_IN_OTHER_FORMAT) // a result can only be the element's own type
  auto x = reckon::sum<reckon::bfloat16>(std::vector<reckon::float16>(3));
#elif defined(HALVES_INTO_FLOATS) // the element types differ
  reckon::sum(reckon::device_vector<reckon::float16>(3), reckon::into(f));
#elif defined(SCALE_HALVES_BY_FLOAT) // a scalar must have the element's own type
  reckon::scale(device_span<reckon::float16>(), 0.1F);
#elif defined(SCATTER_FLOATS_TO_HALVES) // to an output of their own type, or of a wider one
  reckon::scatter_add(f, reckon::indices(3), device_span<reckon::float16>());
#elif defined(WEIGHTS_OF_OTHER_TYPE) // the element types differ
  auto x = reckon::weighted_mean(f, d);
#elif defined(CORRELATION_OF_TWO_TYPES) // the element types differ
  auto x = reckon::correlation(f, d);
#elif defined(SCAN_OF_TENSOR) // say which way to go through a matrix, with rows(m) or columns(m), or through a tensor
  auto x = reckon::cumulative_sum(reckon::row_major(f, {2, 2}));
#elif defined(AXES_OF_ROWS) // axes and broadcast take an array, a matrix or a tensor
  auto x = reckon::sum(reckon::axes(reckon::rows(reckon::row_major(f, 2, 2)), {0}));
#elif defined(TENSOR_OF_TEMPORARY) // a view of a temporary would dangle
  auto x = reckon::broadcast(std::vector<float>(2), {2, 2});
#elif defined(TRANSFORM_INTO_TENSOR) // transform's output is a plain array
  reckon::transform(f, reckon::row_major(f, {2, 2}), std::negate<float>());
#elif defined(TRANSFORM_WITH_INTO) // transform's output is a plain array, with no into()
  reckon::transform(f, reckon::into(f), std::negate<float>());
#elif defined(TRANSFORM_IN_WRONG_ORDER) // transform's functor comes last
  reckon::transform(std::plus<float>(), f, f, f);
#elif defined(AXES_WITHOUT_BRACES) // several axes go in braces
  auto x = reckon::sum(reckon::axes(reckon::row_major(f, {2, 2}), 0, 1));
#elif defined(TRANSFORM_A_FILTER) // only a reduction takes a filter, rows, axes, segments or a batch
  reckon::transform(reckon::omit_nan(f), f, std::negate<float>());
#elif defined(TRANSFORM_TENSOR_TO_OTHER_TYPE) // the functor must return the output's element type
  reckon::transform(reckon::row_major(f, {2, 2}), d, [] RECKON_HOST_DEVICE(float x) { return x; });
#elif defined(FLOATING_INDICES) // gather's indices are an array of integers
  auto x = reckon::sum(reckon::gather(f, f));
#elif defined(TRANSFORM_A_GATHER) // only a reduction takes a gather
  reckon::transform(reckon::gather(f, reckon::indices(4)), f, std::negate<float>());
#elif defined(SCAN_OF_GATHER) // only a reduction takes a gather
  auto x = reckon::cumulative_sum(reckon::gather(f, reckon::indices(4)));
#elif defined(GATHER_FROM_CONCAT) // gather and concat take arrays, or maps or filters of them
  auto x = reckon::sum(reckon::gather(reckon::concat(f, f), reckon::indices(4)));
#elif defined(WINDOWS_OF_CONCAT) // keys and windows do not take a gather or a concat
  auto x = reckon::sum(reckon::windows(reckon::concat(f, f), 2));
#elif defined(CONCAT_OF_TWO_TYPES) // the element types differ
  auto x = reckon::norm(reckon::concat(f, d));
#elif defined(ROWS_OF_ARRAY) // rows and columns take a matrix; say how the array is laid out
  auto x = reckon::sum(reckon::rows(f));
#elif defined(FLOATING_OFFSETS) // offsets are an array of integers
  auto x = reckon::max(reckon::segments(f, f));
#elif defined(VIEW_OF_TEMPORARY) // a view of a temporary would dangle; keep the owner in a variable
  auto x = reckon::omit_nan(floats(3));
#elif defined(BATCH_OF_TEMPORARY) // a view of a temporary would dangle; keep the owner in a variable
  auto x = reckon::batch(std::vector<floats>(3));
#elif defined(MAP_OF_TOO_FEW) // the functor must take one element of each input
  auto x = reckon::sum(reckon::map([] RECKON_HOST_DEVICE(float a, float b) { return a + b; }, f));
#elif defined(MAP_NARROWS) // the functor takes a float or an integer where the elements have more digits
  auto x = reckon::sum(reckon::map([] RECKON_HOST_DEVICE(float a) { return a; }, d));
#elif defined(TRANSFORM_NARROWS) // the functor takes a float or an integer where the elements have more digits
  reckon::transform(f, f, [] RECKON_HOST_DEVICE(int a) { return static_cast<float>(a); });
#elif defined(MUTABLE_NARROWS) // the functor takes a float or an integer where the elements have more digits
  reckon::transform(d, d, [] RECKON_HOST_DEVICE(float a) mutable noexcept { return double{a}; });
#elif defined(MAP_IN_WRONG_ORDER) // the functor comes first, as in map(f, x)
  auto x = reckon::sum(reckon::map(f, std::negate<float>()));
#elif defined(WHERE_IN_WRONG_ORDER) // the predicate or mask comes first, as in where(f, x)
  auto x = reckon::sum(reckon::where(f, std::logical_not<float>()));
#elif defined(FLOATING_MASK) // a mask holds bool or integers, and comes first
  auto x = reckon::sum(reckon::where(f, reckon::indices(3)));
#elif defined(VECTOR_OF_BOOL_AS_MASK) // a mask is a contiguous array, which std::vector<bool> is not
  std::vector<bool> mask; auto x = reckon::sum(reckon::where(mask, host_f));
#elif defined(MASK_OR_PREDICATE) // this is both an array and a functor
  struct both : std::vector<int> { bool operator()(float) const; } p; auto x = reckon::sum(reckon::where(p, host_f));
#elif defined(WHERE_OF_TWO) // where leaves elements out of one input; choose between two with map
  auto x = reckon::sum(reckon::where(std::less<float>(), f, f));
#elif defined(COPY_A_MAP) // this call takes no map, filter, matrix, tensor, segments or batch
  reckon::copy(reckon::map(std::negate<float>(), f), f);
#elif defined(INDEX_FUNCTOR_OF_OTHER_TYPE) // the functor must take a std::size_t and then a device_span of each array
  reckon::for_each_index(3, [] RECKON_HOST_DEVICE(std::size_t i, device_span<float> x) { x[i] = 0; }, d);
#elif defined(ASSIGN_PINNED) // an owner is not copied implicitly
  reckon::pinned_vector<float> x; x = pinned;
#elif defined(ACCUMULATE_OTHER_TYPE) // a term must have the accumulator's own type
  reckon::accumulator<float>().add(0.1);
#elif defined(ACCUMULATE_ROWS) // this call takes an input with one result
  reckon::accumulator<float>().add(reckon::batch(f));
#elif defined(REDUCE_FROM_INTEGER) // the initial value must have the element's own type
  auto x = reckon::reduce(host_f, 0, std::plus<float>());
#elif defined(MIX_HOST_AND_DEVICE) // the arrays of one call must be on one back end, or all host ranges
  reckon::add(host_f, f, f);
#elif defined(ASYNC_FROM_PAGEABLE) // copy_async goes between a device array and pinned memory; use a pinned_vector
  reckon::copy_async(host_f, f);
#elif defined(FUNCTOR_RETURNS_DOUBLE) // the functor must return the output's element type
  reckon::transform(f, f, [] RECKON_HOST_DEVICE(float x) { return x * 2.0; });
#elif defined(CUDA_MIX_BACK_ENDS) // the arrays of one call must be on one back end, or all host ranges
  reckon::copy(on_cpu, f);
#elif defined(GXX_SUM) // this call starts a GPU kernel, so compile this file with nvcc
  float x = reckon::sum(f);
#elif defined(FLOAT_KEYS) // keys are an array of integers, or a map that returns them
  auto x = reckon::sum(reckon::by_key(d, f, 3));
#elif defined(KEYS_WITH_NO_BINS) // write by_key(x, keys, bins)
  auto x = reckon::sum(reckon::by_key(d, reckon::indices(3)));
#elif defined(KEYS_OF_ROWS) // pass row_major(x, n, width) itself, and not its rows
  auto x = reckon::sum(reckon::by_key(reckon::rows(reckon::row_major(d, 3, 1)), reckon::indices(3), 3));
#elif defined(HOST_KEYS) // the arrays of one call must be on one back end
  std::vector<int> keys; auto x = reckon::sum(reckon::by_key(d, keys, 3));
#elif defined(TEMPORARY_KEYS) // a view of a temporary would dangle
  auto x = reckon::by_key(d, reckon::device_vector<int>(3), 3);
#elif defined(TEMPORARY_KEY_INDEX) // pass a key_index that is kept in a variable
  auto x = reckon::by_key(d, reckon::key_index<>());
#elif defined(SCATTER_NARROWS) // to an output of their own type, or of a wider one
  reckon::scatter_add(d, reckon::indices(3), f);
#elif defined(SCATTER_INTO) // scatter_add's output is a plain array
  reckon::scatter_add(d, reckon::indices(3), reckon::into(d));
#elif defined(SCATTER_WITH_BINS) // scatter_add's last argument is into(first_bad)
  reckon::scatter_add(d, reckon::indices(3), d, 3);
#elif defined(DOUBLE_FOR_FLOAT_BIN) // a term must have the accumulator's own type
  reckon::accumulator_span<float>().add(0, 0.1);
#elif defined(BINS_OF_INTEGERS) // an accumulator_vector holds floating-point numbers
  reckon::accumulator_vector<int> x;
#elif defined(SCAN_NARROWS) // its output has their own type or a wider one
  reckon::cumulative_sum(d, f);
#elif defined(SCAN_DROPS_SIGNS) // so a signed one for signed elements
  auto x = reckon::cumulative_sum<std::size_t>(reckon::device_vector<int>(3));
#elif defined(SCAN_TO_MATRIX) // cumulative_sum's output is a plain array
  reckon::cumulative_sum(d, reckon::row_major(d, 3, 1));
#elif defined(SCAN_CHUNK_INTO) // starts from an accumulator waits, so its output is a plain array
  reckon::accumulator<double> x; reckon::cumulative_sum(d, reckon::into(d), x);
#elif defined(SCAN_TO_TEMPORARY) // the output is a temporary, so the results would be lost
  reckon::cumulative_sum(d, doubles(3));
#elif defined(COPY_TO_TEMPORARY) // the output is a temporary, so the results would be lost
  reckon::copy(d, std::vector<double>(3));
#elif defined(TRANSFORM_TO_TEMPORARY) // the output is a temporary, so the results would be lost
  reckon::transform(d, d.clone(), std::negate<double>());
#elif defined(WINDOWS_IN_WRONG_ORDER) // the input comes first, as in windows(x, 30)
  auto x = reckon::mean(reckon::windows(30, d));
#elif defined(WINDOWS_AROUND_IN_WRONG_ORDER) // the input comes first, as in windows_around(x, 29, 0)
  auto x = reckon::mean(reckon::windows_around(1, 1, d));
#elif defined(DOT_OF_ROWS_AND_VECTOR) // pass rows(broadcast(v, shape))
  auto x = reckon::dot(reckon::rows(reckon::row_major(d, 3, 1)), d);
#elif defined(COMPLEX_FACTOR) // a factor is real, and scales each component
  std::vector<std::complex<float>> z; reckon::axpy(std::complex<float>(0, 1), z, z);
#elif defined(POINTER_AS_MASK) // a raw pointer has no size
  auto x = reckon::sum(reckon::where(static_cast<bool*>(untyped), host_f));
#elif defined(SCAN_OF_MATRIX) // say which way to go through a matrix
  reckon::cumulative_sum(reckon::row_major(d, 3, 1), d);
#elif defined(SCAN_OF_BATCH) // running sums and windows take an array, rows, columns, one axis or segments
  auto x = reckon::cumulative_sum(reckon::batch(d, d));
#elif defined(SCAN_WITH_INITIAL_VALUE) // there is no initial value
  reckon::cumulative_sum(d, d, 1.0);
#elif defined(SCAN_ROWS_IN_CHUNKS) // only the running sum of one series of floating-point numbers
  reckon::accumulator<double> x; reckon::cumulative_sum(reckon::rows(reckon::row_major(d, 3, 1)), d, x);
#elif defined(WINDOWS_OF_SEGMENTS) // use windows_around
  reckon::device_vector<int> offsets; auto x = reckon::sum(reckon::windows(reckon::segments(d, offsets), 2));
#elif defined(WINDOWS_AROUND_WITH_WIDTH) // windows_around takes a count before and a count after
  auto x = reckon::sum(reckon::windows_around(d, 30));
#elif defined(WINDOWS_OF_WINDOWS) // running sums and windows take an array, rows, columns, one axis or segments
  auto x = reckon::sum(reckon::windows(reckon::windows(d, 2), 2));
#elif defined(WINDOWS_OF_TEMPORARY) // a view of a temporary would dangle
  auto x = reckon::windows(floats(3), 2);
#elif defined(MATMUL_OF_TWO_TYPES) // the element types differ
  reckon::matmul(f, d, d);
#elif defined(MATMUL_NARROWS) // matmul's output has the type of its factors and addend
  reckon::matmul_add(f, f, d, f);
#elif defined(MATMUL_OF_INTEGERS) // matmul is for floating-point and complex numbers
  reckon::matmul(reckon::indices(3), reckon::indices(3), d);
#elif defined(MATMUL_OF_ROWS) // matmul takes arrays, matrices and tensors, or maps of them
  reckon::matmul(reckon::rows(reckon::row_major(d, 2, 2)), d, d);
#elif defined(MATMUL_TO_CONST) // matmul's output is an array that is not const
  reckon::matmul(f, f, reckon::row_major(constant, 1, 1));
#elif defined(MATMUL_INTO) // matmul's output is an array that is not const
  reckon::matmul(f, f, reckon::into(f));
#elif defined(POW_OF_TWO_TYPES) // two inputs have one type
  f.set(0, reckon::math::pow(0.5F, 2));
#elif defined(SOFTMAX_NARROWS) // their results have the same type
  reckon::softmax(d, f);
#elif defined(LOGSUMEXP_OF_WINDOWS) // logsumexp does not take windows or by_key
  reckon::logsumexp(reckon::windows(d, 2), reckon::into(d));
#elif defined(RANDOM_INTEGERS) // for integers, map bits(i) over indices
  reckon::random_numbers(1).fill_uniform(device_span<int>());
#elif defined(GXX_SCALE) // this call starts a GPU kernel, so compile this file with nvcc
  reckon::scale(f, 2);
#elif defined(GXX_LAUNCH) // this call starts a GPU kernel, so compile this file with nvcc
  reckon::launch(take, 3, f);
#else
  reckon::convert(host_d, f);
  reckon::convert(f, d);
  reckon::scale(f, 2.0F);
  reckon::scale(d, 2.0);
  f = floats(1'000'000, 0.1F);
  f = floats{0.1F, 0.2F};
  f = floats(host_f);
  f.set(0, 0.1F);
  reckon::copy(std::span(pointer, 3), f);
  reckon::copy(device_span<float>::from_device_pointer(static_cast<float*>(untyped), 3, f.stream()), f);
  const device_span<const float> readable = constant;
  reckon::sum(readable, reckon::into(f.first(1)));
  reckon::sum<double>(reckon::rows(reckon::row_major(f, 2, 2)), reckon::into(d));
  reckon::dot(reckon::omit_nan(f), reckon::map([] RECKON_HOST_DEVICE(float a, float b) { return a + b; }, f, f), reckon::into(f));
  reckon::sum(reckon::where(reckon::indices(3), f), reckon::into(f));
  reckon::for_each_index(3, [] RECKON_HOST_DEVICE(std::size_t i, device_span<double> x) { x[i] = 0; }, d);
  reckon::accumulator<float>().add(0.1F);
  reckon::sum<float>(reckon::device_vector<reckon::float16>(3), reckon::into(f));
  reckon::scale(device_span<reckon::float16>(), reckon::float16(0.1F));
  reckon::accumulator_span<float>().add(0, 0.1F);
#ifndef __CUDACC__
  reckon::sum(reckon::by_key(d, reckon::indices(3), 3), reckon::into(d));
  reckon::cumulative_sum(reckon::rows(reckon::row_major(f, 3, 1)), d);
  reckon::sum(reckon::windows(d, 2), reckon::into(d));
  reckon::matmul_add(f, constant, f, reckon::row_major(d, 1, 1));
  f.set(0, reckon::math::pow(0.5F, 2.0F));
  reckon::softmax(d, d);
  reckon::random_numbers(1).fill_uniform(f);
#endif
  take(constant.clone());
  reckon::copy(on_cpu.to_host(), f);
  reckon::copy_async(pinned, f);
  reckon::transform(f, f, [] RECKON_HOST_DEVICE(float x) { return x * 2.0F; });
  take(std::move(f));
#endif
}
// clang-format on
