// The CPU back end on one core, on the data and shapes that are hardest for it. Each kind of data
// is compared with reckon on normal data, and each shape with a plain, inexact loop.
#include "cpu_rows.hpp"

#include <reckon/by_key.hpp>
#include <reckon/reckon.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace {

using bench::add_on_one_core;
using bench::change;

template <class T>
void add_data_rows(std::size_t count) {
  using values = std::vector<T>;
  const auto sum = [](const values& x) { return reckon::sum(x); };
  const auto beside_normal = [count](const char* row, auto work, const change<T>& alter) {
    add_on_one_core<T>(row, count, "reckon", alter, work);
    add_on_one_core<T>(row, count, "normal_data", {}, work);
  };
  const auto by_index = [](auto value_at) {
    return [value_at](values& x) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = static_cast<T>(value_at(i, x));
      }
    };
  };
  beside_normal("cpu_centred", sum, [](values& x) {
    std::ranges::for_each(x, [mean = reckon::mean(x)](T& value) { value -= mean; });
  });
  beside_normal("cpu_sine", sum, by_index([](std::size_t i, const values&) {
                  return std::sin(2 * std::numbers::pi * static_cast<double>(i) / 1000);
                }));
  beside_normal("cpu_small_integers", sum,
                by_index([](std::size_t i, const values&) { return static_cast<int>(i % 5) - 2; }));
  beside_normal("cpu_one_nan", sum,
                [](values& x) { x.end()[-100] = std::numeric_limits<T>::quiet_NaN(); });
  beside_normal("cpu_one_infinity", sum,
                [](values& x) { x.end()[-100] = std::numeric_limits<T>::infinity(); });
  // Nearly every exponent, and a second half that cancels the first.
  beside_normal("cpu_wide_cancelling", sum, by_index([](std::size_t i, const values& x) {
                  constexpr int reach = std::numeric_limits<T>::max_exponent - 8;
                  return i < x.size() / 2
                             ? std::ldexp(x[i], static_cast<int>(i * 7919 % (2U * reach)) - reach)
                             : -x[i - x.size() / 2];
                }));
  beside_normal(
      "cpu_constant_variance", [](const values& x) { return reckon::variance(x); },
      [](values& x) { std::ranges::fill(x, T{1} / 10); });

  const auto moving_mean = [](const values& x) {
    return reckon::mean(reckon::windows(reckon::omit_nan(x), 3000));
  };
  const auto moving_stddev = [](const values& x) {
    return reckon::stddev(reckon::windows(x, 3000));
  };
  const auto every = [by_index](std::size_t apart, T odd) {
    return by_index([=](std::size_t i, const values& x) { return i % apart == 0 ? odd : x[i]; });
  };
  beside_normal("cpu_moving_mean_omit_nan", moving_mean,
                every(100, std::numeric_limits<T>::quiet_NaN()));
  beside_normal("cpu_moving_mean_fill_value", moving_mean, every(1000, T{1e20F}));
  beside_normal("cpu_moving_stddev_fill_value", moving_stddev, every(1000, T{1e37F}));

  const auto beside_sum = [count, sum](const char* row, auto work) {
    add_on_one_core<T>(row, count, "reckon", {}, work);
    add_on_one_core<T>(row, count, "sum", {}, sum);
  };
  beside_sum("cpu_min", [](const values& x) { return reckon::min(x); });
  beside_sum("cpu_argmin", [](const values& x) { return reckon::argmin(x); });
  beside_sum("cpu_max", [](const values& x) { return reckon::max(x); });
  beside_sum("cpu_argmax", [](const values& x) { return reckon::argmax(x); });
}

template <class T>
T plain_sum(std::span<const T> x) {
  T sum = 0;
  for (const T value : x) {
    sum += value;
  }
  return sum;
}

template <class T>
T plain_variance(std::span<const T> x) {
  const T mean = plain_sum(x) / static_cast<T>(x.size());
  T squares = 0;
  for (const T value : x) {
    squares += (value - mean) * (value - mean);
  }
  return squares / static_cast<T>(x.size() - 1);
}

template <class T>
reckon::device_span<T, reckon::cpu> on_cpu(std::span<T> x) {
  return reckon::device_span<T, reckon::cpu>::from_device_pointer(x.data(), x.size(), {});
}

/// Registers ours(x, out) and plain(x, out), which each write `results` results.
template <class T, class Ours, class Plain>
void add_shape(const std::string& row, std::size_t count, std::size_t results, Ours ours,
               Plain plain) {
  const auto add = [&](const char* contender, auto work) {
    add_on_one_core<T>(row, count, contender, {}, [work, results](const std::vector<T>& x) {
      static std::vector<T> out;
      out.resize(results);
      work(std::span(x), out);
      return out.back();
    });
  };
  add("reckon", [ours](std::span<const T> x, std::vector<T>& out) {
    ours(on_cpu(x), reckon::into(on_cpu(std::span(out))));
  });
  add("plain_loop", plain);
}

