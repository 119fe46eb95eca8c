// The GPU back end's reductions and element-wise loops.
#pragma once

#include <reckon/gpu/kernels/elementwise.cuh>
#include <reckon/gpu/kernels/launch.cuh>
#include <reckon/gpu/kernels/lines_jobs.cuh>
#include <reckon/gpu/kernels/packs.hpp>
#include <reckon/gpu/kernels/whole_jobs.cuh>

#include <cuda_runtime_api.h>

#include <cstring>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_gpu {

/// cpu/kernels/kernels.hpp documents each member. There is no room if every buffer is in use, or
/// during a capture, since a graph would need the buffer for as long as it lives.
class table_room {
public:
  table_room(call_name call, const gpu_place& where)
      : call_(call), where_(where), scope_(enter(call, where)),
        held_(is_capturing(call, where) ? lease()
                                        : device_state::of(call, where).tables.take(call, where)) {}

  [[nodiscard]] bool is_available() const { return static_cast<bool>(held_); }

  template <class Entry>
  const Entry* send(const Entry* entries, std::size_t count) {
    const std::size_t bytes = count * sizeof(Entry);
    std::byte* const there = held_->device + used_;
    std::memcpy(held_->host + used_, entries, bytes);
    enqueue_copy(call_, there, held_->host + used_, bytes, cudaMemcpyHostToDevice, where_);
    used_ += bytes;
    return reinterpret_cast<const Entry*>(there);
  }

  void finish() { held_.in_flight(call_); }

private:
  call_name call_;
  gpu_place where_;
  context_switch scope_;
  lease held_;
  std::size_t used_ = 0;
};

} // namespace reckon::detail::on_gpu
#pragma GCC visibility pop

namespace reckon::detail {

/// cpu/kernels/kernels.hpp documents each member.
template <>
struct RECKON_DETAIL_LOCAL kernels<gpu> {
  template <reduction R, class Input>
  using whole_totals = on_gpu::whole_totals<R, Input>;

  template <reduction R, class Input>
  static void reduce_into(call_name call, const place<gpu>& where, const R& reduction,
                          const Input& input, R::result* out) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::whole_to_device(on_gpu::whole_plan(call, where, reduction, input), out);
  }

  template <reduction R, class Input>
  static first_defect reduce_lines(call_name call, const place<gpu>& where, const R& reduction,
                                   const Input& input, R::result* out) {
    const auto scope = on_gpu::enter(call, where);
    return on_gpu::lines_to_host(on_gpu::lines_plan(call, where, reduction, input), out);
  }

  template <reduction R, class Input>
  static void reduce_lines_into(call_name call, const place<gpu>& where, const R& reduction,
                                const Input& input, result_array<typename R::result> out,
                                const line_options& options = {}) {
    const auto scope = on_gpu::enter(call, where);
    on_gpu::lines_to_device(on_gpu::lines_plan(call, where, reduction, input, options.is_retry),
                            out, options);
  }

  using table_room = on_gpu::table_room;

  template <class Out, class Function, class... Sources>
  static void transform(call_name call, const place<gpu>& where, Out* out, std::size_t count,
                        const Function& function, Sources... sources) {
    if constexpr (require_gpu_functor<Function>()) {
      // Fewer threads must each load more, to keep the memory busy.
      constexpr bool has_fewer = on_gpu::threads_wanted<Function> != 0;
      constexpr std::size_t packs = has_fewer ? 2 : 1;
      constexpr std::size_t width = packs * pack_width<Out, typename Sources::value_type...>;
      constexpr unsigned threads =
          has_fewer ? tuning::uneven_transform_threads : tuning::transform_threads;
      const auto shape = pack_layout<width>::of(out, count);
      const auto scope = on_gpu::enter(call, where);
      on_gpu::launch_kernel(
          call, where, on_gpu::transform_kernel<threads, width, Out, Function, Sources...>,
          {on_gpu::blocks_covering(shape.packs + shape.singles, threads), threads}, out, shape,
          function, sources...);
    }
  }

  template <class Function, class... Spans>
  static void for_each_index(call_name call, const place<gpu>& where, std::size_t count,
                             const Function& function, Spans... spans) {
    if constexpr (require_gpu_functor<Function>()) {
      const auto kernel = on_gpu::for_each_index_kernel<Function, Spans...>;
      const auto scope = on_gpu::enter(call, where);
      on_gpu::launch_kernel(
          call, where, kernel,
          on_gpu::shape_for_loop(call, reinterpret_cast<const void*>(kernel), count, where), count,
          function, spans...);
    }
  }
};

} // namespace reckon::detail
