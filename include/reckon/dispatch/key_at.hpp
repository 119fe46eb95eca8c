// Reading a bad key or index, which only the back end can see.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/dispatch/kernels.hpp>
#include <reckon/dispatch/request.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

template <class Table>
struct read_one_key {
  Table keys;
  std::size_t row;
  Table::value_type* out;

  RECKON_HOST_DEVICE void operator()(std::size_t /*index*/) const { *out = keys.at(row, 0).value; }
};

/// Waits, and returns one row of a table of keys.
template <class Backend, class Table>
Table::value_type key_at(call_name call, const place<Backend>& where, const Table& keys,
                         std::size_t row) {
  const temporary_array<typename Table::value_type, Backend> there(call, 1, where);
  kernels<Backend>::for_each_index(call, where, 1, read_one_key<Table>{keys, row, there.data()});
  return detail::downloaded(call, there.data(), where);
}

} // namespace reckon::detail
#pragma GCC visibility pop
