// Searches that decide whether a job must throw. Each waits for its answer.
#pragma once

#include "any_source.hpp"
#include "views.hpp"

#include <reckon/base/atomics.hpp>
#include <reckon/device_vector.hpp>
#include <reckon/transform.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace reckon_core {

/// Keeps the complement of the least index that passes the test, so that 0 stands for npos.
template <class Test>
struct note_first {
  Test test;

  template <class Span>
  RECKON_HOST_DEVICE void operator()(std::size_t i, const Span& inverted) const {
    if (test(i)) {
      reckon::detail::atomic_max(*inverted.data(), ~i);
    }
  }
};

/// Returns the least i below `count` for which test(i) is true, or reckon::npos.
template <class Test, class Backend>
std::size_t find_first(std::size_t count, const Test& test, const stream<Backend>& on) {
  reckon::device_vector<std::size_t, Backend> inverted(1, on);
  reckon::for_each_index(count, note_first<Test>{test}, inverted);
  return ~inverted.get(0);
}

struct is_between {
  const std::uint64_t* words;
  std::uint64_t least;
  std::uint64_t most;

  RECKON_HOST_DEVICE bool operator()(std::size_t i) const {
    return least <= words[i] && words[i] <= most;
  }
};

template <class Backend>
std::size_t find_between(const array& words, std::uint64_t least, std::uint64_t most,
                         const stream<Backend>& on) {
  constexpr std::size_t few = 512; // copying these takes less time than a kernel and its result
  if (const std::size_t count = words.size(); count != 0 && count <= few) {
    std::uint64_t copied[few];
    detail::runtime<Backend>::download(call, &copied[0], words.data, count * sizeof *copied,
                                       place_of(on));
    for (std::size_t i = 0; i < count; ++i) {
      if (is_between{&copied[0], least, most}(i)) {
        return i;
      }
    }
    return reckon::npos;
  }
  return find_first(words.size(),
                    is_between{static_cast<const std::uint64_t*>(words.data), least, most}, on);
}

template <class Backend>
void refuse_key(const job& work, std::size_t position, const stream<Backend>& on) {
  const array& keys = work.second();
  const std::size_t bytes = bytes_of(keys.element);
  std::uint64_t bits = 0; // every supported host, and the GPU, is little-endian
  detail::runtime<Backend>::download(call, &bits,
                                     static_cast<const std::byte*>(keys.data) +
                                         static_cast<std::ptrdiff_t>(position * bytes) *
                                             keys.strides[0],
                                     bytes, place_of(on));
  const whole_number key = reading::of(keys.element).whole(bits);
  throw key_error(message("the key at index ", std::to_string(position), " is ", key < 0 ? "-" : "",
                          std::to_string(static_cast<std::uint64_t>(key < 0 ? -key : key)),
                          ", but there are ", std::to_string(work.out.shape[0]),
                          " bins, numbered from 0"));
}

} // namespace reckon_core
