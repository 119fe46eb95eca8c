// The GPU runtime's memory and errors. The hidden tests, tagged [.name], change their process for
// good, so ctest runs each in its own.
#include "support/busy.hpp"
#include "support/testing.hpp"

#include <reckon/reckon.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>
#include <thread>
#include <vector>

using reckon::cuda_error;
using reckon::device_vector;
using testing::check_throws;

namespace {

struct memory {
  std::size_t free = 0;
  std::size_t total = 0;
};

// This is not a constructor of `memory`, because nvcc 13.0 hangs on a Catch2 3 REQUIRE there.
memory memory_now() {
  memory now;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaMemGetInfo(&now.free, &now.total) == cudaSuccess);
  return now;
}

constexpr std::size_t mib = std::size_t{1} << 20;

__global__ void write_to(double* address) { *address = 1; }

/// Uses every kind of resource that the library caches, and returns its_result.
double use_the_library() {
  device_vector<double> x(std::vector<double>(1'000'000, 1), reckon::stream::create());
  device_vector<double> total(1);
  reckon::sum(x, reckon::into(total));
  reckon::scale(x, total);
  return reckon::sum(x) + total.get(0);
}

constexpr double its_result = 1e12 + 1e6;

} // namespace

TEST_CASE("someone else's error neither stops a call nor is cleared - gpu", "[runtime][provokes]") {
  REQUIRE(cudaSetDevice(9999) == cudaErrorInvalidDevice);
  CHECK(gpu::available());
  CHECK(use_the_library() == its_result);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}

// The pool takes all the free memory before it refuses, so [memory] makes this test run alone.
TEST_CASE("after running out of memory the next call works - gpu", "[runtime][memory][provokes]") {
  const memory before = memory_now();
  const device_vector<char> held(256 * mib);
  // The size is less than the card's total, so the refusal comes from CUDA and not the library.
  check_throws<reckon::out_of_memory>([&] { return device_vector<char>(before.total - mib); },
                                      {"device 0 has", "free"});
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(use_the_library() == its_result);
}

