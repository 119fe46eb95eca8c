// Chooses a product's route on the GPU, from its shape, the card and perhaps a sample.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/gpu/runtime/runtime.hpp>
#include <reckon/product/gpu/sample_kernel.cuh>
#include <reckon/product/gpu/tiles_kernel.cuh>
#include <reckon/product/gpu/wide_tiles_kernel.cuh>
#include <reckon/product/route.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The device must be current while this is used.
template <class Product>
class route_choice {
public:
  route_choice(call_name call, const gpu_place& where, const device_state& device)
      : call_(call), where_(where), device_(&device) {}

  static constexpr bool is_narrow = shorter_than_double<typename Product::result>;

  [[nodiscard]] bool has_tiles(const product_shape& shape) const {
    if (shape.inner == 0 || shape.columns <= tuning::thin_lines ||
        shape.rows * shape.columns < tuning::least_outputs_for_tiles) {
      return false;
    }
    if constexpr (is_narrow) {
      return ptx_version_of<tiles_product_kernel<Product, small_tiles>>(call_, where_) >=
             least_ptx_for_mma;
    } else {
      return ptx_version_of<wide_tiles_kernel<Product>>(call_, where_) >= least_ptx_for_mma;
    }
  }

  [[nodiscard]] static bool is_small(const product_shape& shape, std::size_t most_terms) {
    return shape.inner <= most_terms / shape.outputs();
  }

  [[nodiscard]] route without_scratch(const product_shape& shape) const {
    const bool takes_leads = !is_narrow && !is_small(shape, tuning::most_terms_without_leads) &&
                             shape.rows * shape.columns >= tuning::least_outputs_for_leads &&
                             has_tiles(shape);
    return {(is_narrow ? has_tiles(shape) : takes_leads) ? method::in_tiles : method::direct};
  }

  [[nodiscard]] route planned(const Product& product) const {
    const product_shape& shape = product.shape;
    if (shape.columns <= tuning::thin_lines) {
      return {};
    }
    route plain = without_scratch(shape);
    const bool tiles = plain.how == method::in_tiles;
    route_planner<byte_moduli> planner{shape,
                                       precision_of<typename Product::element>,
                                       precision_of<typename Product::result>,
                                       is_narrow ? tuning::gpu_narrow_costs
                                                 : tuning::gpu_wide_costs,
                                       is_narrow ? norm_error(shape) : 0,
                                       is_narrow && tiles && large_tiles_fill_card(shape)};
    const double slowness = device_->has_fast_doubles ? 1 : tuning::slow_doubles_cost;
    planner.costs.by_norms.term *= slowness;
    planner.costs.direct.term *= tiles ? slowness : slowness * tuning::no_mma_cost;
    planner.costs.sampled_line *= static_cast<double>(samples_for(shape)) / tuning::gpu_samples;
    if (is_narrow && tiles && has_many_unfilled_tiles(shape)) {
      const double in_lanes = time_of_tiles(shape, 1, 1, 1, tuning::lane_costs);
      const double in_tiles = time_of_tiles(shape, small_tiles::lines, small_tiles::depth,
                                            small_tiles::blocks, tuning::small_tile_costs);
      const double by_norms = time_of_tiles(shape, large_tiles::lines, large_tiles::depth,
                                            large_tiles::blocks, tuning::large_tile_costs);
      plain = in_lanes < in_tiles ? route{} : plain;
      planner.costs.direct = {slowness * std::fmin(in_lanes, in_tiles), 0, 0, 0};
      planner.costs.by_norms = {slowness * by_norms, 0, 0, 0};
      planner.takes_norms = true;
    }
    const route best = planner.choose(
        [this] { return !is_capturing(call_, where_); },
        [this, &product](const auto& open) { return sampled_misses(product, open); });
    return best.how == method::direct ? plain : best;
  }

private:
  [[nodiscard]] bool large_tiles_fill_card(const product_shape& shape) const {
    constexpr std::size_t lines = large_tiles::lines;
    return smaller(shape.rows, shape.columns) > lines / 2 &&
           shape.outputs() / (lines * lines) >= device_->multiprocessors / 2;
  }

  [[nodiscard]] bool has_many_unfilled_tiles(const product_shape& shape) const {
    constexpr std::size_t lines = small_tiles::lines;
    return smaller(shape.rows, shape.columns) <= lines &&
           shape.matrices * divide_up(larger(shape.rows, shape.columns), lines) >=
               small_tiles::blocks * device_->multiprocessors;
  }

  /// Returns the time for each matrix. A few lines cost as much as the next power of two, and a few
  /// tiles as much as the `blocks` that each multiprocessor can hold.
  [[nodiscard]] double time_of_tiles(const product_shape& shape, std::size_t lines,
                                     std::size_t depth, std::size_t blocks,
                                     tuning::tile_costs costs) const {
    const auto along = [lines](std::size_t count) {
      return divide_up(count < warp_size ? std::bit_ceil(count) : count, lines);
    };
    const std::size_t tiles = larger(shape.matrices * along(shape.rows) * along(shape.columns),
                                     blocks * device_->multiprocessors);
    return static_cast<double>(tiles) / static_cast<double>(shape.matrices) *
           (costs.tile + costs.step * static_cast<double>(divide_up(shape.inner, depth)));
  }

  static unsigned samples_for(const product_shape& shape) {
    return static_cast<unsigned>(clamped(tuning::gpu_sampled_terms / shape.inner,
                                         tuning::least_gpu_samples, tuning::gpu_samples));
  }

  /// The usual error for each unit of the norms' product: see rounding_errors.
  static double norm_error(const product_shape& shape) {
    return 0x1p-53 * (large_tiles::depth + 2 * std::sqrt(static_cast<double>(shape.inner)));
  }

  [[nodiscard]] for_each_route<byte_moduli>
  sampled_misses(const Product& product, const for_each_route<byte_moduli>& open) const {
    constexpr std::size_t ways = for_each_route<byte_moduli>::size;
    std::array<float, tuning::gpu_samples * ways> chances{};
    const unsigned samples = samples_for(product.shape);
    const temporary_array<float, gpu> on_device(call_, samples * ways, where_);
    launch_kernel(call_, where_, sample_kernel<Product>, {samples, sample_threads}, product, open,
                  on_device.data());
    runtime<gpu>::download(call_, chances.data(), on_device.data(), samples * ways * sizeof(float),
                           where_);
    for_each_route<byte_moduli> misses{};
    for (std::size_t i = 0; i < samples * ways; ++i) {
      misses.fields[i % ways] += widen(chances[i]) / samples;
    }
    return misses;
  }

  call_name call_;
  gpu_place where_;
  const device_state* device_;
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop
