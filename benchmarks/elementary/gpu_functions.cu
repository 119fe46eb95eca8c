// The elementary functions beside a copy, and random numbers beside cuRAND. pytorch_peer.py adds
// the peer of the softmax rows.
#include "elementary/functions.hpp"
#include "gpu_rows.cuh"

#include <curand.h>

#include <exception>
#include <iostream>

namespace {

using reckon::device_vector;

template <class T>
void add_functions(std::size_t count) {
  bench::for_each_function(
      [count]<class Ours>(const char* name, const Ours& ours, const auto& /*theirs*/) {
        constexpr std::size_t arrays = bench::takes_two<Ours> ? 3 : 2;
        const std::string row = std::string("math_") + name;
        bench::add<T>(row, count, "reckon", [=](benchmark::State& state) {
          const auto x = bench::inputs_for<T>(name, count);
          const auto y = bench::inputs_for<T>("", (arrays - 2) * count, 2);
          device_vector<T> out(count, reckon::uninitialized);
          bench::time_on_device(state, arrays * count * sizeof(T), [&] {
            if constexpr (bench::takes_two<Ours>) {
              reckon::transform(x, y, out, ours);
            } else {
              reckon::transform(x, out, ours);
            }
          });
        });
        bench::add<T>(row, count, "copy", [=](benchmark::State& state) { // of as many bytes in all
          const device_vector<T> x(arrays * count / 2);
          device_vector<T> out(x.size(), reckon::uninitialized);
          bench::time_on_device(state, arrays * count * sizeof(T), [&] { reckon::copy(x, out); });
        });
      });
}

template <class T>
void add_softmax(std::size_t length, std::size_t rows) {
  const auto add = [=](const std::string& form, const auto& run) {
    bench::add<T>(form + "_rows_" + std::to_string(length), rows * length, "reckon",
                  [=](benchmark::State& state) {
                    const auto x = bench::inputs_for<T>("", rows * length);
                    device_vector<T> out(x.size(), reckon::uninitialized);
                    bench::time_on_device(state, 2 * x.size() * sizeof(T), [&] {
                      run(reckon::rows(reckon::row_major(x, rows, length)), out);
                    });
                  });
  };
  add("softmax", [](const auto& lines, auto& out) { reckon::softmax(lines, out); });
  add("log_softmax", [](const auto& lines, auto& out) { reckon::log_softmax(lines, out); });
}

template <class T>
void add_normals(std::size_t count) {
  bench::add<T>("normal", count, "reckon", [=](benchmark::State& state) {
    device_vector<T> out(count, reckon::uninitialized);
    bench::time_on_device(state, count * sizeof(T),
                          [&] { reckon::random_numbers(1).fill_normal(out); });
  });
  bench::add<T>("normal", count, "curand", [=](benchmark::State& state) {
    device_vector<T> out(count, reckon::uninitialized);
    curandGenerator_t generator = nullptr;
    bool works =
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10) == CURAND_STATUS_SUCCESS;
    const auto generate = std::get<std::same_as<T, double>>(
        std::pair(&curandGenerateNormal, &curandGenerateNormalDouble));
    bench::time_on_device(state, count * sizeof(T), [&] {
      works = works && generate(generator, out.data(), count, 0, 1) == CURAND_STATUS_SUCCESS;
    });
    bench::require(state, curandDestroyGenerator(generator) == CURAND_STATUS_SUCCESS && works);
  });
}

template <class T>
void add_rows() {
  constexpr std::size_t large = bench::large<T> / 2;
  add_functions<T>(large);
  add_functions<T>(1'000'000);
  add_normals<T>(large);
  for (const std::size_t length : {10U, 128U, 197U, 1024U, 3000U, 8192U, 32000U, 50257U}) {
    add_softmax<T>(length, large / 2 / length);
  }
  add_softmax<T>(50257, 8);
  add_softmax<T>(1024, 96);
}

} // namespace

int main(int count, char** arguments) try {
  benchmark::Initialize(&count, arguments);
  bench::record_card();
  add_rows<float>();
  add_rows<double>();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
