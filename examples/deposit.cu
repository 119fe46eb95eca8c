// Deposits the mass of a million particles on a grid, several times over. With atomicAdd the cells
// change from run to run, because the order of the additions does. With reckon they never change.
#include <reckon/by_key.hpp>
#include <reckon/reckon.hpp>

#include <cstddef>
#include <exception>
#include <iostream>
#include <random>
#include <vector>

constexpr int cells = 1024;

using floats = reckon::device_span<const float>;

// Each particle shares its mass between the two nearest cells. These two kernels differ only in how
// they add.

__global__ void deposit_atomically(floats position, floats mass, reckon::device_span<float> grid) {
  for (const std::size_t i : reckon::grid_stride(mass.size())) {
    const auto cell = static_cast<int>(position[i]);
    const float right = position[i] - static_cast<float>(cell);
    atomicAdd(&grid[cell], mass[i] * (1 - right));
    atomicAdd(&grid[(cell + 1) % cells], mass[i] * right);
  }
}

__global__ void deposit_exactly(floats position, floats mass,
                                reckon::accumulator_span<float> grid) {
  for (const std::size_t i : reckon::grid_stride(mass.size())) {
    const auto cell = static_cast<int>(position[i]);
    const float right = position[i] - static_cast<float>(cell);
    grid.add(cell, mass[i] * (1 - right));
    grid.add((cell + 1) % cells, mass[i] * right);
  }
}

struct cell_of {
  RECKON_HOST_DEVICE int operator()(float position) const { return static_cast<int>(position); }
};

/// Calls deposit() five times, and prints and returns how many cells ever differed from the first.
template <class Deposit>
int count_changes(const char* name, const Deposit& deposit) {
  const std::vector<float> first = deposit();
  std::vector<int> changed(cells);
  for (int run = 1; run < 5; ++run) {
    const std::vector<float> again = deposit();
    for (std::size_t cell = 0; cell < changed.size(); ++cell) {
      changed[cell] |= again[cell] != first[cell] ? 1 : 0;
    }
  }
  const auto count = static_cast<int>(reckon::sum(changed));
  std::cout << name << ": " << count << " of " << cells << " cells changed between runs\n";
  return count;
}

int main() try {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same particles every run
  std::vector<float> host_position(1'000'000);
  std::vector<float> host_mass(host_position.size());
  for (std::size_t i = 0; i < host_mass.size(); ++i) {
    host_position[i] = static_cast<float>(random() % (cells * 4096)) / 4096;
    host_mass[i] = std::exponential_distribution<float>()(random);
  }
  const reckon::device_vector position(host_position);
  const reckon::device_vector mass(host_mass);

  count_changes("atomicAdd", [&] {
    reckon::device_vector<float> grid(cells);
    reckon::launch(deposit_atomically, mass.size(), position, mass, grid);
    return grid.to_host();
  });
  int changes = count_changes("accumulator_vector", [&] {
    reckon::accumulator_vector<float> grid(cells);
    reckon::launch(deposit_exactly, mass.size(), position, mass, grid);
    return grid.values();
  });

  // Giving all of a particle's mass to one cell needs no kernel, and works on the host too.
  const auto nearest = [](const auto& x, const auto& m) {
    return reckon::sum(reckon::by_key(m, reckon::map(cell_of{}, x), cells));
  };
  changes += count_changes("by_key", [&] { return nearest(position, mass); });
  const bool as_on_cpu = nearest(position, mass) == nearest(host_position, host_mass);
  std::cout << "by_key on the CPU gives " << (as_on_cpu ? "the same" : "OTHER") << " bits\n";
  return changes == 0 && as_on_cpu ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
