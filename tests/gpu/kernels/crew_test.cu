// Small calls take one launch, whose blocks wait for each other. These tests give them hard data,
// graphs, threads, and a card that is nearly full.
#include "support/data.hpp"
#include "support/testing.hpp"

#include <reckon/by_key.hpp>
#include <reckon/reckon.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

using reckon::device_vector;
using reckon::into;
using testing::family;

namespace {

/// One call of each kind on its own stream, and the results that the CPU gives.
template <class T>
struct small_calls {
  static constexpr std::size_t count = 17;
  static constexpr std::size_t width = 61;

  reckon::stream stream = reckon::stream::create();
  std::size_t bins;
  std::size_t wide; ///< a window that needs a pyramid in both passes, unless the input is shorter
  device_vector<T> x;
  device_vector<int> keys;
  device_vector<int> indices;
  device_vector<int> offsets;
  device_vector<std::size_t> first_bad{1, stream};
  std::vector<device_vector<T>> outputs;
  std::vector<std::vector<T>> expected;

  /// With `cancels`, each bin also gets the negatives of its terms, so few bins are decided.
  small_calls(family kind, std::size_t rows, std::size_t bin_count, bool cancels = false)
      : bins(bin_count), wide(std::min<std::size_t>(rows * width, 4500)) {
    const std::size_t size = rows * width;
    auto values = testing::make_data<T>(kind, size, rows);
    std::mt19937_64 random(rows);
    std::vector<int> own_keys(size);
    std::ranges::generate(own_keys, [&] { return static_cast<int>(random() % bins); });
    for (std::size_t i = 0; cancels && i < size / 2; ++i) {
      values[size - 1 - i] = -values[i];
      own_keys[size - 1 - i] = own_keys[i];
    }
    std::vector<int> own_indices(size);
    std::iota(own_indices.rbegin(), own_indices.rend(), 0);
    std::vector<int> bounds{0, 1};
    while (bounds.back() + 5000 < static_cast<int>(size) || bounds.size() == 2) {
      const auto longest = std::min<std::size_t>(random() % 300 == 0 ? 5000 : 12, size - 1);
      bounds.push_back(bounds.back() + static_cast<int>(random() % longest));
    }

    const auto matrix = reckon::row_major(values, rows, width);
    std::vector<T> added(bins);
    reckon::scatter_add(values, own_keys, added);
    expected = {{reckon::sum(values)},
                reckon::sum(reckon::rows(matrix)),
                reckon::sum(reckon::columns(matrix)),
                reckon::sum(reckon::segments(values, bounds)),
                reckon::sum(reckon::by_key(values, own_keys, bins)),
                reckon::mean(reckon::by_key(values, own_keys, bins)),
                added,
                reckon::cumulative_sum(values),
                reckon::cumulative_sum(reckon::columns(matrix)),
                reckon::cumulative_sum(reckon::segments(values, bounds)),
                reckon::mean(reckon::windows(values, 32)),
                reckon::sum(reckon::windows(values, wide)),
                reckon::max(reckon::windows(values, 5)),
                {reckon::sum(reckon::gather(values, own_indices))},
                {reckon::max(reckon::gather(values, own_indices))},
                reckon::sum(reckon::segments(reckon::gather(values, own_indices), bounds)),
                reckon::sum(reckon::rows(
                    reckon::row_major(reckon::gather(values, own_indices), rows, width)))};
    x = device_vector<T>(values, stream);
    keys = device_vector<int>(own_keys, stream);
    indices = device_vector<int>(own_indices, stream);
    offsets = device_vector<int>(bounds, stream);
    for (const auto& each : expected) {
      outputs.emplace_back(each.size(), stream);
    }
  }

  void enqueue() {
    const auto matrix = reckon::row_major(x, x.size() / width, width);
    reckon::sum(x, into(outputs[0]));
    reckon::sum(reckon::rows(matrix), into(outputs[1]));
    reckon::sum(reckon::columns(matrix), into(outputs[2]));
    reckon::sum(reckon::segments(x, offsets), into(outputs[3]));
    reckon::sum(reckon::by_key(x, keys, bins), into(outputs[4]));
    reckon::mean(reckon::by_key(x, keys, bins), into(outputs[5]));
    reckon::scatter_add(x, keys, outputs[6], into(first_bad));
    reckon::cumulative_sum(x, outputs[7]);
    reckon::cumulative_sum(reckon::columns(matrix), outputs[8]);
    reckon::cumulative_sum(reckon::segments(x, offsets), outputs[9]);
    reckon::mean(reckon::windows(x, 32), into(outputs[10]));
    reckon::sum(reckon::windows(x, wide), into(outputs[11]));
    reckon::max(reckon::windows(x, 5), into(outputs[12]));
    const auto gathered = reckon::gather(x, indices);
    reckon::sum(gathered, into(outputs[13]));
    reckon::max(gathered, into(outputs[14]));
    reckon::sum(reckon::segments(gathered, offsets), into(outputs[15]));
    reckon::sum(reckon::rows(reckon::row_major(gathered, x.size() / width, width)),
                into(outputs[16]));
  }

