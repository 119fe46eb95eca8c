// The GPU back end's matrix products: takes the scratch for a route, and launches its kernels.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "reckon: matmul needs compute capability 7.0; pass -arch, or set CMAKE_CUDA_ARCHITECTURES"
#endif

#include <reckon/base/temporary_array.hpp>
#include <reckon/gpu/runtime/runtime.hpp>
#include <reckon/gpu/runtime/scratch.hpp>
#include <reckon/product/gpu/choice.cuh>
#include <reckon/product/gpu/cublas.hpp>
#include <reckon/product/gpu/lanes_kernel.cuh>
#include <reckon/product/gpu/rebuild_kernel.cuh>
#include <reckon/product/gpu/split_kernels.cuh>
#include <reckon/product/gpu/tiles_kernel.cuh>
#include <reckon/product/gpu/wide_tiles_kernel.cuh>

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
  std::byte* workspace;

  void encode_left(const panel_side& side) const { encode(product->left, side); }
  void encode_right(const panel_side& side) const { encode(product->right, side); }

  void multiply(const panel_side& left, const panel_side& right, std::byte* sums) const {
    (*multiplier)(call, where, left.planes, right.planes, sums, workspace);
  }

  void carry(const panel_side& left, std::byte* sums) const {
    const std::size_t threads = plan.moduli * plan.rows * plan.columns / 4;
    launch_kernel(call, where, carry_kernel<byte_moduli>,
                  {blocks_covering(threads, carry_threads), carry_threads}, plan,
                  system->rebuilding, sums, left.begin == 0);
  }

  void finish(const panel_side& left, const panel_side& right, std::byte* sums) const {
    const std::size_t across = divide_up(right.lines, rebuild_args::columns);
    const std::size_t down = divide_up(left.lines, rebuild_args::warps);
    const std::size_t rows = std::bit_floor(clamped(
        across * down / (tuning::rebuilding_blocks * multiprocessors), 1, rebuild_args::most_rows));
    const rebuild_args args{
        plan, left, right, sums, divisor::of(across), static_cast<unsigned>(rows)};
    const std::size_t blocks = across * divide_up(down, rows);
    on_gpu::launch_crew_kernel<rebuild_kernel<Product>>(call, where, static_cast<unsigned>(blocks),
                                                        product_threads, *product, args,
                                                        system->rebuilding);
  }

private:
  template <class Factor>
  void encode(const Factor& from, const panel_side& side) const {
    using tile = line_tile<Factor>;
    const std::size_t groups = side.padded / tile::lines;
    const auto args_for = [&](std::size_t length) {
      const std::size_t tiles = length / tile::depth;
      const std::size_t in_stretch =
          clamped(groups * tiles / (tuning::encoding_waves * multiprocessors), 1,
                  tuning::most_tiles_in_stretch);
      return side_args{plan, side, length, divisor::of(divide_up(tiles, in_stretch)),
                       in_stretch * tile::depth};
    };
    const auto blocks_for = [groups](const side_args& args) {
      return static_cast<unsigned>(groups * args.stretches.extent);
    };
    if (side.begin == 0) {
      const side_args whole = args_for(plan.passes * plan.pass_length());
      check(cudaMemsetAsync(side.facts, 0, side.padded * sizeof(line_facts), where.native), call,
            "zeroing scratch memory");
      launch_kernel(call, where, measure_kernel<Factor>, {blocks_for(whole), split_threads}, from,
                    whole);
    }
    const side_args args = args_for(plan.pass_length());
    on_gpu::launch_crew_kernel<split_kernel<Factor>>(call, where, blocks_for(args), split_threads,
                                                     from, args, system->splitting,
                                                     system->tightness(plan.inner));
  }
};