TEST_CASE("memory that was just dropped serves the next array, or scratch - gpu",
          "[runtime][memory][provokes]") {
  const auto stream = reckon::stream::create();
  const device_vector<double> x(1000, 1);
  const auto row_sums = [&] { return reckon::sum(reckon::rows(reckon::row_major(x, 2, 500))); };
  CHECK(row_sums()[0] == 500); // loads the kernels
  gpu::trim();
  const std::size_t free = memory_now().free;
  // The stream is held up, so the free is still pending when the next call needs the memory.
  const auto drop = [&](std::size_t bytes) {
    const device_vector<char> dropped(bytes, reckon::uninitialized, stream);
    testing::keep_busy(stream);
  };

  drop(free / 16 * 9);
  CHECK_NOTHROW(device_vector<char>(free / 8 * 5, reckon::uninitialized, stream));
  drop(free / 16 * 9);
  CHECK_NOTHROW(device_vector<char>(free / 8 * 5, reckon::uninitialized));
  drop(free / 16 * 9);
  CHECK_NOTHROW(device_vector<char>(free / 8 * 5, reckon::unpooled));

  // cudaMalloc takes all the free memory, so the scratch must come from the dropped array.
  gpu::trim();
  device_vector<char> last(1024 * mib, reckon::uninitialized, stream);
  std::vector<void*> taken;
  for (std::size_t bytes = free; bytes >= mib;) {
    if (void* address = nullptr; cudaMalloc(&address, bytes) == cudaSuccess) {
      taken.push_back(address);
    } else {
      bytes /= 2;
    }
  }
  cudaGetLastError();
  testing::keep_busy(stream);
  last = {};
  CHECK_NOTHROW(row_sums());
  for (void* address : taken) {
    cudaFree(address);
  }
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("no elements launch nothing and leave no error - gpu", "[runtime]") {
  const auto stream = reckon::stream::create();
  device_vector<float> x(4, stream);
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream.native(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  reckon::scale(x.first(0), 2);
  CHECK(reckon::sum(x.first(0)) == 0);
  REQUIRE(cudaStreamEndCapture(stream.native(), &graph) == cudaSuccess);
  std::size_t nodes = 1;
  REQUIRE(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess);
  cudaGraphDestroy(graph);
  CHECK(nodes == 0);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("the pool keeps a little for reuse, and trim gives that back - gpu",
          "[runtime][memory]") {
  CHECK(use_the_library() == its_result);
  gpu::trim();
  const memory start = memory_now();
  const std::size_t allowance = start.total / 32;
  {
    // This array exceeds the allowance. The pool must still keep the small one's memory for reuse.
    const device_vector<char> large(3 * allowance, reckon::uninitialized);
    const memory with_large = memory_now();
    static_cast<void>(device_vector<char>(allowance / 2, reckon::uninitialized));
    CHECK(memory_now().free < with_large.free - allowance / 4);
  }
  CHECK(memory_now().free >= start.free - allowance - 64 * mib);
  gpu::trim();
  CHECK(memory_now().free >= start.free);
  CHECK(use_the_library() == its_result);
}

TEST_CASE("unpooled memory can be shared between processes, also once grown - gpu", "[runtime]") {
  device_vector<double> x(1000, reckon::unpooled);
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, x.data()) == cudaSuccess);
  x.set(999, 4);
  x.resize(1'000'000);
  CHECK(cudaIpcGetMemHandle(&handle, x.data()) == cudaSuccess);
  CHECK(reckon::sum(x) == 4);
}

TEST_CASE("a small upload from managed memory follows the kernel that writes it - gpu",
          "[runtime]") {
  double* managed = nullptr;
  REQUIRE(cudaMallocManaged(&managed, sizeof(double)) == cudaSuccess);
  device_vector<double> x(1);
  reckon::launch(write_to, reckon::grid{1, 1}, managed); // loads the kernel
  x.stream().synchronize();
  *managed = 0;
  testing::keep_busy(x.stream());
  reckon::launch(write_to, reckon::grid{1, 1}, managed);
  reckon::copy(std::span(managed, 1), x);
  CHECK(x.get(0) == 1);
  cudaFree(managed);
}

TEST_CASE("trim waits for the device without holding other threads up - gpu",
          "[runtime][overlaps]") {
  const device_vector<double> x(100, 1, reckon::stream::create());
  CHECK(reckon::sum(x.clone()) == 100);
  std::jthread trimming;
  const testing::gate gate(reckon::stream::create());
  trimming = std::jthread(gpu::trim);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  CHECK(reckon::sum(x.clone()) == 100);
  CHECK(gate.still_closed());
}

TEST_CASE("after a kernel faults each wait throws, and none hangs or is stale", "[.fault]") {
  device_vector<double> x(100'000, 1);
  reckon::pinned_vector<double> pinned(x.size());
  CHECK(reckon::sum(x) == 100'000);
  check_throws<cuda_error>(
      [&] {
        reckon::launch(write_to, reckon::grid{1, 1}, nullptr);
        return reckon::sum(x);
      },
      {"sum:", "cudaErrorIllegalAddress", "compute-sanitizer"});
  check_throws<cuda_error>([&] { return x.get(0); }, {"get:", "faulted"});
  check_throws<cuda_error>([&] { reckon::copy_async(x, pinned).wait(); }, {"faulted"});
  try {
    x.stream().synchronize();
    FAIL("nothing was thrown");
  } catch (const cuda_error& error) {
    CHECK(error.code() == cudaErrorIllegalAddress);
  }
}

TEST_CASE("after a device reset new arrays work, and old ones throw and are freed", "[.reset]") {
  for (int round = 0; round < 3; ++round) {
    CHECK(use_the_library() == its_result);
    gpu::trim();
    const memory before = memory_now();
    CHECK(use_the_library() == its_result);
    {
      device_vector<double> old(64 * mib, 1, reckon::stream::create());
      const device_vector<double> old_unpooled(100, reckon::unpooled);
      reckon::pinned_vector<double> pinned(100, 2);
      const reckon::event copied = reckon::copy_async(pinned, old.first(100));
      REQUIRE(cudaDeviceReset() == cudaSuccess);

      check_throws<cuda_error>([&] { return reckon::sum(old); }, {"sum:", "was reset"});
      CHECK(use_the_library() == its_result);
      device_vector<double> fresh(100);
      check_throws<cuda_error>([&] { reckon::copy(old_unpooled, fresh); }, {"was reset"});
      CHECK(copied.ready());
      reckon::copy_async(pinned, fresh);
      CHECK(reckon::sum(fresh) == 200);
    }
    CHECK(cudaGetLastError() == cudaSuccess);
    gpu::trim();
    CHECK(memory_now().free >= before.free - 64 * mib);
  }
}

// ctest runs this under "ulimit -v" of 64 GB.
TEST_CASE("under a limit on addresses, small arrays are pooled and large ones work",
          "[.address_limit]") {
  CHECK(use_the_library() == its_result);
  const device_vector<double> small(1000);
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, const_cast<double*>(small.data())) !=
        cudaSuccess); // pooled memory has no IPC handle
  cudaGetLastError();

  const std::size_t count = std::min(memory_now().free / 2, 24'000 * mib) / sizeof(double);
  const device_vector<double> large(count, 1);
  CHECK(reckon::sum(large) == static_cast<double>(count));
}
