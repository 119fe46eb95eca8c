// The library's views of the core's arrays. They are put together from the library's own parts,
// because its public functions would check again what settle() has, and allocate as they do.
#pragma once

#include "back_end.hpp"
#include "core.hpp"
#include "types.hpp"

#include <reckon/device_span.hpp>
#include <reckon/view/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace reckon_core {

namespace detail = reckon::detail;

/// What the library's errors call a job.
inline constexpr const char* call = "run";

template <class Backend>
detail::place<Backend> place_of(const stream<Backend>& on) {
  return detail::runtime<Backend>::bind(call, detail::access::place_of(on));
}

template <class T, class Backend>
reckon::device_span<T, Backend> span_of(const array& packed, const stream<Backend>& on) {
  return reckon::device_span<T, Backend>::from_device_pointer(static_cast<T*>(packed.data),
                                                              packed.size(), on);
}

/// Returns the source for elements of this type that start at `first`.
template <class Source>
Source source_at(const void* first, [[maybe_unused]] type element) {
  if constexpr (requires { Source::at(first, element); }) {
    return Source::at(first, element);
  } else {
    return {static_cast<const Source::value_type*>(first)};
  }
}

template <class Source, class Backend>
using tensor_leaf = detail::tensor_leaf<detail::whole_leaf<Source, Backend>>;

template <class Source, class Backend>
tensor_leaf<Source, Backend> tensor_of(const array& x, const stream<Backend>& on) {
  tensor_leaf<Source, Backend> leaf{};
  detail::tensor_shape& shape = leaf.shape;
  shape.rank = static_cast<unsigned>(x.rank());
  const bool is_empty = x.size() == 0;
  std::size_t reach = is_empty ? 0 : 1;
  for (std::size_t k = 0; k < x.rank(); ++k) {
    shape.extents[k] = x.shape[k];
    shape.strides[k] = is_empty || x.shape[k] == 1 ? 0 : x.strides[k];
    const std::size_t along =
        (x.shape[k] - 1) * static_cast<std::size_t>(std::abs(shape.strides[k]));
    reach += along;
    shape.offset += shape.strides[k] < 0 ? along : 0;
  }
  const std::size_t bytes = facts_of(x.element).bytes;
  const auto* const first = static_cast<const std::byte*>(x.data) - shape.offset * bytes;
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  leaf.array = {{source_at<Source>(first, x.element), reach},
                {{address, address + reach * bytes}, place_of(on)}};
  return leaf;
}

/// Returns the elements along a tensor's first axis, as a leaf with no shape.
template <class Source, class Backend>
detail::whole_leaf<detail::stepped_source<Source>, Backend>
column_of(const tensor_leaf<Source, Backend>& tensor) {
  const detail::tensor_shape& shape = tensor.shape;
  return {{{tensor.array.source, shape.offset, static_cast<std::size_t>(shape.strides[0])},
           shape.extents[0]},
          tensor.array.memory};
}

template <class Backend, class Formula, class... Leaves>
detail::view<Backend, Formula, Leaves...> view_with(const Formula& formula,
                                                    const Leaves&... leaves) {
  return {formula, {leaves...}};
}

/// Returns what reckon::strided would.
template <class T, class Backend>
auto view_of(const array& x, const stream<Backend>& on) {
  return view_with<Backend>(detail::element_formula<T>{},
                            tensor_of<detail::array_source<T>>(x, on));
}

/// The formula for records that are just the elements, of one array for each of `Types`.
template <class T, std::same_as<T>... Others>
using plain_records =
    detail::call_formula<detail::record<detail::term_type<T>, 1 + sizeof...(Others)>,
                         std::conditional_t<detail::shorter_than_float<T>,
                                            detail::make_wider_record, detail::make_record>,
                         detail::element_formula<T>, detail::element_formula<Others>...>;

/// A formula that passes one element of each leaf to `pick`, which returns a detail::maybe of its
/// `record`.
template <class Pick, std::size_t Leaves>
struct picked_records {
  using value_type = Pick::record;
  static constexpr std::size_t leaves = Leaves;
  static constexpr bool filters = true;

  Pick pick;

  RECKON_DETAIL_ANY_SPACE
  template <std::size_t First, class Sink, std::size_t... All, class... Elements>
  RECKON_HOST_DEVICE void
  emit(const Sink& sink,
       const detail::indexed_tuple<std::index_sequence<All...>, Elements...>& elements) const {
    static_assert(First == 0);
    if (const detail::maybe<value_type> got = pick(*detail::member<All>(elements)...); got.kept) {
      sink(got.value);
    }
  }
};

} // namespace reckon_core
