#pragma once

#include <reckon/base/backend.hpp>
#include <reckon/base/config.hpp>
#include <reckon/base/message.hpp>
#include <reckon/base/temporary_array.hpp>
#include <reckon/input/keyed.hpp>

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Rows that are read twice: once to count each bucket, and once to fill it. The two readings must
/// agree, or rows would be written outside their buckets. Even a pure functor cannot promise that,
/// since the compiler may fuse its arithmetic in one loop and not in the other. So the first
/// reading keeps whatever a functor decided.
template <class Rows>
struct settled_rows {
  using payload = Rows::payload;

  Rows rows;
  std::size_t size;
  std::uint32_t* keys;
  payload* payloads;

  RECKON_HOST_DEVICE void keep([[maybe_unused]] std::size_t row,
                               [[maybe_unused]] const keyed_term<payload>& term) const {
    if constexpr (Rows::key_may_vary) {
      keys[row] = term.key;
    }
    if constexpr (Rows::payload_may_vanish) {
      payloads[row] = term.payload;
    }
  }

  /// The second reading.
  RECKON_HOST_DEVICE keyed_term<payload> operator[](std::size_t row) const {
    if constexpr (Rows::payload_may_vanish) {
      return {keys[row], payloads[row]};
    } else if constexpr (Rows::key_may_vary) {
      return {keys[row], rows[row].payload};
    } else {
      return rows[row];
    }
  }
};

/// The memory that settled_rows needs.
template <class Rows, class Backend>
class settled_memory {
public:
  settled_memory(call_name call, const Rows& rows, const place<Backend>& where) : rows_(&rows) {
    if constexpr (Rows::key_may_vary) {
      keys_ = {call, rows.size, where};
    }
    if constexpr (Rows::payload_may_vanish) {
      payloads_ = {call, rows.size, where};
    }
  }

  [[nodiscard]] settled_rows<Rows> rows() const {
    return {*rows_, rows_->size, keys_.data(), payloads_.data()};
  }

private:
  const Rows* rows_;
  temporary_array<std::uint32_t, Backend> keys_;
  temporary_array<typename Rows::payload, Backend> payloads_;
};

} // namespace reckon::detail
#pragma GCC visibility pop
