// The GPU back end's matrix products: chooses the route and the kernels, and launches them.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/gpu/runtime/scratch.hpp>
#include <reckon/product/gpu/cublas.hpp>
#include <reckon/product/gpu/lanes_kernel.cuh>
#include <reckon/product/gpu/residue_kernels.cuh>
#include <reckon/product/gpu/tiles_kernel.cuh>
#include <reckon/product/route.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// The steps that panel_plan::run() takes.
template <class Product>
struct residue_steps {
  static constexpr plane_format format{1, sizeof(std::int32_t), byte_moduli::most_terms, 128, 32};

  call_name call;
  gpu_place where;
  std::size_t multiprocessors;
  const Product* product;
  panel_plan plan;
  const residue_system<byte_moduli>* system;
  const plane_multiplier* multiplier;

  void encode_left(const panel_side& side) const { encode(product->left, side); }
  void encode_right(const panel_side& side) const { encode(product->right, side); }

  void multiply(const panel_side& left, const panel_side& right, std::byte* sums) const {
    (*multiplier)(call, where, left.planes, right.planes, sums);
  }

  void finish(const panel_side& left, const panel_side& right, std::byte* sums) const {
    const rebuild_args args{plan, left, right, sums,
                            divisor::of(divide_up(right.lines, residue_threads))};
    const std::size_t blocks = args.across.extent * divide_up(left.lines, rebuild_args::rows);
    on_gpu::launch_crew_kernel<rebuild_kernel<Product>>(call, where, static_cast<unsigned>(blocks),
                                                        residue_threads, *product, args,
                                                        system->rebuilding);
  }

private:
  template <class Factor>
  void encode(const Factor& from, const panel_side& side) const {
    using tile = line_tile<Factor>;
    const std::size_t groups = side.padded / tile::lines;
    const std::size_t tiles = plan.chunks * plan.chunk / tile::depth;
    const std::size_t in_stretch =
        clamped(groups * tiles / (tuning::encoding_waves * multiprocessors), 1,
                tuning::most_tiles_in_stretch);
    const side_args args{plan, side, product->shape.inner,
                         divisor::of(divide_up(tiles, in_stretch)), in_stretch * tile::depth};
    const auto blocks = static_cast<unsigned>(groups * args.stretches.extent);
    check(cudaMemsetAsync(side.facts, 0, side.padded * sizeof(line_facts), where.native), call,
          "zeroing scratch memory");
    launch_kernel(call, where, measure_kernel<Factor>, {blocks, residue_threads}, from, args);
    on_gpu::launch_crew_kernel<split_kernel<Factor>>(call, where, blocks, residue_threads, from,
                                                     args, system->splitting,
                                                     system->tightness(args.inner));
  }
};

/// Returns how much of `wanted` a product may take as scratch.
inline std::size_t scratch_allowed(call_name call, const gpu_place& where, std::size_t wanted) {
  const std::size_t idle = memory_pool::of(where.device).idle_bytes();
  if (wanted <= idle) { // it takes nothing more from the card, and asking the card is slow
    return wanted;
  }
  const outside_capture relaxed;
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), call, "asking for the device's memory");
  return smaller(wanted,
                 larger((free + idle) / 4, lender != nullptr ? tuning::lent_product_scratch : 0));
}

template <class Product>
class product_worker {
public:
  product_worker(call_name call, const gpu_place& where, const Product& first,
                 const product_settings& settings)
      : call_(call), where_(where), scope_(enter(call, where)),
        device_(&device_state::of(call, where)) {
    if (first.shape.inner == 0) {
      return;
    }
    in_default_environment([this, &first, &settings] {
      way_ = settings.is_forced ? settings.forced : planned(first);
    });
    if (way_.how == method::residues && !takes_scratch(first.shape, settings)) {
      way_ = {};
    }
  }

  void run(const Product& product) const {
    const product_shape& shape = product.shape;
    if (way_.how == method::residues) {
      const residue_steps<Product> steps{
          call_,       where_, device_->multiprocessors,
          &product,    plan_,  &residue_system<byte_moduli>::of(way_.moduli),
          &multiplier_};
      in_default_environment([this, &shape, &steps] { plan_.run(shape, scratch_.data(), steps); });
      return;
    }
    if constexpr (is_narrow) {
      if (has_tiles(shape)) {
        if (way_.how == method::direct) {
          launch_tiles<small_tiles>(product);
        } else if (fills_card<large_tiles>(shape)) {
          launch_tiles<large_tiles>(product);
        } else {
          launch_tiles<medium_tiles>(product);
        }
        return;
      }
    }
    if (shape.columns == 1) {
      launch_lanes<1>(product);
    } else {
      launch_lanes<tuning::thin_lines>(product);
    }
  }

private:
  static constexpr bool is_narrow = shorter_than_double<typename Product::result>;

  [[nodiscard]] bool has_tiles(const product_shape& shape) const {
    if constexpr (is_narrow) {
      return shape.columns > tuning::thin_lines &&
             shape.rows * shape.columns >= tuning::least_outputs_for_tiles &&
             ptx_version_of<tiles_product_kernel<Product, small_tiles>>(call_, where_) >=
                 least_ptx_for_mma;
    } else {
      return false;
    }
  }

