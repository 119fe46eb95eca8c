// The host's side of scans and windows on the GPU: their memory, and their launches.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/gpu/kernels/kernels.cuh>
#include <reckon/series/gpu/crew_passes.cuh>
#include <reckon/series/gpu/walk_loop.cuh>

#include <cuda_runtime.h>

#include <optional>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// series/cpu/walks.hpp documents each member. The device is current for as long as this lives.
template <>
class walks<gpu> {
public:
  template <unsigned Limbs>
  static constexpr int limb_stride = on_gpu::limb_room<Limbs, warp_size>::stride;

  /// A crew's strips may be shorter.
  template <class Walker>
  static constexpr std::size_t strip_length = on_gpu::strip<Walker>::length;

  walks(call_name call, const place<gpu>& where, const series_shape& shape,
        std::size_t most_at_once)
      : call_(call), where_(where), scope_(on_gpu::enter(call, where)),
        device_(&on_gpu::device_state::of(call, where)), shape_(shape),
        is_one_launch_(on_gpu::allows_crews && larger(shape.tracks * shape.positions,
                                                      shape.offsets.count) <= most_at_once) {}

  [[nodiscard]] bool is_one_launch() const { return is_one_launch_; }
  [[nodiscard]] std::size_t multiprocessors() const { return device_->multiprocessors; }

  [[nodiscard]] std::size_t stretch_length(std::size_t unit) const {
    const std::size_t threads = is_one_launch_
                                    ? tuning::least_crew_blocks * tuning::crew_threads
                                    : tuning::walking_warps_per_multiprocessor * warp_size;
    const std::size_t for_each_track = larger(threads * multiprocessors() / shape_.tracks, 1);
    return divide_up(divide_up(shape_.positions, for_each_track), unit) * unit;
  }

  /// A call that ends with the crew's kernel borrows scratch if that is large enough, because the
  /// kernel can put the zeros back. Any other call allocates its memory, and clears it.
  walk_room reserve(std::size_t zero_bytes, std::size_t node_bytes, bool has_pass_two) {
    using scratch = on_gpu::lines_scratch;
    zero_bytes_ = zero_bytes;
    if ((is_one_launch_ || has_pass_two) && zero_bytes <= scratch::zero_count &&
        node_bytes <= scratch::partial_bytes - header_bytes) {
      auto* const common = reinterpret_cast<scratch*>(
          borrowed_.emplace(call_, where_, device_->lines_scratch).memory());
      meeting_ = &common->meeting;
      report_ = reinterpret_cast<call_status*>(&common->partials);
      return {&common->zeros[0], &common->partials[header_bytes]};
    }
    own_ = {call_, header_bytes + zero_bytes + node_bytes, where_};
    runtime<gpu>::set_bytes(call_, own_.data(), std::byte{0}, header_bytes + zero_bytes, where_);
    meeting_ = reinterpret_cast<on_gpu::meeting_point*>(own_.data());
    return {own_.data() + header_bytes, own_.data() + header_bytes + zero_bytes};
  }

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), std::size_t blocks, unsigned threads,
              const std::type_identity_t<Parameters>&... arguments) const {
    on_gpu::launch_kernel(call_, where_, kernel,
                          {static_cast<unsigned>(smaller(blocks, on_gpu::most_blocks)), threads},
                          arguments...);
  }

  template <class Walker, class Series>
  void run(const Series& input, const Walker::args_type& args) const {
    const std::size_t blocks = divide_up(args.stretches.count(), warp_size);
    const auto kernel = on_gpu::walk_kernel<Walker, Series>;
    if (Walker::reads_oldest &&
        blocks > tuning::walking_warps_per_multiprocessor * multiprocessors() / 8) {
      on_gpu::set_kernel_attribute(call_, where_, reinterpret_cast<const void*>(kernel),
                                   cudaFuncAttributePreferredSharedMemoryCarveout,
                                   tuning::walking_shared_percent);
    }
    launch(kernel, blocks, warp_size, input, args);
  }

  template <class Function>
  void for_each_index(std::size_t count, const Function& function) const {
    kernels<gpu>::for_each_index(call_, where_, count, function);
  }

  template <class Series, class First, class Second>
  call_status finish(const Series& input, const walk_args& common, const First& first,
                     const Second& second, bool waits) {
    call_status* const status = common.marks.status;
    if (const crew_shape shape = shape_for(first, second); shape.blocks != 0) {
      const auto before_marks =
          reinterpret_cast<std::byte*>(common.marks.words) - reinterpret_cast<std::byte*>(status);
      on_gpu::launch_crew_kernel<on_gpu::series_crew_kernel<Series, First, Second>>(
          call_, where_, shape.blocks, shape.warps * warp_size, input, first, second,
          on_gpu::crew_memory{meeting_, status, report_, static_cast<unsigned>(before_marks),
                              static_cast<unsigned>(zero_bytes_)},
          is_one_launch_);
    }
    call_status found{};
    if (waits) {
      runtime<gpu>::download(call_, &found, borrowed_ ? report_ : status, sizeof found, where_);
    }
    if (borrowed_) {
      borrowed_->launched(call_);
    }
    return found;
  }

private:
  /// Room for the report in borrowed scratch, or else for the meeting point.
  static constexpr std::size_t header_bytes = 128;

  struct crew_shape {
    unsigned blocks;
    unsigned warps;
  };

  /// Returns at most one wave of blocks, or none if no step is left.
  template <class First, class Second>
  [[nodiscard]] crew_shape shape_for(const First& first,
                                     [[maybe_unused]] const Second& second) const {
    std::size_t blocks = 0;
    unsigned warps = on_gpu::crew_pass<Second>::warps;
    if (is_one_launch_) {
      blocks = on_gpu::crew_pass<First>::blocks_for(first);
      warps = larger<unsigned>(on_gpu::crew_pass<First>::warps, warps);
    } else if constexpr (!std::same_as<Second, no_pass>) {
      blocks = on_gpu::crew_pass<Second>::blocks_for(second);
    }
    const std::size_t on_each =
        clamped(device_->most_shared_bytes / (on_gpu::crew_shared_bytes<First, Second> + 2 * kib),
                1, tuning::least_crew_blocks * tuning::crew_threads / warp_size / warps);
    return {blocks == 0 ? 0 : on_gpu::crew_blocks(blocks, on_each * multiprocessors()), warps};
  }

  call_name call_;
  place<gpu> where_;
  on_gpu::context_switch scope_;
  on_gpu::device_state* device_;
  series_shape shape_;
  bool is_one_launch_;
  std::optional<on_gpu::queued_scratch> borrowed_;
  temporary_array<std::byte, gpu> own_;
  std::size_t zero_bytes_ = 0;
  on_gpu::meeting_point* meeting_ = nullptr;
  call_status* report_ = nullptr;
};

} // namespace reckon::detail
#pragma GCC visibility pop
