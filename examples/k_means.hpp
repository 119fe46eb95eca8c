// Lloyd's algorithm for k-means, on points that are drawn around known centres.
#pragma once

#include <reckon/by_key.hpp>
#include <reckon/random.hpp>
#include <reckon/reckon.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace k_means {

constexpr std::size_t clusters = 32;
constexpr std::size_t dimensions = 16;

using floats = reckon::device_span<float>;
using const_floats = reckon::device_span<const float>;

/// Coordinate j of the centre that a cluster is drawn around.
RECKON_HOST_DEVICE inline float true_centre(std::size_t cluster, std::size_t j) {
  return 2.5f * reckon::random_numbers(1).normal<float>(cluster * dimensions + j);
}

/// Point number p is the centre of cluster p % clusters, plus standard normal noise.
struct draw {
  RECKON_HOST_DEVICE void operator()(std::size_t i,
                                     reckon::device_span<const std::uint32_t> numbers,
                                     floats coordinates) const {
    const std::size_t p = numbers[i / dimensions];
    const std::size_t j = i % dimensions;
    coordinates[i] =
        true_centre(p % clusters, j) + reckon::random_numbers(2).normal<float>(p * dimensions + j);
  }
};

/// Labels a point with its nearest centre. The centre of an empty cluster is NaN, so it never wins.
struct assign {
  RECKON_HOST_DEVICE void operator()(std::size_t i, const_floats points, const_floats centres,
                                     reckon::device_span<int> label,
                                     floats squared_distance) const {
    std::array<float, dimensions> point{};
    for (std::size_t j = 0; j < dimensions; ++j) {
      point[j] = points[i * dimensions + j];
    }
    float least = std::numeric_limits<float>::infinity();
    int nearest = 0;
    for (std::size_t k = 0; k < clusters; ++k) {
      float squared = 0;
      for (std::size_t j = 0; j < dimensions; ++j) {
        const float apart = point[j] - centres[k * dimensions + j];
        squared = std::fma(apart, apart, squared);
      }
      if (squared < least) {
        least = squared;
        nearest = static_cast<int>(k);
      }
    }
    label[i] = nearest;
    squared_distance[i] = least;
  }
};

inline reckon::device_vector<float> draw_points(std::span<const std::uint32_t> numbers) {
  const reckon::device_vector on_device(numbers);
  reckon::device_vector<float> coordinates(numbers.size() * dimensions);
  reckon::for_each_index(coordinates.size(), draw{}, on_device, coordinates);
  return coordinates;
}

struct clustering {
  reckon::device_vector<float> points;
  reckon::device_vector<float> centres;
  reckon::device_vector<int> label;
  reckon::device_vector<float> squared_distance;
  reckon::device_vector<float> cost; ///< the mean squared distance, for each iteration

  /// Both spans hold the numbers of points. The second has one for each cluster to start from.
  clustering(std::span<const std::uint32_t> numbers, std::span<const std::uint32_t> first_centres,
             std::size_t iterations)
      : points(draw_points(numbers)), centres(draw_points(first_centres)), label(numbers.size()),
        squared_distance(numbers.size()), cost(iterations) {}

  /// Never waits for the GPU.
  void run() {
    const auto rows = reckon::row_major(points, label.size(), dimensions);
    for (std::size_t iteration = 0; iteration < cost.size(); ++iteration) {
      reckon::for_each_index(label.size(), assign{}, points, centres, label, squared_distance);
      reckon::mean(reckon::by_key(rows, label, clusters), reckon::into(centres));
      reckon::mean(squared_distance, reckon::into(cost.subspan(iteration, 1)));
    }
  }
};

} // namespace k_means
