// The elementary functions on one core, beside a loop of the C library's.
#include "elementary/functions.hpp"
#include "rows.hpp"

#include <algorithm>
#include <vector>

namespace {

constexpr std::size_t count = 1U << 16;

template <class T>
void add_functions() {
  bench::for_each_function([]<class Ours>(const char* name, const Ours& ours, const auto& theirs) {
    const auto add = [name](const char* contender, const auto& run) {
      bench::add<T>(std::string("math_") + name, count, contender, [=](benchmark::State& state) {
        const auto x = bench::inputs_for<T>(name, count).to_host();
        const auto y = bench::inputs_for<T>("", count, 2).to_host();
        std::vector<T> out(count);
        bench::time(state, 2 * count * sizeof(T), [&] {
          if constexpr (bench::takes_two<Ours>) {
            run(out, x, y);
          } else {
            run(out, x);
          }
          benchmark::DoNotOptimize(out.data());
        });
      });
    };
    const auto loop_of = [](const auto& function) {
      return [function](auto& out, const auto&... x) {
        std::ranges::transform(x..., out.begin(), function);
      };
    };
    add("reckon", [ours](auto& out, const auto&... x) { reckon::transform(x..., out, ours); });
    add("one_by_one", loop_of(ours));
    add("glibc", loop_of(theirs));
  });
}

} // namespace

int main(int words, char** arguments) { // NOLINT(bugprone-exception-escape)
  benchmark::Initialize(&words, arguments);
  reckon::cpu::set_thread_count(1);
  add_functions<float>();
  add_functions<double>();
  benchmark::RunSpecifiedBenchmarks();
}
