// The view type that map, rows, segments, where and similar functions return, and the compile
// errors for their arguments.
#pragma once

#include <reckon/array/device_span.hpp>
#include <reckon/input/table.hpp>
#include <reckon/view/leaves.hpp>
#include <reckon/view/tensor_leaf.hpp>

#include <initializer_list>
#include <span>
#include <tuple>
#include <vector>

namespace reckon::detail {

/// A lazy input: a formula applied to the elements of some leaves, which all have the same kind and
/// shape. Like a span, a view keeps nothing alive.
template <class Home, class Formula, class First, class... Others>
struct view {
  using home = Home;
  using first_leaf = First;
  using value_type = Formula::value_type;
  static constexpr input_kind kind = First::kind;
  static constexpr bool filters = Formula::filters;

  Formula formula;
  std::tuple<First, Others...> leaves;

  [[nodiscard]] const First& first() const { return std::get<0>(leaves); }

  /// Returns the extent of each axis.
  [[nodiscard]] std::vector<std::size_t> shape() const
    requires(general_kind(kind) == input_kind::tensor)
  {
    const tensor_shape own = detail::as_tensor(first()).shape;
    return {&own.extents[0], &own.extents[0] + own.rank};
  }

  // For a tensor, these two throw size_error unless it has two axes.
  [[nodiscard]] std::size_t rows() const
    requires(general_kind(kind) == input_kind::tensor)
  {
    return detail::matrix_shape_of("rows", first()).extents[0];
  }