  template <class Tiles>
  [[nodiscard]] bool fills_card(const product_shape& shape) const {
    return shape.rows > Tiles::rows / 2 && shape.columns > Tiles::columns / 2 &&
           shape.outputs() / (Tiles::rows * Tiles::columns) >=
               device_->multiprocessors * (Tiles::rows == large_tiles::rows ? 8 : 2) / 4;
  }

  static double norm_error(const product_shape& shape) {
    return error_of_additions(shape.inner) / 2; // `mma` rounds to nearest
  }

  [[nodiscard]] route planned(const Product& product) const {
    const product_shape& shape = product.shape;
    if (shape.columns <= tuning::thin_lines) {
      return {};
    }
    const bool tiles = has_tiles(shape);
    route_planner<byte_moduli> planner{
        shape, precision_of<typename Product::element>, precision_of<typename Product::result>,
        is_narrow ? tuning::gpu_narrow_costs : tuning::gpu_wide_costs,
        tiles && fills_card<medium_tiles>(shape) ? norm_error(shape) : 0};
    const double slowness = device_->has_fast_doubles ? 1 : tuning::slow_doubles_cost;
    planner.costs.by_norms.term *= slowness;
    planner.costs.direct.term *= is_narrow && !tiles ? slowness * tuning::no_mma_cost : slowness;
    return planner.choose(
        [this] { return !is_capturing(call_, where_); },
        [this, &product](const auto& open) { return sampled_misses(product, open); });
  }

  [[nodiscard]] for_each_route<byte_moduli>
  sampled_misses(const Product& product, const for_each_route<byte_moduli>& open) const {
    constexpr std::size_t ways = for_each_route<byte_moduli>::size;
    std::array<float, tuning::gpu_samples * ways> chances{};
    const temporary_array<float, gpu> on_device(call_, chances.size(), where_);
    launch_kernel(call_, where_, sample_kernel<Product>, {tuning::gpu_samples, residue_threads},
                  product, open, on_device.data());
    runtime<gpu>::download(call_, chances.data(), on_device.data(), sizeof chances, where_);
    for_each_route<byte_moduli> misses{};
    for (std::size_t i = 0; i < chances.size(); ++i) {
      misses.fields[i % ways] += widen(chances[i]) / tuning::gpu_samples;
    }
    return misses;
  }

  /// Returns false if residues cannot be used after all.
  bool takes_scratch(const product_shape& shape, const product_settings& settings) {
    plan_ = {shape, residue_steps<Product>::format, way_.moduli};
    if (!plan_.fits_in(smaller(settings.most_scratch, tuning::gpu_product_scratch)) ||
        !plan_.fits_in(scratch_allowed(call_, where_, plan_.bytes()))) {
      return false;
    }
    multiplier_ = {call_, where_, plan_};
    if (multiplier_.is_usable()) {
      scratch_ = {call_, plan_.bytes(), where_};
    }
    return multiplier_.is_usable();
  }

  template <auto Kernel, class Argument>
  void launch(const Product& product, product_items items, unsigned items_in_block,
              unsigned threads, const Argument& argument) const {
    const auto enqueue = [this, &product, &items, items_in_block, threads, &argument] {
      on_gpu::launch_crew_kernel<Kernel>(call_, where_,
                                         blocks_covering(items.count, items_in_block), threads,
                                         product, items, argument);
    };
    if (!items.are_sliced()) {
      enqueue();
      return;
    }
    queued_scratch scratch(call_, where_, device_->lines_scratch);
    items.scratch = reinterpret_cast<lines_scratch*>(scratch.memory());
    enqueue();
    scratch.launched(call_);
  }

  /// The blocks that an idle card runs at once, or as many as a crew may have.
  [[nodiscard]] std::size_t wave_of(unsigned blocks_on_multiprocessor) const {
    return smaller(blocks_on_multiprocessor * device_->multiprocessors, crew::most_blocks);
  }

  template <class Tiles>
  void launch_tiles(const Product& product) const {
    launch<tiles_product_kernel<Product, Tiles>>(
        product,
        {product.shape, Tiles::rows, Tiles::columns, Tiles::encloses ? wave_of(Tiles::blocks) : 0,
         tuning::least_terms_in_tile_slice, sizeof(output_bounds<Product>)},
        1, Tiles::threads, norm_error(product.shape));
  }

  template <unsigned Columns>
  void launch_lanes(const Product& product) const {
    constexpr unsigned warps_in_block = lanes_kernel_threads / warp_size;
    const std::size_t warps = warps_in_block * wave_of(lanes_kernel_blocks<Product, Columns>);
    const auto spread =
        lane_spread::of(product.shape, Columns, product.left.steps.runs_along_lines(), warps);
    launch<lanes_product_kernel<Product, Columns>>(
        product,
        {product.shape, spread.down * rows_in_thread, spread.across * Columns, warps,
         spread.along * tuning::least_terms_in_lane_slice, sizeof(output_bounds<Product>)},
        warps_in_block, lanes_kernel_threads, spread);
  }

  call_name call_;
  gpu_place where_;
  context_switch scope_;
  device_state* device_;
  route way_;
  panel_plan plan_;
  plane_multiplier multiplier_;
  temporary_array<std::byte, gpu> scratch_;
};

} // namespace reckon::detail::on_gpu

namespace reckon::detail {

template <>
struct RECKON_DETAIL_LOCAL products<gpu> {
  template <class Product>
  using worker = on_gpu::product_worker<Product>;
};

} // namespace reckon::detail
#pragma GCC visibility pop
