// What transform asks of a user's functor.
#pragma once

#include <concepts>
#include <type_traits>

namespace reckon::detail {

template <class Out, class Function, class... In>
struct functor_check {
  static constexpr bool callable =
      requires(Function function, const In&... in) { function(in...); };
  static constexpr bool passed = requires(Function function, const In&... in) {
    requires std::same_as<std::remove_cvref_t<decltype(function(in...))>, Out>;
  };

  static_assert(callable, "reckon: the functor must take one element of each input, by value or by "
                          "const reference");
  static_assert(passed || !callable, "reckon: the functor must return the output's element type; "
                                     "write 2.0f for 2.0, or cast the result");
};

} // namespace reckon::detail