  [[nodiscard]] std::size_t columns() const
    requires(general_kind(kind) == input_kind::tensor)
  {
    return detail::matrix_shape_of("columns", first()).extents[1];
  }
};

/// A matrix or tensor of an array that is not const, so that a product can be written to it. As an
/// input it is just its base, and so shares that view's kernels.
template <class View>
struct writable_view : View {};

template <class T>
inline constexpr bool is_writable_view = false;
template <class View>
inline constexpr bool is_writable_view<writable_view<View>> = true;

/// Returns a shaped view of `Input`, marked as writable if that is an array that is not const.
template <class Input, class View>
auto writable_as(const View& shaped) {
  if constexpr (requires { requires !std::is_const_v<element_of<Input>>; }) {
    return writable_view<View>{shaped};
  } else {
    return shaped;
  }
}

template <class View, indirection How>
inline constexpr bool has_leaf_that_reads = false;

template <class Home, class Formula, class... Leaves, indirection How>
inline constexpr bool has_leaf_that_reads<view<Home, Formula, Leaves...>, How> =
    (reads_by<Leaves, How> || ...);

template <class View>
inline constexpr bool has_gather = has_leaf_that_reads<View, indirection::gather>;

/// Whether a view has a gather or a concat.
template <class View>
inline constexpr bool is_indirect =
    has_gather<View> || has_leaf_that_reads<View, indirection::concat>;

template <class View>
consteval bool require_no_gather() {
  static_assert(!has_gather<View>,
                "reckon: only a reduction takes a gather, since this call has no "
                "way to report a bad index");
  return !has_gather<View>;
}

/// Checks the input of by_key, scatter_add or windows.
template <class View>
consteval bool require_direct() {
  static_assert(!is_indirect<View>, "reckon: keys and windows do not take a gather or a concat; "
                                    "store its elements in an array first");
  return !is_indirect<View>;
}

template <class Home, class Formula, class... Leaves>
view<Home, Formula, Leaves...> make_view(const Formula& formula, std::tuple<Leaves...> leaves) {
  return {formula, std::move(leaves)};
}

template <class T>
concept reduction_input = array<T> || lazy_input<T>;

template <class T>
concept already_refused = std::same_as<std::remove_cvref_t<T>, refused>;

template <class T>
inline constexpr bool is_braced_list = false;
template <class T>
inline constexpr bool is_braced_list<std::initializer_list<T>> = true;

/// Constrains the functions whose names the standard library also uses, such as min. It accepts an
/// input, and also a raw pointer or a refused view, so that those mistakes get our error message.
template <class T>
concept meant_for_us = (reduction_input<T> && !is_braced_list<std::remove_cvref_t<T>>) ||
                       already_refused<T> || std::is_pointer_v<std::remove_cvref_t<T>>;

/// Makes the leaf for a device array or host range.
template <array Array>
auto leaf_of(Array& array) {
  whole_leaf<array_source<value_of<Array>>, backend_of<Array>> leaf{};
  const auto describe = [&](auto elements) {
    leaf = {{{elements.data}, elements.size}, {elements.addresses(), elements.where}};
  };
  if constexpr (pinned_range<Array>) {
    // Do not wait for asynchronous copies yet. The reduction waits just before it reads.
    describe(on_host(array.data(), array.size()));
    auto* const copies = access::pending_copies_of(array.span());
    leaf.memory.copies = copies;
    leaf.memory.await_copies = [](call_name call, void* pending, address_range addresses,
                                  bool writing) {
      static_cast<decltype(copies)>(pending)->wait(call, addresses, writing);
    };
  } else {
    describe(operand_of("input", array));
  }
  return leaf;
}

/// Passes a view through, and wraps an array in a view of its elements.
template <reduction_input Input>
decltype(auto) view_of(Input&& input) {
  if constexpr (is_writable_view<std::remove_cvref_t<Input>>) {
    return []<class View>(const writable_view<View>& own) -> const View& { return own; }(input);
  } else if constexpr (lazy_input<Input>) {
    return std::forward<Input>(input);
  } else {
    return detail::make_view<home_of<Input>>(element_formula<value_of<Input>>{},
                                             std::tuple(detail::leaf_of(input)));
  }
}

template <reduction_input Input>
using view_type = std::remove_cvref_t<decltype(detail::view_of(std::declval<Input&>()))>;

template <reduction_input Input>
using input_value = view_type<Input>::value_type;

template <class View>
inline constexpr bool is_cpu_indices = false;
template <class Formula, std::same_as<whole_leaf<index_source, cpu>>... Leaves>
inline constexpr bool is_cpu_indices<view<cpu, Formula, Leaves...>> = true;

/// The home of `Input` when it is used with the inputs `Beside`. indices<cpu> has no memory, so it
/// counts as a host range when it is used with one.
template <reduction_input Input, reduction_input... Beside>
using input_home =
    std::conditional_t<is_cpu_indices<view_type<Input>> &&
                           (std::same_as<typename view_type<Beside>::home, host_memory> || ...),
                       host_memory, typename view_type<Input>::home>;

/// An input as require_arrays should see it. That check refuses views, so any array stands in for
/// one.
template <class Input>
using unless_view = std::conditional_t<lazy_input<Input>, int[1], Input>;

/// Checks that the inputs can be read together: all are arrays or views, with one home and one
/// kind.
template <class First, class... Others>
consteval bool require_inputs() {
  if constexpr ((already_refused<First> || ... || already_refused<Others>)) {
    return false;
  } else if constexpr (!require_arrays<unless_view<First>, unless_view<Others>...>()) {
    return false;
  } else if constexpr (!require_same_home<input_home<First, Others...>,
                                          input_home<Others, First, Others...>...>()) {
    return false;
  } else {
    constexpr bool alike =
        ((general_kind(view_type<Others>::kind) == general_kind(view_type<First>::kind)) && ...);
    static_assert(
        alike, "reckon: the inputs must have one shape: all whole arrays, all tensors, "
               "all rows, columns or axes, all segments, all batches, all windows, or all by_key; "
               "to pair a vector v with each row, pass rows(broadcast(v, shape))");
    return alike;
  }
}

/// Checks an array that the results of these inputs are written to.
template <array Out, class... Inputs>
consteval bool require_output_for() {
  if constexpr (!require_writable<Out>()) {
    return false;
  } else {
    return require_same_home<home_of<Out>, input_home<Inputs, Out>...>();
  }
}

/// A temporary that owns its elements.
template <class Input>
concept dying_owner =
    array<Input> && !std::is_lvalue_reference_v<Input> &&
    (host_range<Input> ? !std::ranges::borrowed_range<Input> : description_of<Input>::owner);

/// Checks the inputs of a new view. It may be used later, so none may be a temporary owner.
template <class... Inputs>
consteval bool require_viewable() {
  if constexpr (!require_inputs<Inputs...>()) {
    return false;
  } else {
    static_assert(!(dying_owner<Inputs> || ...),
                  "reckon: a view of a temporary would dangle; keep the owner in a variable");
    return !(dying_owner<Inputs> || ...);
  }
}

/// Checks an input that is to become a matrix or segments. It must not have a shape already.
template <class Input>
consteval bool require_shapeless() {
  if constexpr (!require_viewable<Input>()) {
    return false;
  } else {
    static_assert(
        view_type<Input>::kind == input_kind::whole,
        "reckon: this input has a shape already; pass an array, or a map or filter of one");
    return view_type<Input>::kind == input_kind::whole;
  }
}

template <class View, class Visit>
void for_each_array(const View& input, const Visit& visit) {
  std::apply([&](const auto&... leaves) { (leaves.for_each_array(visit), ...); }, input.leaves);
}

/// Returns a view with the input's formula, in which each leaf is replaced by change(leaf).
template <class View, class Change>
auto with_leaves(const View& input, const Change& change) {
  return detail::make_view<typename View::home>(
      input.formula,
      std::apply([&](const auto&... leaves) { return std::tuple(change(leaves)...); },
                 input.leaves));
}

template <class Source, class Backend>
column_source<Source> table_source_of(const whole_leaf<Source, Backend>& array) {
  return {array.source};
}

template <class Whole>
matrix_source<typename Whole::source_type> table_source_of(const tensor_leaf<Whole>& matrix) {
  const tensor_shape& shape = matrix.shape;
  return {matrix.array.source, shape.offset, static_cast<std::size_t>(shape.strides[0]),
          static_cast<std::size_t>(shape.strides[1])};
}

/// Returns the view's values as a `Table`. See input/table.hpp.
template <class View>
auto table_of(const View& input) {
  return std::apply(
      [&](const auto&... leaves) {
        return formula_table<decltype(input.formula), decltype(table_source_of(leaves))...>{
            input.formula, detail::tuple_of(table_source_of(leaves)...)};
      },
      input.leaves);
}

template <class View>
auto as_tensors(const View& input) {
  return detail::with_leaves(input, [](const auto& leaf) { return detail::as_tensor(leaf); });
}

/// Makes each leaf of a whole view a tensor.
template <class View>
auto with_shape(const View& input, const tensor_shape& shape) {
  return detail::with_leaves(input, [&shape]<class Whole>(const Whole& array) {
    return tensor_leaf<Whole>{array, shape};
  });
}

template <class View>
auto with_axes(const View& tensors, axis_set reduced) {
  return detail::with_leaves(tensors, [reduced]<class Whole>(const tensor_leaf<Whole>& tensor) {
    return axes_leaf<Whole>{tensor, reduced};
  });
}

/// Returns the view that applies `function` to the values of several views. Throws size_error
/// unless they have the same shape.
template <class Value, class Function, class First, class... Others>
auto combine([[maybe_unused]] call_name call, const Function& function, First first,
             Others... others) {
  if constexpr (((Others::kind != First::kind) || ...)) {
    return detail::combine<Value>(call, function, detail::as_tensors(first),
                                  detail::as_tensors(others)...);
  } else {
    (first.first().check_like(call, others.first()), ...);
    using formula =
        call_formula<Value, Function, decltype(first.formula), decltype(others.formula)...>;
    return detail::make_view<input_home<First, Others...>>(
        formula{function, detail::tuple_of(first.formula, others.formula...)},
        std::tuple_cat(std::move(first.leaves), std::move(others.leaves)...));
  }
}

} // namespace reckon::detail