  /// Returns the outputs that are wrong, as a set of bits, and then clears them all.
  unsigned wrong_outputs() {
    unsigned wrong = first_bad.get(0) == reckon::npos ? 0 : 1U << count;
    for (std::size_t i = 0; i < count; ++i) {
      wrong |= testing::same_bytes(outputs[i].to_host(), expected[i]) ? 0 : 1U << i;
      reckon::fill(outputs[i], T{0});
    }
    return wrong;
  }
};

struct crowd_flags {
  int is_released;
  int has_given_up;
  int has_started[1024];
};

/// Takes all of a multiprocessor's shared memory until it is released, or for a few seconds.
__global__ void crowd(volatile crowd_flags* flags) {
  flags->has_started[blockIdx.x] = 1;
  for (const long long start = clock64(); flags->is_released == 0;) {
    if (clock64() - start > 20'000'000'000) {
      flags->has_given_up = 1;
      return;
    }
  }
}

} // namespace

TEST_CASE("small calls are right on any data and of any size - gpu", "[crew]") {
  testing::for_each_real([]<class T>(T) {
    for (const family kind : testing::families) {
      for (const auto& [rows, bins] :
           {std::pair<std::size_t, std::size_t>{1, 3}, {50, 5000}, {700, 1}, {1100, 1025}}) {
        small_calls<T> calls(kind, rows, bins, rows % 100 != 0);
        calls.enqueue();
        CAPTURE(kind, rows, bins);
        REQUIRE(calls.wrong_outputs() == 0);
      }
    }
  });
}

TEST_CASE("pass two of a small sum by key takes rounds, wherever its bins lie - gpu", "[crew]") {
  testing::for_each_real([]<class T>(T) {
    auto values = testing::make_data<T>(family::wide, 1'000'000, 1);
    for (const std::size_t bins : {30'000U, 200'000U, 600'000U}) {
      std::vector<int> keys(values.size());
      for (std::size_t i = 0; i < values.size() / 2; ++i) { // every bin cancels
        values[values.size() - 1 - i] = -values[i];
        keys[values.size() - 1 - i] = keys[i] = static_cast<int>(i * 7919 % (bins / 3) * 3);
      }
      const device_vector<T> x(values);
      const device_vector<int> on_device(keys);
      const auto seeds = testing::make_data<T>(family::wide, bins, 2);
      device_vector<T> out(seeds);
      reckon::scatter_add(x, on_device, out);
      CHECK(testing::same_bytes(out.to_host(), seeds));
      CHECK(testing::same_bytes(reckon::sum(reckon::by_key(x, on_device, bins)),
                                std::vector<T>(bins)));
    }
  });
}

TEST_CASE("a small call is one kernel, which a graph can replay - gpu", "[crew][kernels]") {
  for (const family kind : {family::normal, family::wide}) {
    small_calls<double> calls(kind, 300, kind == family::wide ? 3000 : 30, true);
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamBeginCapture(calls.stream.native(), cudaStreamCaptureModeGlobal) ==
            cudaSuccess);
    calls.enqueue();
    REQUIRE(cudaStreamEndCapture(calls.stream.native(), &graph) == cudaSuccess);
    std::size_t nodes = 0;
    REQUIRE(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess);
    CHECK(nodes == calls.count + 2); // the graph zeroes its two scratch buffers
    cudaGraphExec_t replay = nullptr;
    REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);
    for (int turn = 0; turn < 3; ++turn) {
      REQUIRE(cudaGraphLaunch(replay, calls.stream.native()) == cudaSuccess);
      CHECK(calls.wrong_outputs() == 0);
    }
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
  }
}

