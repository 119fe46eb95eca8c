// logsumexp, softmax and log_softmax against their formulas, with each step from MPFR.
#include "support/functions.hpp"
#include "support/oracle.hpp"

#include <reckon/reckon.hpp>

#include <algorithm>

namespace elementary_softmax {

using reckon::device_vector;
using testing::same_bytes;

template <class T>
const T minus_infinity = reckon::detail::from_bits<T>(reckon::detail::ieee<T>::infinity |
                                                      reckon::detail::ieee<T>::sign_bit);

template <class T>
struct expected {
  std::vector<T> totals;
  std::vector<T> shares;
  std::vector<T> log_shares;

  /// Appends a line's results.
  void add(std::span<const T> line) {
    using term = reckon::detail::term_type<T>;
    using reckon::detail::to_format;
    const testing::default_environment environment;
    const auto step = [](std::string_view name, term a, term b = 0) {
      return to_format<term>(oracle::function_value(
          name, {to_format<double>(a), to_format<double>(b)}, testing::format_of<term>));
    };
    term top = minus_infinity<term>;
    for (const T each : line) {
      top = step("max", top, to_format<term>(each));
    }
    std::vector<term> weights;
    for (const T each : line) {
      weights.push_back(step("exp", step("subtract", to_format<term>(each), top)));
    }
    const term sum = oracle::total(weights, 1);
    weights.push_back(-1);
    const term log = step("log1p", oracle::total(weights, 1));
    totals.push_back(to_format<T>(reckon::detail::is_finite(top) ? step("add", top, log) : top));
    for (std::size_t i = 0; i < line.size(); ++i) {
      shares.push_back(to_format<T>(step("divide", weights[i], sum)));
      log_shares.push_back(
          to_format<T>(step("subtract", step("subtract", to_format<term>(line[i]), top), log)));
    }
  }
};

template <class T>
expected<T> of_rows(const std::vector<T>& all, std::size_t rows) {
  expected<T> made;
  for (std::size_t i = 0; i < rows; ++i) {
    made.add(std::span(all).subspan(i * (all.size() / rows), all.size() / rows));
  }
  return made;
}

/// Rows take turns: ordinary, wide, masked, with one far above the rest, all equal, and with a
/// special value.
template <class T>
std::vector<T> logits(std::size_t rows, std::size_t length) {
  const auto normal =
      testing::make_elements<double>(testing::family::normal, rows * length, length);
  std::vector<T> all;
  for (std::size_t i = 0; i < normal.size(); ++i) {
    const std::size_t kind = i / length % 8;
    const bool is_chosen = i % length == length / 2;
    const double x = kind == 1                ? 60 * normal[i]
                     : kind == 3 && is_chosen ? 40
                     : kind == 4              ? 0.25
                                              : normal[i];
    all.push_back(kind == 7 || (kind == 2 && i % 3 == 0) ? minus_infinity<T>
                  : kind == 5 && is_chosen ? reckon::detail::negated(minus_infinity<T>)
                  : kind == 6 && is_chosen ? reckon::detail::canonical_nan<T>()
                                           : reckon::detail::to_format<T>(x));
  }
  return all;
}

template <class Backend, class T, class Input>
void check(const Input& input, const expected<T>& right) {
  device_vector<T, Backend> out(right.shares.size());
  reckon::softmax(input, out);
  CHECK(same_bytes(out.to_host(), right.shares));
  reckon::log_softmax(input, out);
  CHECK(same_bytes(out.to_host(), right.log_shares));
  CHECK(same_bytes(std::vector{reckon::logsumexp(input)}, right.totals));
}

template <class T>
std::vector<T> transposed(const std::vector<T>& all, std::size_t rows) {
  std::vector<T> other = all;
  for (std::size_t i = 0; i < all.size(); ++i) {
    other[i % (all.size() / rows) * rows + i / (all.size() / rows)] = all[i];
  }
  return other;
}

template <class Backend, class T>
void check_rows_and_columns() {
  for (const std::size_t length : {1U, 2U, 7U, 33U, 128U, 301U, 4099U}) {
    CAPTURE(length, sizeof(T));
    constexpr std::size_t rows = 9;
    const auto all = logits<T>(rows, length);
    auto right = of_rows(all, rows);
    device_vector<T, Backend> x(all);
    check<Backend>(reckon::rows(reckon::row_major(x, rows, length)), right);
    reckon::softmax(reckon::rows(reckon::row_major(x, rows, length)), x);
    CHECK(same_bytes(x.to_host(), right.shares));

    reckon::copy(transposed(all, rows), x);
    right = {right.totals, transposed(right.shares, rows), transposed(right.log_shares, rows)};
    check<Backend>(reckon::columns(reckon::row_major(x, length, rows)), right);
    reckon::log_softmax(reckon::columns(reckon::row_major(x, length, rows)), x);
    CHECK(same_bytes(x.to_host(), right.log_shares));
  }
}

BACKEND_TEST("rows and columns follow the formulas", "[math][kernels]") {
  check_rows_and_columns<TestType, float>();
  check_rows_and_columns<TestType, double>();
  check_rows_and_columns<TestType, reckon::bfloat16>();
}

struct unchanged {
  RECKON_HOST_DEVICE float operator()(float x) const { return x; }
};

BACKEND_TEST("many rows, and a long one, have the bits of the general way", "[math]") {
  for (const auto& [rows, length] :
       {std::pair{5000U, 130U}, std::pair{600U, 2051U}, std::pair{2U, 300'001U}}) {
    const auto all = logits<float>(rows, length);
    const device_vector<float, TestType> x(all);
    const device_vector<float, TestType> turned(transposed(all, rows));
    device_vector<float, TestType> out(all.size());
    reckon::softmax(reckon::rows(reckon::row_major(x, rows, length)), out);
    const auto by_rows = out.to_host();
    reckon::softmax(reckon::columns(reckon::row_major(turned, length, rows)), out);
    CHECK(same_bytes(out.to_host(), transposed(by_rows, rows)));
    reckon::softmax(reckon::rows(reckon::map(unchanged{}, reckon::row_major(x, rows, length))),
                    out);
    CHECK(same_bytes(out.to_host(), by_rows));
  }
}

BACKEND_TEST("a middle axis has the bits of each matrix's columns", "[math]") {
  constexpr std::size_t matrices = 3;
  constexpr std::size_t length = 21;
  constexpr std::size_t columns = 37;
  std::vector<float> all;
  expected<float> right;
  const auto append = [](std::vector<float>& to, const std::vector<float>& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  for (std::size_t i = 0; i < matrices; ++i) {
    auto lines = logits<float>(columns + i, length);
    lines.erase(lines.begin(), lines.end() - columns * length);
    const auto own = of_rows(lines, columns);
    append(all, transposed(lines, columns));
    append(right.totals, own.totals);
    append(right.shares, transposed(own.shares, columns));
    append(right.log_shares, transposed(own.log_shares, columns));
  }
  const device_vector<float, TestType> x(all);
  check<TestType>(reckon::axes(reckon::row_major(x, {matrices, length, columns}), {1}), right);
}

BACKEND_TEST("a small total keeps its digits, and a near tie is decided", "[math]") {
  // In the last two, the first weights add up to a tie, and the last is too small to move a bound.
  for (const std::vector<float>& line :
       {std::vector{20.0F, 0.0F, 1.0F}, std::vector{0.0F, -45.0F},
        std::vector{0.0F, -0x3p-24F, -90.0F}, std::vector{0.0F, 0.0F, -0x3p-24F, -90.0F}}) {
    const device_vector<float, TestType> x(line);
    check<TestType>(x, of_rows(line, 1));
  }
  CHECK(std::fabs(reckon::logsumexp(std::vector{0.0F, -45.0F}) / 2.8625e-20F - 1) < 1e-4F);
  CHECK(testing::bits(reckon::logsumexp(device_vector<float, TestType>())) ==
        testing::bits(minus_infinity<float>));
}

/// Each weight but the first takes nearly all that the total still lacks of a tie. With `passes`,
/// the last is slightly too large instead.
template <class T>
std::vector<T> line_near_tie(bool passes) {
  std::vector<T> line{0};
  T gap = reckon::detail::to_format<T>(std::ldexp(1, -reckon::detail::precision_of<T>));
  for (int i = 0; i < 5; ++i) {
    const auto bits = reckon::detail::to_bits(reckon::math::log(gap));
    line.push_back(reckon::detail::from_bits<T>(passes && i == 4 ? bits - 1 : bits + 1));
    gap -= reckon::math::exp(line.back());
  }
  return line;
}

BACKEND_TEST("peaked rows are right, though their totals are on or beside ties", "[math]") {
  testing::for_each_real([]<class T>(T) {
    for (const bool passes : {false, true}) {
      const auto line = line_near_tie<T>(passes);
      check<TestType>(device_vector<T, TestType>(line), of_rows(line, 1));
    }
    // A row has up to six weights of 1, one that is a little less, and some that may be subnormal.
    constexpr std::size_t rows = 300;
    constexpr std::size_t length = 12;
    auto all = testing::make_elements<T>(testing::family::normal, rows * length, 1);
    const T least = std::same_as<T, float> ? -100 : -740;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::size_t ones = i / length % 6 + 1;
      all[i] = i % length < ones                           ? 0
               : i % length == ones && i / length % 5 != 0 ? -std::fabs(all[i])
                                                           : least + all[i];
    }
    const device_vector<T, TestType> x(all);
    check<TestType>(reckon::rows(reckon::row_major(x, rows, length)), of_rows(all, rows));
  });
}

struct is_large {
  RECKON_HOST_DEVICE bool operator()(float x) const { return x > -0.5F; }
};

BACKEND_TEST("an element that a filter leaves out counts as minus infinity", "[math]") {
  auto all = logits<float>(5, 6);
  const device_vector<float, TestType> x(all);
  std::ranges::replace_if(all, std::not_fn(is_large{}), minus_infinity<float>);
  const auto kept = reckon::where(reckon::map(is_large{}, x), x);
  check<TestType>(reckon::axes(reckon::row_major(kept, {5, 2, 3}), {1, 2}), of_rows(all, 5));
}

struct difference {
  RECKON_HOST_DEVICE float operator()(float x, float y) const { return x - y; }
};

BACKEND_TEST("segments, batches and gathers are taken, and bad offsets are not hidden", "[math]") {
  const auto all = logits<float>(1, 12);
  const device_vector<float, TestType> x(all);
  device_vector<int, TestType> offsets{1, 4, 4, 11};
  const auto nan = reckon::detail::canonical_nan<float>();
  expected<float> right{{}, {nan}, {nan}};
  for (const auto& [first, count] : {std::pair{1U, 3U}, std::pair{4U, 0U}, std::pair{4U, 7U}}) {
    right.add(std::span(all).subspan(first, count));
  }
  right.shares.push_back(nan);
  right.log_shares.push_back(nan);
  check<TestType>(reckon::segments(x, offsets), right);
  CHECK(same_bytes(reckon::logsumexp(reckon::batch(x.subspan(1, 3), x.first(0), x.subspan(4, 7))),
                   right.totals));
  CHECK(reckon::logsumexp(reckon::gather(x, offsets)) ==
        of_rows(std::vector{all[1], all[4], all[4], all[11]}, 1).totals[0]);

  const auto good = offsets.clone();
  offsets.set(3, 13);
  device_vector<float, TestType> out(all.size());
  reckon::logsumexp(
      reckon::map(difference{}, reckon::segments(x, good), reckon::segments(x, offsets)),
      reckon::into(out.first(3)));
  CHECK(same_bytes(out.first(3).to_host(), std::vector(3, nan)));

  reckon::copy(good, offsets);
  offsets.set(2, 2);
  reckon::softmax(reckon::segments(x, offsets), out);
  CHECK(same_bytes(out.to_host(), std::vector(all.size(), nan)));
  testing::check_throws<reckon::size_error>(
      [&] { return reckon::logsumexp(reckon::segments(x, offsets)); }, {"logsumexp", "segment 1"});
  testing::check_throws<reckon::size_error>([&] { reckon::softmax(x, out.first(3)); },
                                            {"softmax", "12", "3"});
  testing::check_throws<std::invalid_argument>(
      [&] { reckon::softmax(out.first(3), out.subspan(1, 3)); }, {"overlaps"});
}

} // namespace elementary_softmax
