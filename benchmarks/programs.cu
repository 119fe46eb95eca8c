// The whole programs of examples/, each beside its twin. A row's time is for ten steps.
#include "gpu_rows.cuh"
#include "twins.cuh"

#include <same_bits.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t steps = 10;
constexpr std::size_t few = std::size_t{1} << 20;

/// Runs a program and its twin. `history` is its array with a result for each step. They must agree
/// on that to within `tolerance` times the largest.
template <class Program, class T>
bool twin_agrees(Program ours, Program twin, reckon::device_vector<T> Program::* history,
                 double tolerance) {
  cub_calls cub;
  ours.run();
  run_twin(twin, cub);
  const std::vector<T> expected = (ours.*history).to_host();
  const double margin =
      tolerance * std::abs(std::ranges::max(expected, {}, [](T x) { return std::abs(x); }));
  return std::ranges::equal((twin.*history).to_host(), expected,
                            [&](T a, T b) { return std::abs(a - b) <= margin; });
}

plasma::simulation make_plasma(std::size_t n) { return {same_bits::numbers(n, true), n, steps}; }

bool plasma_is_right(std::size_t n) {
  return twin_agrees(make_plasma(n), make_plasma(n), &plasma::simulation::field_variance, 1e-6);
}

k_means::clustering make_k_means(std::size_t n) {
  return {same_bits::numbers(n, true), same_bits::numbers(k_means::clusters, false), steps};
}

bool k_means_is_right(std::size_t n) {
  return twin_agrees(make_k_means(n), make_k_means(n), &k_means::clustering::cost, 1e-4);
}

particle_filter::filter make_filter(std::size_t n) { return {n, steps}; }

/// With many particles the twin is wrong (see docs/whole_programs.md), so it is checked with few.
bool filter_is_right(std::size_t n) {
  particle_filter::filter ours = make_filter(n);
  ours.run();
  return particle_filter::kalman(ours.readings).agrees_with(ours) &&
         twin_agrees(make_filter(few), make_filter(few), &particle_filter::filter::estimate, 1e-2);
}

template <class T, class Program>
void add_program(const char* row, std::size_t count, std::size_t values_each,
                 Program (*make)(std::size_t), bool (*is_right)(std::size_t)) {
  for (const bool is_twin : {false, true}) {
    add<T>(row, count, is_twin ? "twin" : "reckon", [=](benchmark::State& state) {
      cub_calls cub;
      Program timed = make(count);
      time(state, steps * count * values_each * sizeof(T), [&] {
        is_twin ? run_twin(timed, cub) : timed.run();
        wait();
      });
      require(state, is_twin || is_right(count));
    });
  }
}

} // namespace

void add_programs() {
  for (const std::size_t n : {std::size_t{1} << 14, few, std::size_t{1} << 24}) {
    add_program<double>("program_plasma", n, 2, make_plasma, plasma_is_right);
    add_program<float>("program_k_means", n, k_means::dimensions, make_k_means, k_means_is_right);
    add_program<float>("program_particle_filter", n, 1, make_filter, filter_is_right);
  }
}

} // namespace bench
