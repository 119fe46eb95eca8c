// Resamples the particles of a particle filter. Systematic resampling searches the running sum of
// the weights, which must never decrease and must end at their total. A parallel scan in floating
// point promises neither, and changes from run to run. reckon's does both, on any GPU or CPU.
#include <reckon/reckon.hpp>

#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>
#include <random>
#include <vector>

using floats = reckon::device_span<const float>;

/// New particle i copies the first old one whose running weight is above (i + 1/2) / n of the
/// total.
struct pick_particle {
  RECKON_HOST_DEVICE void operator()(std::size_t i, floats running, floats old,
                                     reckon::device_span<float> picked) const {
    const std::size_t n = running.size();
    const double mark = (static_cast<double>(i) + 0.5) / static_cast<double>(n) * running[n - 1];
    std::size_t low = 0;
    for (std::size_t high = n - 1; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (running[middle] > mark) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    picked[i] = old[low];
  }
};

struct is_step_down {
  RECKON_HOST_DEVICE bool operator()(float before, float after) const { return after < before; }
};

int main() try {
  // The particles are drawn from the prior N(0, 1). A reading of 2, with noise N(0, 1), weighs
  // them.
  constexpr std::size_t n = 2'000'000;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same particles every run
  std::normal_distribution<float> prior;
  std::vector<float> host_position(n);
  std::vector<float> host_weight(n);
  for (std::size_t i = 0; i < n; ++i) {
    host_position[i] = prior(random);
    host_weight[i] = std::exp(-(host_position[i] - 2) * (host_position[i] - 2) / 2);
  }
  const reckon::device_vector position(host_position);
  const reckon::device_vector weight(host_weight);

  const auto running = reckon::cumulative_sum(weight);
  reckon::device_vector<float> picked(n);
  reckon::for_each_index(n, pick_particle{}, running, position, picked);

  const auto steps_down =
      reckon::sum(reckon::map(is_step_down{}, running.first(n - 1), running.subspan(1)));
  const bool ends_at_total = running.get(n - 1) == reckon::sum(weight);
  const bool as_on_host = running.to_host() == reckon::cumulative_sum(host_weight);
  const auto posterior = reckon::summarize(picked);
  std::cout << std::boolalpha << "steps down: " << steps_down
            << "; ends at the total: " << ends_at_total << "; the host's bits: " << as_on_host
            << "\nposterior mean " << posterior.mean << " and variance " << posterior.variance
            << ", where theory gives 1 and 0.5\n";
  const bool fits =
      std::abs(posterior.mean - 1) < 0.01 && std::abs(posterior.variance - 0.5) < 0.01;
  return steps_down == 0 && ends_at_total && as_on_host && fits ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
