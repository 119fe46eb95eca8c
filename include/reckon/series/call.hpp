// The steps that scans and windows share: laying out their scratch, and running their passes.
#pragma once

#include <reckon/dispatch/kernels.hpp>
#include <reckon/series/cpu/walks.hpp>
#include <reckon/series/pass.hpp>

#if defined(__CUDACC__) && !defined(RECKON_CPU_ONLY)
#include <reckon/series/gpu/walks.cuh>
#endif

#pragma GCC visibility push(hidden)
namespace reckon::detail {

template <class Walker>
std::size_t bytes_of_pyramid(const pyramid_shape& shape) {
  return shape.node_count() * sizeof(typename Walker::adder::stored);
}

/// What a call needs of scratch, besides its status.
struct walk_memory {
  bool has_marks;
  std::size_t pyramid_bytes;
  std::size_t own_bytes = 0; ///< zeroed, for pass one
};

/// One series, which is not empty, and the memory for walking it. The two passes use the same room
/// for their pyramids, one after the other.
template <class Backend>
class walk_call {
public:
  /// `marked` is the stretches of pass two. The back end must outlive this object.
  walk_call(walks<Backend>& back_end, const series_shape& shape, const stretch_list& marked,
            const walk_memory& needed)
      : back_end_(&back_end), common_{shape, marked, {}} {
    const std::size_t marks_at = status_bytes + aligned(needed.own_bytes);
    const std::size_t mark_bytes = needed.has_marks ? divide_up(marked.count(), 8) : 0;
    room_ =
        back_end.reserve(marks_at + aligned(mark_bytes), needed.pyramid_bytes, needed.has_marks);
    auto* const status = reinterpret_cast<call_status*>(room_.zeros);
    common_.marks = {status, reinterpret_cast<unsigned*>(room_.zeros + marks_at), marked};
    common_.shape.has_bad_offsets = &status->has_bad_offsets;
  }

  [[nodiscard]] std::byte* own_memory() const { return room_.zeros + status_bytes; }

  /// Returns the arguments that walk these stretches.
  [[nodiscard]] walk_args over(const stretch_list& stretches, walk_when when) const {
    return {common_.shape, stretches, common_.marks, when};
  }

  template <class Walker>
  [[nodiscard]] pyramid<typename Walker::adder> room_for(const pyramid_shape& shape) const {
    return {shape, reinterpret_cast<Walker::adder::stored*>(room_.nodes)};
  }

  /// Enqueues all the call's work. If it `waits`, it returns the status. A call that is one launch
  /// takes `at_once` as its pass one, in place of `first`.
  template <class Series, class First, class AtOnce, class Second>
  [[nodiscard]] call_status run(const Series& input, const First& first, const AtOnce& at_once,
                                const Second& second, bool waits) const {
    if (!back_end_->is_one_launch()) {
      if (const std::size_t segments = common_.shape.offsets.count; segments != 0) {
        back_end_->for_each_index(segments, check_offsets{common_.shape, common_.marks.status});
      }
      first.enqueue(*back_end_, input);
    }
    return back_end_->finish(input, common_, at_once, second, waits);
  }

private:
  static constexpr std::size_t status_bytes = 128;
  static_assert(sizeof(call_status) <= status_bytes);

  static std::size_t aligned(std::size_t bytes) { return divide_up(bytes, 128) * 128; }

  walks<Backend>* back_end_;
  walk_room room_{};
  walk_args common_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