/// Returns how much of `wanted` a product may take as scratch.
inline std::size_t scratch_allowed(call_name call, const gpu_place& where, std::size_t wanted) {
  const std::size_t idle = memory_pool::of(where.device).idle_bytes();
  if (wanted <= idle) { // it takes nothing more from the card
    return wanted;
  }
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
        device_(&device_state::of(call, where)), choice_(call, where, *device_) {
    if (first.shape.inner == 0) {
      return;
    }
    in_default_environment([this, &first, &settings] {
      way_ = settings.is_forced ? settings.forced : choice_.planned(first);
    });
    if (way_.how == method::residues && !takes_scratch(first.shape, settings)) {
      way_ = choice_.without_scratch(first.shape);
    }
  }

  void run(const Product& product) const {
    const product_shape& shape = product.shape;
    if (way_.how == method::residues) {
      const residue_steps<Product> steps{call_,
                                         where_,
                                         device_->multiprocessors,
                                         &product,
                                         plan_,
                                         &residue_system<byte_moduli>::of(way_.moduli),
                                         &multiplier_,
                                         scratch_.data() + plan_.bytes()};
      in_default_environment([this, &shape, &steps] { plan_.run(shape, scratch_.data(), steps); });
      return;
    }
    if (way_.how != method::direct && choice_.has_tiles(shape)) {
      if constexpr (!choice::is_narrow) {
        launch_tiles<wide_tiles_kernel<Product>, wide_tiles>(product);
      } else if (way_.how == method::in_tiles) {
        launch_tiles<tiles_product_kernel<Product, small_tiles>, small_tiles>(product);
      } else {
        launch_tiles<tiles_product_kernel<Product, large_tiles>, large_tiles>(product);
      }
      return;
    }
    using term = Product::term;
    if (choice::is_small(shape, tuning::most_terms_for_one_output) || shape.rows < 4) {
      launch_lanes<one_output<term>>(product);
    } else if (shape.columns == 1) {
      launch_lanes<one_column<term>>(product);
    } else {
      launch_lanes<several_outputs<term>>(product);
    }
  }

private:
  using choice = route_choice<Product>;

  /// Returns false if residues cannot be used after all.
  bool takes_scratch(const product_shape& shape, const product_settings& settings) {
    const outside_capture relaxed; // a strict capture forbids even asking about the pool
    plan_ = {shape, residue_steps<Product>::format, way_.moduli};
    if (!plan_.fits_in(smaller(settings.most_scratch, tuning::gpu_product_scratch)) ||
        !plan_.fits_in(scratch_allowed(call_, where_, plan_.bytes()))) {
      return false;
    }
    multiplier_ = {call_, where_, plan_};
    if (multiplier_.is_usable()) {
      scratch_ = {call_, plan_.bytes() + plane_multiplier::workspace_bytes, where_};
    }
    return multiplier_.is_usable();
  }

  template <auto Kernel, class Argument>
  void launch(const Product& product, product_items items, unsigned items_in_block,
              const Argument& argument) const {
    const auto enqueue = [this, &product, &items, items_in_block, &argument] {
      on_gpu::launch_crew_kernel<Kernel>(call_, where_,
                                         blocks_covering(items.count, items_in_block),
                                         product_threads, product, items, argument);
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

  template <auto Kernel, class Tiles>
  void launch_tiles(const Product& product) const {
    launch<Kernel>(product,
                   {product.shape,
                    Tiles::lines,
                    Tiles::lines,
                    {Tiles::encloses ? wave_of(Tiles::blocks) : 0, device_->multiprocessors},
                    tuning::least_tiles_in_product_slice * Tiles::depth,
                    sizeof(output_bounds<Product>)},
                   1, Tiles{});
  }

  template <class Tiles>
  void launch_lanes(const Product& product) const {
    const std::size_t threads = product_threads * wave_of(Tiles::blocks);
    const auto spread =
        lane_spread::of<Tiles>(product.shape, product.left.steps.runs_along_lines(), threads);
    launch<lanes_product_kernel<Product, Tiles>>(product,
                                                 {product.shape,
                                                  spread.down * Tiles::rows,
                                                  spread.across * Tiles::columns,
                                                  {threads / spread.lanes(), 1},
                                                  spread.along * tuning::least_terms_in_lane_slice,
                                                  sizeof(output_bounds<Product>)},
                                                 product_threads / spread.lanes(), spread);
  }

  call_name call_;
  gpu_place where_;
  context_switch scope_;
  device_state* device_;
  choice choice_;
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
