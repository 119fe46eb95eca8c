// What transform asks of a user's functor.
#pragma once

#include <type_traits>

namespace reckon::detail {

template <class Out, class Function, class... In>
struct functor_check {
  static constexpr bool callable = std::is_invocable_v<Function&, const In&...>;
  using call = std::conditional_t<callable, std::invoke_result<Function&, const In&...>,
                                  std::type_identity<void>>;
  static constexpr bool passed = std::is_same_v<std::remove_cvref_t<typename call::type>, Out>;

  static_assert(callable, "reckon: the functor must take one element of each input, by value or by "
                          "const reference");
  static_assert(passed || !callable, "reckon: the functor must return the output's element type; "
                                     "write 2.0f for 2.0, or cast the result");
};

} // namespace reckon::detail
