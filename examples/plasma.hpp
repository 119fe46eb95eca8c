// A particle-in-cell plasma in one dimension: two cold beams of electrons pass through each other,
// over a fixed background of ions, in a periodic box.
//
// Lengths are in cells, and times in steps.
#pragma once

#include <reckon/by_key.hpp>
#include <reckon/math.hpp>
#include <reckon/reckon.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

namespace plasma {

constexpr int cells = 256;
constexpr int waves = 4;          ///< how many waves of the first disturbance fit in the box
constexpr double frequency = 0.1; ///< the plasma frequency, in radians a step

using doubles = reckon::device_span<double>;
using const_doubles = reckon::device_span<const double>;

/// Spreads the beams evenly, at the speed that makes the disturbance grow fastest.
struct start {
  double particles;

  RECKON_HOST_DEVICE void operator()(std::size_t i, reckon::device_span<const std::uint32_t> number,
                                     doubles position, doubles velocity) const {
    const double along = (number[i] + 0.5) / particles;
    const double wave_number = 2 * std::numbers::pi * waves / cells;
    const double speed = std::sqrt(3.0 / 8) * frequency / wave_number;
    position[i] = along * cells + 1e-4 * reckon::math::sin(along * cells * wave_number);
    velocity[i] = number[i] % 2 == 0 ? speed : -speed;
  }
};

/// The grid point on one side of x: 0 is left, and 1 right.
RECKON_HOST_DEVICE inline int point_beside(double x, std::size_t side) {
  return (static_cast<int>(x) + static_cast<int>(side)) % cells;
}

/// The share of its charge that a particle at x gives to that point.
RECKON_HOST_DEVICE inline double share_beside(double x, std::size_t side) {
  const double past_left = x - std::floor(x);
  return side == 0 ? 1 - past_left : past_left;
}

/// The deposit is a sum by key of two terms for each particle. These compute term t and its key.
struct term_of {
  const_doubles position;

  RECKON_HOST_DEVICE double operator()(std::size_t t) const {
    return share_beside(position[t / 2], t % 2);
  }
};

struct key_of {
  const_doubles position;

  RECKON_HOST_DEVICE int operator()(std::size_t t) const {
    return point_beside(position[t / 2], t % 2);
  }
};

/// The electrons at a grid point, less the ions, as a fraction of the ions.
struct excess_of {
  double ions;

  RECKON_HOST_DEVICE double operator()(double electrons) const { return electrons / ions - 1; }
};

/// The leapfrog step. In a periodic box the field has a mean of zero, so that is subtracted.
struct push {
  RECKON_HOST_DEVICE void operator()(std::size_t i, const_doubles field, const_doubles mean_field,
                                     doubles position, doubles velocity) const {
    const double x = position[i];
    const double v =
        velocity[i] + frequency * frequency * (field[point_beside(x, 0)] - mean_field[0]);
    velocity[i] = v;
    position[i] = x + v - cells * std::floor((x + v) / cells);
  }
};

/// The two sums over all particles, when one process has them all. Neither waits for the GPU.
struct one_process {
  static void sum(const auto& input, doubles out) { reckon::sum(input, reckon::into(out)); }

  static void sum_of_squares(const_doubles x, doubles out) {
    reckon::sum_of_squares(x, reckon::into(out));
  }
};

struct simulation {
  double particles; ///< on all ranks
  reckon::device_vector<double> position;
  reckon::device_vector<double> velocity;
  reckon::device_vector<double> density = reckon::device_vector<double>(cells);
  reckon::device_vector<double> field = reckon::device_vector<double>(cells);
  reckon::device_vector<double> mean_field = reckon::device_vector<double>(1);
  /// For each step. The energy for one particle is half of
  /// frequency^2 * field_variance + squared_speeds / particles.
  reckon::device_vector<double> field_variance;
  reckon::device_vector<double> squared_speeds;

  /// `numbers` says which of all the particles this process has.
  simulation(std::span<const std::uint32_t> numbers, std::size_t all_particles, std::size_t steps)
      : particles(static_cast<double>(all_particles)), position(numbers.size()),
        velocity(numbers.size()), field_variance(steps), squared_speeds(steps) {
    const reckon::device_vector on_device(numbers);
    reckon::for_each_index(numbers.size(), start{particles}, on_device, position, velocity);
  }

  template <std::default_initializable Sums = one_process>
  void run() {
    const auto terms = reckon::indices(2 * position.size(), position.stream());
    const auto deposit = reckon::by_key(reckon::map(term_of{position}, terms),
                                        reckon::map(key_of{position}, terms), cells);
    for (std::size_t step = 0; step < field_variance.size(); ++step) {
      Sums::sum(deposit, density);

      // By Gauss's law, the field in a cell is the running sum of the charge to its left.
      reckon::cumulative_sum(reckon::map(excess_of{particles / cells}, density), field);
      reckon::mean(field, reckon::into(mean_field));

      reckon::for_each_index(position.size(), push{}, field, mean_field, position, velocity);

      reckon::variance(field, reckon::population, reckon::into(field_variance.subspan(step, 1)));
      Sums::sum_of_squares(velocity, squared_speeds.subspan(step, 1));
    }
  }
};

} // namespace plasma
