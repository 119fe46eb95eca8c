// The whole programs of examples/, as they would be written with atomicAdd, Thrust and CUB.
//
// A twin has the same arrays and steps as its program. Each call that adds numbers is replaced by
// the fastest ordinary way to do it, and reckon::math by CUDA's own functions.
#pragma once

#include "gpu_rows.cuh"

#include <k_means.hpp>
#include <particle_filter.hpp>
#include <plasma.hpp>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cstdint>

namespace bench {

/// CUB's sum and scan, with scratch that is kept between calls. CUB fails if it needs more.
class cub_calls {
public:
  template <class Terms, class T>
  void sum(Terms terms, std::size_t count, T* out) {
    std::size_t bytes = scratch_.size();
    check(cub::DeviceReduce::Sum(scratch_.data(), bytes, terms, out, static_cast<int>(count)));
  }

  template <class Terms, class T>
  void scan(Terms terms, std::size_t count, T* out) {
    std::size_t bytes = scratch_.size();
    check(
        cub::DeviceScan::InclusiveSum(scratch_.data(), bytes, terms, out, static_cast<int>(count)));
  }

private:
  reckon::device_vector<char> scratch_ = reckon::device_vector<char>(std::size_t{16} << 20);
};

/// Fills an H100 or H200, with few enough blocks that adding up their bins takes little time.
inline reckon::grid blocks_with_bins() { return {528, 512}; }

/// Calls add_terms(bins) with the block's own bins in shared memory, and then adds those to `out`.
template <std::size_t Bins, class T, class AddTerms>
__device__ void with_shared_bins(reckon::device_span<T> out, const AddTerms& add_terms) {
  __shared__ T bins[Bins];
  for (unsigned bin = threadIdx.x; bin < Bins; bin += blockDim.x) {
    bins[bin] = 0;
  }
  __syncthreads();
  add_terms(bins);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < Bins; bin += blockDim.x) {
    atomicAdd(&out[bin], bins[bin]);
  }
}

static __global__ void deposit_charge(plasma::const_doubles position, plasma::doubles density) {
  with_shared_bins<plasma::cells>(density, [&](double* bins) {
    for (const std::size_t i : reckon::grid_stride(position.size())) {
      const double x = position[i];
      for (std::size_t side = 0; side < 2; ++side) {
        atomicAdd(&bins[plasma::point_beside(x, side)], plasma::share_beside(x, side));
      }
    }
  });
}

inline void run_twin(plasma::simulation& p, cub_calls& cub) {
  constexpr int cells = plasma::cells;
  const plasma::excess_of excess{p.particles / cells};
  const double* const mean = p.mean_field.data();
  const auto for_mean = [] RECKON_HOST_DEVICE(double field) { return field / cells; };
  const auto for_variance = [=]
      RECKON_HOST_DEVICE(double field) { return (field - *mean) * (field - *mean) / cells; };
  const auto square = [] RECKON_HOST_DEVICE(double v) { return v * v; };

  for (std::size_t step = 0; step < p.field_variance.size(); ++step) {
    reckon::fill(p.density, 0);
    reckon::launch(deposit_charge, blocks_with_bins(), p.position, p.density);
    cub.scan(thrust::make_transform_iterator(p.density.data(), excess), cells, p.field.data());
    cub.sum(thrust::make_transform_iterator(p.field.data(), for_mean), cells, p.mean_field.data());
    reckon::for_each_index(p.position.size(), plasma::push{}, p.field, p.mean_field, p.position,
                           p.velocity);
    cub.sum(thrust::make_transform_iterator(p.field.data(), for_variance), cells,
            p.field_variance.data() + step);
    cub.sum(thrust::make_transform_iterator(p.velocity.data(), square), p.velocity.size(),
            p.squared_speeds.data() + step);
  }
}

/// The sums of the centres' coordinates, and then the count of each cluster.
inline constexpr std::size_t coordinate_bins = k_means::clusters * k_means::dimensions;
inline constexpr std::size_t cluster_bins = coordinate_bins + k_means::clusters;

static __global__ void add_points(k_means::const_floats points,
                                  reckon::device_span<const int> label, k_means::floats totals) {
  with_shared_bins<cluster_bins>(totals, [&](float* bins) {
    for (const std::size_t i : reckon::grid_stride(points.size())) {
      const auto cluster = static_cast<std::size_t>(label[i / k_means::dimensions]);
      const std::size_t j = i % k_means::dimensions;
      atomicAdd(&bins[cluster * k_means::dimensions + j], points[i]);
      if (j == 0) {
        atomicAdd(&bins[coordinate_bins + cluster], 1.0f);
      }
    }
  });
}

inline void run_twin(k_means::clustering& p, cub_calls& cub) {
  reckon::device_vector<float> totals(cluster_bins, reckon::uninitialized);
  const std::size_t n = p.label.size();
  const auto divide = []
      RECKON_HOST_DEVICE(std::size_t i, k_means::const_floats sums, k_means::floats centres) {
        centres[i] = sums[i] / sums[coordinate_bins + i / k_means::dimensions];
      };
  const float each = 1 / static_cast<float>(n);
  const auto for_mean = [=] RECKON_HOST_DEVICE(float x) { return x * each; };

  for (std::size_t iteration = 0; iteration < p.cost.size(); ++iteration) {
    reckon::for_each_index(n, k_means::assign{}, p.points, p.centres, p.label, p.squared_distance);
    reckon::fill(totals, 0);
    reckon::launch(add_points, blocks_with_bins(), p.points, p.label, totals);
    reckon::for_each_index(coordinate_bins, divide, totals, p.centres);
    cub.sum(thrust::make_transform_iterator(p.squared_distance.data(), for_mean), n,
            p.cost.data() + iteration);
  }
}

struct move_and_weigh_natively {
  reckon::random_numbers random;
  float reading;

  __device__ void operator()(std::size_t i, particle_filter::const_floats old,
                             particle_filter::floats moved, particle_filter::floats weight) const {
    const std::uint64_t bits = random.bits(i);
    const auto uniform = [](std::uint64_t own) {
      return static_cast<float>(static_cast<int>(own >> 40) + 1) * 0x1p-24f;
    };
    const float noise = sqrtf(-2 * logf(uniform(bits))) * sinpif(2 * uniform(bits << 24));
    const float x = fmaf(particle_filter::decay, old[i], noise);
    moved[i] = x;
    weight[i] = expf(-(x - reading) * (x - reading) / 2);
  }
};

inline void run_twin(particle_filter::filter& p, cub_calls& cub) {
  const std::size_t n = p.particles.size();
  const float* const x = p.moved.data();
  const float* const weight = p.weight.data();
  const float* const total = p.running.data() + n - 1;
  const auto share = [=] RECKON_HOST_DEVICE(int i) { return x[i] * weight[i] / *total; };

  for (std::size_t step = 0; step < p.readings.size(); ++step) {
    const reckon::random_numbers random(3, step);
    reckon::for_each_index(n, move_and_weigh_natively{random, p.readings[step]}, p.particles,
                           p.moved, p.weight);
    cub.scan(p.weight.data(), n, p.running.data());
    cub.sum(thrust::make_transform_iterator(thrust::counting_iterator<int>(0), share), n,
            p.estimate.data() + step);
    reckon::for_each_index(n, particle_filter::resample{random.uniform<double>(0)}, p.running,
                           p.moved, p.particles);
  }
}

} // namespace bench
