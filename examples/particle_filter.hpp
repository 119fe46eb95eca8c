// A bootstrap particle filter. It follows a hidden value that wanders, from noisy readings of it.
//
// Resampling searches the running sum of the weights, which must never decrease. A parallel scan in
// floating point does not promise that, and changes from run to run. reckon's is correctly rounded,
// so it never decreases and never changes.
#pragma once

#include <reckon/math.hpp>
#include <reckon/random.hpp>
#include <reckon/reckon.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

namespace particle_filter {

/// The value starts at 0. Each step multiplies it by this, and adds standard normal noise. A
/// reading is the value plus more such noise.
constexpr float decay = 0.9f;

using floats = reckon::device_span<float>;
using const_floats = reckon::device_span<const float>;

inline std::vector<float> make_readings(std::size_t steps) {
  std::vector<float> readings(steps);
  float value = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    value = decay * value + reckon::random_numbers(1).normal<float>(step);
    readings[step] = value + reckon::random_numbers(2).normal<float>(step);
  }
  return readings;
}

/// Moves each particle as the model would, and weighs it by how well it explains the reading.
struct move_and_weigh {
  reckon::random_numbers random;
  float reading;

  RECKON_HOST_DEVICE void operator()(std::size_t i, const_floats old, floats moved,
                                     floats weight) const {
    const float x = decay * old[i] + random.normal<float>(i);
    moved[i] = x;
    weight[i] = reckon::math::exp(-(x - reading) * (x - reading) / 2);
  }
};

/// Systematic resampling. New particle i copies the first old one whose running weight is above
/// (i + offset) / n of the total.
struct resample {
  double offset;

  RECKON_HOST_DEVICE void operator()(std::size_t i, const_floats running, const_floats moved,
                                     floats picked) const {
    const std::size_t n = running.size();
    const double mark = (static_cast<double>(i) + offset) / static_cast<double>(n) * running[n - 1];
    std::size_t low = 0;
    for (std::size_t high = n - 1; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (running[middle] > mark) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    picked[i] = moved[low];
  }
};

struct filter {
  std::vector<float> readings;
  reckon::device_vector<float> particles;
  reckon::device_vector<float> moved;
  reckon::device_vector<float> weight;
  reckon::device_vector<float> running;
  reckon::device_vector<float> estimate; ///< for each step

  filter(std::size_t n, std::size_t steps)
      : readings(make_readings(steps)), particles(n), moved(n), weight(n), running(n),
        estimate(steps) {}

  /// Never waits for the GPU.
  void run() {
    const std::size_t n = particles.size();
    for (std::size_t step = 0; step < readings.size(); ++step) {
      const reckon::random_numbers random(3, step);
      reckon::for_each_index(n, move_and_weigh{random, readings[step]}, particles, moved, weight);
      reckon::weighted_mean(moved, weight, reckon::into(estimate.subspan(step, 1)));
      reckon::cumulative_sum(weight, running);
      reckon::for_each_index(n, resample{random.uniform<double>(0)}, running, moved, particles);
    }
  }
};

/// Kalman's filter. It gives the exact answer, because the model is linear with normal noise.
struct kalman {
  std::vector<float> estimate; ///< for each step
  float variance = 0;          ///< after the last step

  explicit kalman(const std::vector<float>& readings) {
    float mean = 0;
    for (const float reading : readings) {
      mean *= decay;
      variance = decay * decay * variance + 1;
      variance /= variance + 1; // with a reading's variance of 1, this is also Kalman's gain
      mean += variance * (reading - mean);
      estimate.push_back(mean);
    }
  }

  /// The root mean square of the errors in `found`'s estimates.
  [[nodiscard]] double error_of(const filter& found) const {
    std::vector<float> errors = found.estimate.to_host();
    reckon::axpy(-1, estimate, errors);
    return reckon::norm<double>(errors) / std::sqrt(static_cast<double>(errors.size()));
  }

  /// Whether that is under three times the error of a random sample with as many particles.
  [[nodiscard]] bool agrees_with(const filter& found) const {
    return error_of(found) < 3 * std::sqrt(variance / static_cast<double>(found.particles.size()));
  }
};

} // namespace particle_filter
