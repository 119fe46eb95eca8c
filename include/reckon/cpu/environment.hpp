// The floating-point environment that the CPU loops run in.
#pragma once

#include <cfenv>
#include <concepts>

namespace reckon::detail {

/// Not inlined, so that none of its arithmetic is moved across a change of environment.
template <std::invocable Work>
[[gnu::noinline]] void run_apart(const Work& work) {
  work();
}

/// Runs `work` rounding to nearest, with subnormals kept and no traps, whatever the thread had set
/// (linking with -ffast-math turns on flush-to-zero). The thread gets back its modes and flags.
template <std::invocable Work>
void in_default_environment(const Work& work) {
  struct restorer {
    std::fenv_t saved;
    ~restorer() { std::fesetenv(&saved); }
  } environment{};
  std::fegetenv(&environment.saved);
  std::fesetenv(FE_DFL_ENV);
  run_apart(work);
}

} // namespace reckon::detail
