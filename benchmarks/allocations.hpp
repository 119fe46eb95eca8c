// What this program has allocated, counted by wrapping the allocators when it is linked.
#pragma once

#include <cstddef>

namespace bench {

struct allocations {
  std::size_t calls = 0; ///< of operator new too
  std::size_t device_bytes = 0;
  std::size_t pinned_bytes = 0;
};

/// By the calling thread, since it last asked.
allocations take_allocations();

} // namespace bench
