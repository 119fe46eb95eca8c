// Copies to and from a std::vector beside cudaMemcpy, and making arrays beside Thrust.
#include "gpu_rows.cuh"

#include <thrust/device_vector.h>

#include <cstddef>
#include <vector>

namespace bench {

namespace {

/// Each contender is timed until the data has arrived.
template <class Copy>
void add_copy(bool uploading, std::size_t count, const char* contender, Copy copy) {
  add<double>(uploading ? "upload" : "download", count, contender, [=](benchmark::State& state) {
    // Kept between runs, since the first touch of a page costs more than copying it.
    static std::vector<double> host;
    host.assign(count, 1);
    reckon::device_vector<double> device(count, 2);
    const auto call = [&] {
      copy(host, device);
      if (uploading) {
        wait();
      }
    };
    count_allocations(state, call);
    time(state, count * sizeof(double), call);
    require(state, reckon::sum(host) == reckon::sum(device));
  });
}

void add_copies(bool uploading, std::size_t count) {
  using host_array = std::vector<double>&;
  using device_array = reckon::device_vector<double>&;
  add_copy(uploading, count, "reckon", [=](host_array host, device_array device) {
    uploading ? reckon::copy(host, device) : reckon::copy(device, host);
  });
  add_copy(uploading, count, "cudaMemcpy", [=](host_array host, device_array device) {
    const std::size_t bytes = count * sizeof(double);
    check(uploading ? cudaMemcpy(device.data(), host.data(), bytes, cudaMemcpyHostToDevice)
                    : cudaMemcpy(host.data(), device.data(), bytes, cudaMemcpyDeviceToHost));
  });
}

/// Zeroed, as both libraries make them, and waited for.
template <class Array>
void time_making(benchmark::State& state, std::size_t count) {
  time(state, count * sizeof(double), [&] {
    {
      const Array x(count);
      benchmark::DoNotOptimize(x.size());
    }
    wait();
  });
}

} // namespace

void add_transfers() {
  for (const bool uploading : {true, false}) {
    for (const int log_bytes : {3, 12, 16, 18, 20, 22, 24, 30}) {
      add_copies(uploading, (std::size_t{1} << log_bytes) / sizeof(double));
    }
  }
  constexpr std::size_t count = std::size_t{4} << 20;
  add<double>("make_and_drop", count, "reckon", [](benchmark::State& state) {
    time_making<reckon::device_vector<double>>(state, count);
  });
  add<double>("make_and_drop", count, "thrust", [](benchmark::State& state) {
    time_making<thrust::device_vector<double>>(state, count);
  });
}

} // namespace bench
