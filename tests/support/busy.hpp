// Holding a stream up, so that a missing or a needless wait shows every time.
#pragma once

#include <reckon/stream.hpp>

namespace testing {

inline void keep_busy(const reckon::basic_stream<reckon::cpu>& /*stream*/) {}

#ifndef RECKON_CPU_ONLY

/// Delays the stream's later work by 30 ms.
void keep_busy(const reckon::basic_stream<reckon::gpu>& stream);

/// Holds the stream until it dies, or gives up after some seconds. Make the calls once beforehand:
/// CUDA loads a kernel at its first launch, and may wait for the device to do so.
class gate {
public:
  explicit gate(const reckon::basic_stream<reckon::gpu>& stream);
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate();

  /// False if it gave up, because something was waiting for it.
  [[nodiscard]] bool still_closed() const;

private:
  reckon::basic_stream<reckon::gpu> stream_;
  volatile int* flags_ = nullptr;
};

#endif

} // namespace testing
