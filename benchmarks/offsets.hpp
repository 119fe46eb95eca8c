// Offsets for the benchmarks of segments.
#pragma once

#include <reckon/device_vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <random>
#include <utility>
#include <vector>

namespace bench {

/// Gives a segment's length from its number, and from a uniform random number in [0, 1).
using length_rule = std::function<double(std::size_t, double)>;

/// Lengths from 0 to `longest`, where log(length + 1) is uniform.
inline length_rule log_uniform(double longest) {
  return [longest](std::size_t, double u) { return std::expm1(u * std::log(longest + 2)); };
}

/// Makes the offsets at their first use. beside(x) returns the copy that lives where x does.
class lazy_offsets {
public:
  lazy_offsets(std::size_t count, length_rule length) : count_(count), length_(std::move(length)) {}

  template <class Span>
  const auto& beside(const Span& /*x*/) {
    if (host_.empty()) {
      make();
    }
    if constexpr (std::ranges::range<Span>) {
      return host_;
    } else {
      return device_;
    }
  }

private:
  void make() {
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): the same data every run
    std::uniform_real_distribution<double> uniform;
    const auto end = static_cast<int>(count_);
    host_ = {0};
    while (host_.back() < end) {
      const double length = length_(host_.size() - 1, uniform(random));
      host_.push_back(host_.back() +
                      static_cast<int>(std::min<double>(length, end - host_.back())));
    }
    device_ = reckon::device_vector(host_);
  }

  std::size_t count_;
  length_rule length_;
  std::vector<int> host_;
  reckon::device_vector<int> device_;
};

} // namespace bench
