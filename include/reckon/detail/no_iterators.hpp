#pragma once

#include <reckon/detail/config.hpp>

// A base class brings its namespace into the lookup of users' unqualified calls, so this one is
// bare.
namespace reckon::detail::base {

/// Gives a device array a begin and an end that only say why it has none.
template <class T>
class no_iterators {
  /// Enough for a range-for, so that the sentence is the only error. Too little for
  /// std::ranges::range, so that the array is still no host range.
  struct stand_in {
    RECKON_HOST_DEVICE T& operator*() const;
    RECKON_HOST_DEVICE void operator++();
    RECKON_HOST_DEVICE bool operator!=(stand_in other) const;
  };

public:
  template <class Later = T>
  [[nodiscard]] RECKON_HOST_DEVICE stand_in begin() const {
    static_assert(never<Later>,
                  "reckon: a device array has no iterators; use to_host(), a span's [] "
                  "in a kernel, or thrust_begin(x) from <reckon/thrust.hpp>");
    return {};
  }

  template <class Later = T>
  [[nodiscard]] RECKON_HOST_DEVICE stand_in end() const {
    return begin<Later>();
  }
};

} // namespace reckon::detail::base
