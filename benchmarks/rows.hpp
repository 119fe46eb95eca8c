// A benchmark is named ROW/TYPE/COUNT/CONTENDER; report.py compares the contenders of a row.
#pragma once

#include <reckon/float16.hpp>

#include <benchmark/benchmark.h>

#include <concepts>
#include <cstddef>
#include <string>
#include <utility>

namespace bench {

/// PyTorch's name for a type.
template <class T>
std::string type_name() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if constexpr (std::floating_point<T>) {
    return std::same_as<T, float> ? "float" : "double";
  } else if constexpr (std::integral<T>) {
    return "int" + bits;
  } else {
    return (std::same_as<T, reckon::bfloat16> ? "bfloat"
            : sizeof(T) == 2                  ? "float"
                                              : "complex") +
           bits;
  }
}

/// Registers body(state), timed by the wall clock.
template <class T, class Body>
void add(const std::string& row, std::size_t count, const std::string& contender, Body body) {
  const std::string start = row + "/" + type_name<T>() + "/";
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark((start + std::to_string(count) + "/" + contender).c_str(),
                               std::move(body))
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

/// Times `call`, after calling it once to warm up. It must move `bytes`, and must have finished
/// when it returns.
template <std::invocable Call>
void time(benchmark::State& state, std::size_t bytes, const Call& call) {
  call();
  for ([[maybe_unused]] auto turn : state) {
    call();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

/// Marks the benchmark as failed in the JSON unless `right` is true. report.py then fails too.
inline void require(benchmark::State& state, bool right) {
  if (!right) {
    state.SkipWithError("wrong result");
  }
}

} // namespace bench