TEST_CASE("a bad key spoils one small call, and not the next - gpu", "[crew]") {
  for (const std::size_t bins : {30U, 3000U}) {
    small_calls<double> calls(family::wide, 500, bins, true);
    const int key = calls.keys.get(20'000);
    calls.keys.set(20'000, -1);
    calls.enqueue();
    CHECK(calls.first_bad.get(0) == 20'000);
    CHECK(testing::same_bytes(calls.outputs[4].to_host(),
                              std::vector<double>(bins, reckon::no_value<double>)));
    CHECK(testing::same_bytes(calls.outputs[6].to_host(), std::vector<double>(bins)));
    calls.keys.set(20'000, key);
    calls.enqueue();
    CHECK(calls.wrong_outputs() == 0);
  }
}

TEST_CASE("a bad index spoils one small gather, and not the next - gpu", "[crew]") {
  for (const family kind : {family::normal, family::wide}) {
    for (const std::size_t rows : {3U, 500U}) {
      small_calls<double> calls(kind, rows, 30, true);
      const int index = calls.indices.get(0);
      calls.indices.set(0, -1);
      calls.enqueue();
      for (std::size_t i = 13; i < calls.count; ++i) {
        CHECK(testing::same_bytes(calls.outputs[i].to_host(),
                                  std::vector(calls.expected[i].size(), reckon::no_value<double>)));
      }
      calls.indices.set(0, index);
      reckon::fill(calls.outputs[6], 0.0);
      calls.enqueue();
      CHECK(calls.wrong_outputs() == 0);
    }
  }
}

TEST_CASE("a sum by key is right when its sample misses the large terms - gpu", "[crew]") {
  testing::for_each_real([]<class T>(T) {
    for (const int bins : {7, 5000, 50'000}) {
      for (const T usual : {T{0}, T{1e-20F}, -T{0}}) {
        std::vector<T> values(200'000, usual);
        std::vector<int> keys(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
          keys[i] = static_cast<int>(i) % bins;
        }
        // The first two are in one bin and cancel, and the third is far above any sample.
        values[77] = usual * 3;
        values[77 + static_cast<std::size_t>(bins)] = -usual * 3;
        values[123'457] = T{1e20F};
        const device_vector<T> x(values);
        const device_vector<int> on_device(keys);
        CHECK(testing::same_bytes(reckon::sum(reckon::by_key(x, on_device, bins)),
                                  reckon::sum(reckon::by_key(values, keys, bins))));
      }
    }
  });
}

TEST_CASE("a small call that starts early still waits for the work ahead of it - gpu", "[crew]") {
  const auto iterate = [](auto& x, auto& y, auto& copied) {
    const auto average = [](auto& from, auto& to) {
      reckon::mean(reckon::windows_around(from, 2, 2), into(to));
    };
    for (int turn = 0; turn < 100; ++turn) {
      average(x, y);
      average(y, x);
      reckon::copy(x, copied);
      average(copied, y);
      reckon::axpy(-0.5, y, x);
    }
    return x.to_host();
  };
  const auto values = testing::make_data<double>(family::normal, 150'000, 1);
  device_vector<double> x(values);
  device_vector<double> y(values);
  device_vector<double> z(values);
  device_vector<double, reckon::cpu> host_x(values);
  device_vector<double, reckon::cpu> host_y(values);
  device_vector<double, reckon::cpu> host_z(values);
  CHECK(testing::same_bytes(iterate(x, y, z), iterate(host_x, host_y, host_z)));
}

TEST_CASE("small calls on many streams and threads do not block each other - gpu", "[crew]") {
  std::atomic<unsigned> wrong = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(12);
    for (std::size_t thread = 0; thread < 12; ++thread) {
      threads.emplace_back([&wrong, thread] {
        small_calls<double> calls(thread % 2 == 0 ? family::normal : family::wide,
                                  1000 + 400 * thread, thread % 3 == 0 ? 200 : 20'000, true);
        for (int turn = 0; turn < 40; ++turn) {
          calls.enqueue();
          wrong |= calls.wrong_outputs();
        }
      });
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("small calls finish beside a kernel that leaves one multiprocessor - gpu",
          "[crew][overlaps][memory]") {
  small_calls<double> easy(family::normal, 9000, 20'000);
  small_calls<double> hard(family::wide, 9000, 200, true);
  for (auto* calls : {&easy, &hard}) { // loading a kernel may wait for the device
    calls->enqueue();
    CHECK(calls->wrong_outputs() == 0);
  }
  cudaDeviceProp card{};
  REQUIRE(cudaGetDeviceProperties(&card, easy.stream.device()) == cudaSuccess);
  const int blocks = card.multiProcessorCount - 1;
  void* memory = nullptr;
  REQUIRE(cudaHostAlloc(&memory, sizeof(crowd_flags), cudaHostAllocMapped) == cudaSuccess);
  volatile crowd_flags* const flags = new (memory) crowd_flags{};
  const auto other = reckon::stream::create();
  REQUIRE(cudaFuncSetAttribute(crowd, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(card.sharedMemPerBlockOptin)) == cudaSuccess);
  crowd<<<static_cast<unsigned>(blocks), 1, card.sharedMemPerBlockOptin, other.native()>>>(flags);
  REQUIRE(cudaGetLastError() == cudaSuccess);
  for (int block = 0; block < blocks; ++block) {
    while (flags->has_started[block] == 0) {
    }
  }

  for (auto* calls : {&easy, &hard, &easy}) {
    calls->enqueue();
    calls->stream.synchronize();
    CHECK(flags->has_given_up == 0);
    CHECK(calls->wrong_outputs() == 0);
  }
  flags->is_released = 1;
  other.synchronize();
  cudaFreeHost(memory);
}
