// A list with an entry for each axis of an array. It takes no heap memory, because allocating would
// cost more than a small reduction does.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <stdexcept>

namespace reckon_core {

template <std::integral T>
class small_list {
public:
  using value_type = T;
  static constexpr std::size_t capacity = 32;

  // Only the entries in use are ever written or copied.
  small_list() {} // NOLINT(modernize-use-equals-default): that would clear them all
  small_list(std::initializer_list<T> list) : small_list(list.begin(), list.end()) {}
  small_list(const small_list& other) noexcept { *this = other; }
  ~small_list() = default;

  template <std::integral Other>
  small_list(const Other* first, const Other* last) {
    for (; first != last; ++first) {
      push_back(static_cast<T>(*first));
    }
  }

  small_list& operator=(const small_list& other) noexcept {
    if (this != &other) {
      size_ = other.size_;
      for (std::size_t k = 0; k < size_; ++k) {
        entries_[k] = other.entries_[k];
      }
    }
    return *this;
  }

  void push_back(T value) {
    if (size_ == capacity) {
      throw std::invalid_argument("reckon: an array may have 32 axes at most, or 30 if complex");
    }
    entries_[size_++] = value;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() { return &entries_[0]; }
  [[nodiscard]] T* end() { return begin() + size_; }
  [[nodiscard]] const T* begin() const { return &entries_[0]; }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  T& operator[](std::size_t k) { return entries_[k]; }
  T operator[](std::size_t k) const { return entries_[k]; }

  friend bool operator==(const small_list& a, const small_list& b) {
    return std::ranges::equal(a, b);
  }

private:
  std::size_t size_ = 0;
  T entries_[capacity];
};

} // namespace reckon_core
