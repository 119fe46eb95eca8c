// The floating-point environment that arithmetic on the host runs in.
#pragma once

#include <cfenv>

#include <reckon/base/config.hpp>

namespace reckon::detail {

/// While this object lives, float and double round to nearest, keep subnormals and do not trap. The
/// destructor restores the thread's modes and flags.
class default_environment {
public:
  default_environment(const default_environment&) = delete;
  default_environment& operator=(const default_environment&) = delete;

#ifdef __x86_64__
  // This sets only the SSE control register. <cfenv> would also set the x87 unit, which only long
  // double uses, and that is slow enough to show in a small sum.
  default_environment() {
    const unsigned standard = 0x1f80;
    asm volatile("stmxcsr %0" : "=m"(saved_));
    asm volatile("ldmxcsr %0" : : "m"(standard) : "memory");
  }
  ~default_environment() { asm volatile("ldmxcsr %0" : : "m"(saved_) : "memory"); }

  static bool is_current() {
    unsigned control = 0;
    asm volatile("stmxcsr %0" : "=m"(control));
    return control >> 6 == 0x1f80 >> 6; // the low bits are flags
  }

private:
  unsigned saved_ = 0;
#else
  default_environment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~default_environment() { std::fesetenv(&saved_); }

  static bool is_current() {
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
  }

private:
  std::fenv_t saved_{};
#endif
};

/// Calls `work`. It is not inlined, so the compiler cannot move the arithmetic across a change of
/// environment.
template <std::invocable Work>
[[gnu::noinline]] void run_apart(const Work& work) {
  work();
}

/// Calls `work` in the default environment, whatever modes the thread had set. For example, linking
/// with -ffast-math turns on flush-to-zero.
template <std::invocable Work>
void in_default_environment(const Work& work) {
  const default_environment scope;
  run_apart(work);
}

/// Returns work(), called in the default environment. It is for work so short that setting the
/// modes would show, so it sets them only if it must, and may leave flags raised.
template <std::invocable Work>
auto with_default_environment(const Work& work) {
  std::invoke_result_t<Work> result{};
  const auto keep = [&result, &work] { result = work(); };
  default_environment::is_current() ? run_apart(keep) : in_default_environment(keep);
  return result;
}

} // namespace reckon::detail