template <class T>
void add_shape_rows() {
  constexpr std::size_t count = std::size_t{41} * 100'003;
  const auto add_rows = [](const std::string& name, std::size_t width, auto reduce, auto plain) {
    const std::size_t height = count / width;
    add_shape<T>(
        name + std::to_string(width), height * width, height,
        [=](auto x, auto out) { reduce(reckon::rows(reckon::row_major(x, height, width)), out); },
        [=](std::span<const T> x, std::vector<T>& out) {
          for (std::size_t i = 0; i < height; ++i) {
            out[i] = plain(x.subspan(i * width, width));
          }
        });
  };
  for (const std::size_t width : {2U, 3U, 4U, 8U, 100U}) {
    add_rows(
        "cpu_sum_rows_of_", width, [](auto x, auto out) { reckon::sum(x, out); },
        [](std::span<const T> x) { return plain_sum(x); });
  }
  for (const std::size_t width : {4U, 100U}) {
    add_rows(
        "cpu_mean_rows_of_", width, [](auto x, auto out) { reckon::mean(x, out); },
        [](std::span<const T> x) { return plain_sum(x) / static_cast<T>(x.size()); });
    add_rows(
        "cpu_norm_rows_of_", width, [](auto x, auto out) { reckon::norm(x, out); },
        [](std::span<const T> x) {
          return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), T{0}));
        });
    add_rows(
        "cpu_variance_rows_of_", width, [](auto x, auto out) { reckon::variance(x, out); },
        [](std::span<const T> x) { return plain_variance(x); });
  }
  for (const std::size_t width : {41U, 100'003U}) {
    add_shape<T>(
        "cpu_sum_columns_" + std::to_string(width), count, width,
        [=](auto x, auto out) {
          reckon::sum(reckon::columns(reckon::row_major(x, count / width, width)), out);
        },
        [=](std::span<const T> x, std::vector<T>& out) {
          std::ranges::fill(out, 0);
          for (std::size_t i = 0; i < count; i += width) {
            std::ranges::transform(out, x.subspan(i, width), out.begin(), std::plus{});
          }
        });
  }

  add_shape<T>(
      "cpu_max_columns_of_3", count / 3 * 3, count / 3,
      [](auto x, auto out) {
        reckon::max(reckon::columns(reckon::row_major(x, 3, x.size() / 3)), out);
      },
      [](std::span<const T> x, std::vector<T>& out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          out[i] = std::max({x[i], x[i + out.size()], x[i + 2 * out.size()]});
        }
      });

  // The rows of a sparse matrix, with 1 to 9 entries each.
  static const std::vector<std::size_t> offsets = [] {
    std::vector<std::size_t> made{0};
    std::mt19937_64 random(2); // NOLINT(bugprone-random-generator-seed): the same data every run
    while (made.back() < count) {
      made.push_back(std::min(std::size_t{count}, made.back() + 1 + random() % 9));
    }
    return made;
  }();
  add_shape<T>(
      "cpu_sum_short_segments", count, offsets.size() - 1,
      [](auto x, auto out) { reckon::sum(reckon::segments(x, on_cpu(std::span(offsets))), out); },
      [](std::span<const T> x, std::vector<T>& out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          out[i] = plain_sum(x.subspan(offsets[i], offsets[i + 1] - offsets[i]));
        }
      });
  static const std::vector<int> columns = [] {
    std::vector<int> made(count);
    std::ranges::generate(made, [i = 0]() mutable {
      ++i;
      return i / 5 + i % 5 * 100;
    });
    return made;
  }();
  add_shape<T>(
      "cpu_csr", count, offsets.size() - 1,
      [](auto x, auto out) {
        const auto bounds = on_cpu(std::span(offsets));
        reckon::dot(reckon::segments(x, bounds),
                    reckon::segments(reckon::gather(x, on_cpu(std::span(columns))), bounds), out);
      },
      [](std::span<const T> x, std::vector<T>& out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          T sum = 0;
          for (std::size_t k = offsets[i]; k < offsets[i + 1]; ++k) {
            sum += x[k] * x[static_cast<std::size_t>(columns[k])];
          }
          out[i] = sum;
        }
      });
}

/// Times sums by uniform keys on one core and on all, beside a plain loop on one.
template <class T, std::size_t Bins>
void add_key_rows() {
  static constexpr std::size_t count = 1U << 24;
  static constexpr std::size_t bins = Bins;
  static const std::vector<int> keys = [] {
    std::vector<int> made(count);
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): the same data every run
    std::ranges::generate(made, [&] { return static_cast<int>(random() % bins); });
    return made;
  }();
  const auto plain = [](const std::vector<T>& x) {
    std::vector<T> out(bins);
    for (std::size_t i = 0; i < count; ++i) {
      out[static_cast<std::size_t>(keys[i])] += x[i];
    }
    return out;
  };
  for (const int threads : {1, 0}) {
    const std::string row = threads == 1 ? "cpu_key_sums_" + std::to_string(bins)
                                         : "cpu_key_sums_all_cores_" + std::to_string(bins);
    add_on_one_core<T>(row, count, "reckon", {}, [threads](const std::vector<T>& x) {
      reckon::cpu::set_thread_count(threads);
      return reckon::sum(reckon::by_key(x, keys, bins));
    });
    add_on_one_core<T>(row, count, "plain_loop", {}, plain);
  }
}

} // namespace

void bench::add_cpu_cliffs() {
  for (const std::size_t count : {10'000U, 16'000'000U}) {
    add_data_rows<float>(count);
    add_data_rows<double>(count);
  }
  add_shape_rows<float>();
  add_shape_rows<double>();
  add_key_rows<float, 1U << 16>();
  add_key_rows<double, 1U << 16>();
  add_key_rows<float, 1U << 20>();
  add_key_rows<double, 1U << 20>();
}
