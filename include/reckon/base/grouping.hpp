// What a back end provides for inputs with keys.
#pragma once

#include <reckon/base/temporary_array.hpp>

#include <cstddef>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// The payloads of bin k are those from offsets[k] up to offsets[k + 1], in any order.
template <class Payload, class Backend>
struct grouped {
  temporary_array<Payload, Backend> payloads;
  temporary_array<std::size_t, Backend> offsets;
};

/// Groups some keyed_rows by key. cpu/kernels/grouping.hpp documents the members.
template <class Backend, class Rows>
class grouping;

} // namespace reckon::detail
#pragma GCC visibility pop
