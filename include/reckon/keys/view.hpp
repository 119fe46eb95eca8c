// The leaves of by_key: an array or a matrix, with the keys of its rows.
#pragma once

#include <reckon/keys/bin_lines.hpp>
#include <reckon/keys/rows.hpp>
#include <reckon/view/view.hpp>

#include <cstring>
#include <stdexcept>
#include <tuple>

namespace reckon::detail {

/// Keys that are read in each call: an array, or a map.
template <class View>
struct plain_keys {
  View view;
  /// Two inputs share their keys if these members are equal. Functors cannot be compared, and
  /// copying one may change its bytes. So a map is known by the address and the bytes of the user's
  /// own object.
  const void* address;
  unsigned char bytes[sizeof(View)];

  template <class Keys>
  static plain_keys of(Keys& keys) {
    plain_keys made{detail::view_of(keys), nullptr, {}};
    if constexpr (lazy_input<Keys>) {
      made.address = &keys;
      std::memcpy(&made.bytes[0], made.address, sizeof made.bytes);
    } else {
      made.address = made.view.first().source.data;
    }
    return made;
  }

  [[nodiscard]] std::size_t size() const { return view.first().size; }

  [[nodiscard]] bool are(const plain_keys& other) const {
    return address == other.address && std::memcmp(&bytes[0], &other.bytes[0], sizeof bytes) == 0;
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::for_each_array(view, visit);
  }
};

/// The keys of a key_index.
template <class Backend>
struct indexed_keys {
  whole_leaf<array_source<std::size_t>, Backend> order; ///< the rows, bin by bin
  const std::size_t* offsets;

  [[nodiscard]] std::size_t size() const { return order.size; }
  [[nodiscard]] bool are(const indexed_keys& other) const { return offsets == other.offsets; }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    order.for_each_array(visit);
  }
};

/// `Values` is a whole_leaf or a tensor_leaf with two axes.
template <class Values, class Keys>
struct keyed_leaf {
  static constexpr bool has_columns = Values::kind == input_kind::tensor;
  static constexpr bool is_indexed = requires(Keys of) { of.order; };
  static constexpr input_kind kind = has_columns ? input_kind::keyed_matrix : input_kind::keyed;

  Values values;
  Keys keys;
  std::size_t bins;

  [[nodiscard]] bin_layout layout() const {
    if constexpr (has_columns) {
      return {bins, values.shape.extents[1], !values.shape.first_is_fastest};
    } else {
      return {bins, 1, true};
    }
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    values.for_each_array(visit);
    keys.for_each_array(visit);
  }

  template <class OtherValues, class OtherKeys>
  void check_like(call_name call, const keyed_leaf<OtherValues, OtherKeys>& other) const {
    values.check_like(call, other.values);
    bool shared = false;
    if constexpr (std::same_as<Keys, OtherKeys>) {
      shared = keys.are(other.keys);
    }
    if (!shared) {
      fail<std::invalid_argument>(call, "the inputs have different keys; give by_key the same "
                                        "array, key_index, or variable that holds a map");
    }
    if (bins != other.bins) {
      fail<size_error>(call, "one input has ", bins, " bins, but another has ", other.bins);
    }
  }
};

template <class Values, class Keys>
auto table_source_of(const keyed_leaf<Values, Keys>& leaf) {
  return detail::table_source_of(leaf.values);
}

/// Returns the keyed_rows of a table with these keys.
template <bool CarriesValues, class Table, class Keys>
auto rows_of(const Table& table, const plain_keys<Keys>& keys, const bin_layout& layout) {
  return keyed_rows<Table, decltype(detail::table_of(keys.view)), CarriesValues>{
      table, detail::table_of(keys.view), keys.size(), layout.width, layout.bins};
}

inline void check_bins(call_name call, std::size_t bins) {
  if (bins > most_bins) {
    fail<size_error>(call, bins, " bins asked for, but the most is ", most_bins,
                     "; number the keys from 0 with no gaps");
  }
}

/// Gives the rows of a view their keys. Throws size_error unless there is one key for each row.
template <class Home, class View, class Keys>
auto with_keys(call_name call, const View& input, const Keys& keys, std::size_t bins) {
  check_bins(call, bins);
  if constexpr (View::kind != input_kind::whole) {
    if (detail::matrix_shape_of(call, input.first()).extents[0] != keys.size()) {
      fail<size_error>(call, "the matrix has ", input.rows(), " rows, but there are ", keys.size(),
                       " keys; each row takes one");
    }
    if (bins != 0 && input.columns() > most_elements<char> / bins) {
      fail<size_error>(call, bins, " bins of ", input.columns(), " columns are too many results");
    }
  } else {
    check_same_size(call, "the input", input.first().size, "the list of keys", keys.size());
  }
  auto keyed = detail::with_leaves(input, [&]<class Values>(const Values& values) {
    if constexpr (Values::kind == input_kind::matrix) {
      return keyed_leaf<decltype(detail::as_tensor(values)), Keys>{detail::as_tensor(values), keys,
                                                                   bins};
    } else {
      return keyed_leaf<Values, Keys>{values, keys, bins};
    }
  });
  return detail::make_view<Home>(keyed.formula, std::move(keyed.leaves));
}

template <class Keys>
consteval bool require_keys() {
  if constexpr (!require_inputs<Keys>()) {
    return false;
  } else {
    using keys = view_type<Keys>;
    constexpr bool right = keys::kind == input_kind::whole && !keys::filters &&
                           (integer<input_value<Keys>> || std::same_as<input_value<Keys>, bool>);
    static_assert(
        right, "reckon: keys are an array of integers, or a map that returns them (a __device__ "
               "lambda must say so, as in -> int); they come after the values, and take no filter");
    return right && require_direct<keys>();
  }
}

template <class Input>
consteval bool require_keyable() {
  if constexpr (!require_inputs<Input>()) {
    return false;
  } else {
    constexpr input_kind kind = view_type<Input>::kind;
    static_assert(has_one_result(kind),
                  "reckon: keys go with an array or a matrix, or a map or filter of one; pass "
                  "row_major(x, n, width) itself, and not its rows");
    return has_one_result(kind) && require_direct<view_type<Input>>();
  }
}

} // namespace reckon::detail
