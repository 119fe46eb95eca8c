// The CPU back end's streams, events, memory and copies. Every call has finished when it returns,
// so there is nothing to order or to wait for. The comments here are the contract for both back
// ends.
#pragma once

#include <reckon/base/backend.hpp>
#include <reckon/base/parallel_for.hpp>
#include <reckon/base/shared_handle.hpp>

#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <sys/mman.h>

namespace reckon::detail {

template <>
struct place<cpu> {
  static constexpr std::nullptr_t native = nullptr;
  int device = 0; ///< not static, because g++ warns that an empty struct is uninitialised

  /// Returns a handle that keeps the stream alive, if the library created the stream.
  [[nodiscard]] static shared_handle keep_alive() { return {}; }

  friend bool operator==(const place&, const place&) = default;
};

template <>
struct RECKON_DETAIL_LOCAL runtime<cpu> {
  using place = detail::place<cpu>;
  using native_stream = std::nullptr_t;

  /// Returns whether the place's device has been chosen. Only is_bound(), bind() and device_of()
  /// accept an unbound place, unless another member's comment says that it does.
  static bool is_bound(const place& /*where*/) noexcept { return true; }
  /// Returns the place itself if it is bound, and otherwise the current device's default stream.
  static place bind(call_name /*call*/, const place& where) { return where; }

  /// Returns the device that bind() would choose, without initialising that device.
  static int device_of(call_name /*call*/, const place& /*where*/) { return 0; }

  /// Whether a user's handle means the default stream, which belongs to no particular device.
  static bool is_default_stream(native_stream /*stream*/) { return true; }

  static place default_place_of(call_name call, int device) {
    if (device != 0) {
      fail<std::invalid_argument>(call, "there is no device ", device,
                                  "; the CPU back end has only device 0");
    }
    return {};
  }

  static place place_of(call_name /*call*/, native_stream /*stream*/) { return {}; }

  /// Creates a stream on the place's device, and points `where` at it. The stream lives as long as
  /// the returned handle.
  static shared_handle create_stream(call_name /*call*/, place& /*where*/) { return {}; }

  static void synchronize(call_name /*call*/, const place& /*where*/) {}

  /// Throws if the place's stream is being captured in a graph.
  static void refuse_capture(call_name /*call*/, const place& /*where*/, const char* /*remedy*/) {}

  /// These two wait for the place's stream, or for its whole device, if that is possible. They are
  /// for destructors, so they never throw, and they accept an unbound place.
  static void wait_quietly(const place& /*where*/) noexcept {}
  static void wait_for_device(const place& /*where*/) noexcept {}

  /// Makes later work at `then` wait for the work enqueued so far at `first`.
  static void order(call_name /*call*/, const place& /*first*/, const place& /*then*/) {}

  /// Creates an event. Returns null if the stream is being captured, since its work has not run.
  static shared_handle make_event(call_name /*call*/, const place& /*where*/) {
    return shared_handle::to_new(new char{});
  }

  /// Records the event after the work enqueued so far at the place.
  static void record_event(call_name /*call*/, void* /*event*/, const place& /*where*/) {}

  static bool event_is_ready(call_name /*call*/, void* /*event*/, const place& /*where*/,
                             bool /*wait*/) {
    return true;
  }

  static void order_after_event(call_name /*call*/, void* /*event*/, const place& /*first*/,
                                const place& /*then*/) {}

  /// Allocates `bytes`, which must be at least 1, aligned to 256 bytes. The allocation's release
  /// function takes a place, and frees the memory after the work enqueued there.
  static allocation<cpu> allocate(call_name call, std::size_t bytes, memory_kind /*kind*/,
                                  const place& /*where*/) {
    constexpr std::size_t huge_page = 2048 * kib;
    void* address = ::operator new(bytes, alignment, std::nothrow);
    if (address == nullptr) {
      fail<out_of_memory>(call, bytes,
                          " bytes asked for, but the host cannot give that much; drop "
                          "other arrays, or work in pieces");
    }
    if (bytes >= 2 * huge_page) {
      // Huge pages make the first touch, and scattered access, several times as fast. It is only
      // advice.
      const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(address)) % huge_page;
      madvise(static_cast<std::byte*>(address) + skipped, (bytes - skipped) / huge_page * huge_page,
              MADV_HUGEPAGE);
    }
    return {address, bytes, [](const allocation<cpu>& block, const place&) noexcept {
              ::operator delete(block.address, alignment);
            }};
  }

  /// Allocates host memory that enqueue_copy() can use.
  static shared_handle allocate_pinned(call_name call, std::size_t bytes) {
    const allocation<cpu> block = allocate(call, bytes, memory_kind::unpooled, {});
    return {block.address, [block](void*) { block.release(block, {}); }};
  }

  static void set_bytes(call_name /*call*/, void* to, std::byte value, std::size_t bytes,
                        const place& /*where*/) {
    parallel_for(bytes, tuning::copy_piece_bytes, [&](std::size_t begin, std::size_t end) {
      std::memset(static_cast<std::byte*>(to) + begin, static_cast<int>(value), end - begin);
    });
  }

  /// Starts a copy between device or pinned ranges that do not overlap.
  static void enqueue_copy(call_name /*call*/, void* to, const void* from, std::size_t bytes,
                           const place& /*where*/) {
    parallel_for(bytes, tuning::copy_piece_bytes, [&](std::size_t begin, std::size_t end) {
      std::memcpy(static_cast<std::byte*>(to) + begin, static_cast<const std::byte*>(from) + begin,
                  end - begin);
    });
  }

  /// Starts a copy between device arrays, which may be on different devices. `source` is the place
  /// of `from`.
  static void copy_between(call_name call, void* to, const void* from, std::size_t bytes,
                           const place& where, const place& /*source*/) {
    enqueue_copy(call, to, from, bytes, where);
  }

  /// These two copy from and to any host memory. The caller may use that memory as soon as they
  /// return.
  static constexpr auto upload = enqueue_copy;
  static constexpr auto download = enqueue_copy;

  /// Throws if it can tell that a user's pointer does not point to `count` elements of this
  /// device's memory.
  static void check_foreign(call_name /*call*/, const std::byte* /*first*/, std::size_t /*count*/,
                            std::size_t /*element_bytes*/, const place& /*where*/) {}

private:
  static constexpr std::align_val_t alignment{256};
};

} // namespace reckon::detail
