// Estimates pi, as the integral of 4 / (1 + x^2) from 0 to 1, from 10^10 samples that are never
// stored.
//
// Sample i depends only on i, and the sums are exact, so the estimate has the same bits on any GPU.
// The CPU back end takes fewer samples.
#include <reckon/random.hpp>
#include <reckon/reckon.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <exception>
#include <iomanip>
#include <iostream>
#include <numbers>

struct sample {
  reckon::random_numbers random;

  RECKON_HOST_DEVICE double operator()(std::size_t i) const {
    const auto x = random.uniform<double>(i);
    return 4 / std::fma(x, x, 1.0);
  }
};

template <class Backend>
reckon::summary<double> estimate(std::size_t samples) {
  return reckon::summarize(
      reckon::map(sample{reckon::random_numbers(2718)}, reckon::indices<Backend>(samples)));
}

int main() try {
  constexpr std::size_t few = 10'000'000;
  constexpr std::size_t many =
      std::same_as<reckon::default_backend, reckon::gpu> ? 10'000'000'000 : few;
  const reckon::summary<double> found = estimate<reckon::default_backend>(many);
  const double error = found.stddev / std::sqrt(static_cast<double>(found.count));
  std::cout << found.count << " samples give " << std::setprecision(17) << found.mean << " +- "
            << std::setprecision(2) << error << '\n';

  const bool agree = estimate<reckon::default_backend>(few).mean == estimate<reckon::cpu>(few).mean;
  std::cout << "the first " << few << (agree ? " give the same bits" : " DIFFER")
            << " on the CPU\n";
  return agree && std::abs(found.mean - std::numbers::pi) < 4 * error ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
