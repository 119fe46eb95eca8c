#include "support/data.hpp"
#include "support/graph.hpp"
#include "support/oracle.hpp"
#include "support/testing.hpp"

#include <reckon/by_key.hpp>
#include <reckon/reckon.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

using reckon::cuda_error;
using reckon::device_vector;
using reckon::into;
using testing::check_throws;
using testing::family;
using testing::graph;

namespace {

constexpr std::size_t count = 300'001;

__global__ void add_by_key(reckon::device_span<const double> x, reckon::device_span<const int> keys,
                           reckon::accumulator_span<double> bins) {
  for (const std::size_t i : reckon::grid_stride(x.size())) {
    bins.add(keys[i], x[i]);
  }
}

__global__ void negate(reckon::device_span<double> x) {
  for (const std::size_t i : reckon::grid_stride(x.size())) {
    x[i] = -x[i];
  }
}

} // namespace

TEST_CASE("a replay is right whichever pass its data needs - gpu", "[graphs]") {
  gpu::trim(); // so that the capture has to make its scratch
  const auto stream = reckon::stream::create();
  device_vector<double> x(count, stream);
  device_vector<double> out(2, stream);
  const graph sums(stream, [&] {
    reckon::sum(x, into(out.first(1)));
    reckon::sum_of_squares(x, into(out.subspan(1)));
  });
  for (const family kind : testing::families) {
    const auto values = testing::make_data<double>(kind, count, 3);
    reckon::copy(values, x);
    gpu::trim(); // which must leave the graph's scratch alone
    sums.launch(stream);
    CAPTURE(kind);
    CHECK(testing::same_bytes(out.to_host(), {oracle::total(values, 1), oracle::total(values, 2)}));
  }
}

TEST_CASE("a replay reads the offsets anew, and its batch needs no copy - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  device_vector<double> x(count, stream);
  device_vector<std::size_t> offsets(3, stream);
  device_vector<double> out(4, stream);
  const graph sums(stream, [&] {
    reckon::sum(reckon::segments(x, offsets), into(out.first(2)));
    reckon::sum(reckon::batch(x.first(7), x), into(out.subspan(2)));
    check_throws<cuda_error>([&] { return reckon::sum(reckon::batch(x)); }, {"reckon::into"});
  });
  std::size_t cut = 0;
  for (const family kind : testing::families) {
    const auto made = testing::make_data<double>(kind, count, 3);
    const std::span values(made);
    reckon::copy(values, x);
    reckon::copy(std::vector{std::size_t{0}, cut, count}, offsets);
    sums.launch(stream);
    CAPTURE(kind);
    CHECK(testing::same_bytes(
        out.to_host(), {oracle::total(values.first(cut), 1), oracle::total(values.subspan(cut), 1),
                        oracle::total(values.first(7), 1), oracle::total(values, 1)}));
    cut = (cut * 5 + 1) % count;
  }
}

TEST_CASE("a graph keeps the table of a large batch - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  device_vector<double> x(250, stream);
  device_vector<double> out(x.size(), stream);
  std::vector<reckon::device_span<double>> prefixes;
  std::vector<double> expected;
  for (std::size_t length = 1; length <= x.size(); ++length) {
    prefixes.push_back(x.first(length));
    expected.push_back(2.0 * static_cast<double>(length));
  }
  const graph sums(stream, [&] { reckon::sum(reckon::batch(prefixes), into(out)); });
  std::ranges::reverse(prefixes);
  reckon::sum(reckon::batch(prefixes), into(out)); // would overwrite a table in a shared buffer
  reckon::fill(x, 2);
  sums.launch(stream);
  CHECK(out.to_host() == expected);
}

TEST_CASE("a replay of axes, a gather and a large concat is right for any data - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  device_vector<double> x(count, stream);
  device_vector<int> indices(1, stream);
  device_vector<double> out(3, stream);
  const graph sums(
      stream,
      [&] {
        std::vector<reckon::device_span<double>> pieces;
        for (std::size_t first = 0; first < count; first += 500) {
          pieces.push_back(x.subspan(first, std::min<std::size_t>(500, count - first)));
        }
        reckon::sum(reckon::concat(pieces), into(out.first(1)));
        reckon::sum(reckon::axes(reckon::strided(x, {count}, {-1}, count - 1), 0),
                    into(out.subspan(1, 1)));
        reckon::max(reckon::gather(x, indices), into(out.subspan(2)));
      },
      false);
  for (const int index : {5, -1, 7}) {
    const auto values =
        testing::make_data<double>(family::tie, count, static_cast<unsigned>(index));
    reckon::copy(values, x);
    indices.set(0, index);
    sums.launch(stream);
    const double total = oracle::total(values, 1);
    CHECK(testing::same_bytes(
        out.to_host(),
        {total, total,
         index < 0 ? reckon::no_value<double> : values[static_cast<std::size_t>(index)]}));
  }
}

TEST_CASE("a replay reads the keys anew, whichever steps its data needs - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  for (const std::size_t bins : {2U, 10'000U}) {
    device_vector<double> x(count, stream);
    device_vector<int> keys(count, stream);
    device_vector<double> sums(bins, stream);
    device_vector<double> scattered(bins, stream);
    device_vector<double> accumulated(bins, stream);
    device_vector<std::size_t> first_bad(1, stream);
    reckon::accumulator_vector<double> totals(bins, stream);
    const auto work = [&] {
      reckon::sum(reckon::by_key(x, keys, bins), into(sums));
      reckon::fill(scattered, -0.0);
      reckon::scatter_add(x, keys, scattered, into(first_bad));
      totals.clear();
      reckon::launch(add_by_key, count, x, keys, totals);
      totals.values(into(accumulated));
      check_throws<cuda_error>([&] { return reckon::sum(reckon::by_key(x, keys, bins)); },
                               {"into"});
      check_throws<cuda_error>([&] { reckon::scatter_add(x, keys, sums); }, {"first_bad"});
      check_throws<cuda_error>([&] { return reckon::key_index(keys, bins); }, {"beforehand"});
      check_throws<cuda_error>([&] { return totals.values(); }, {"into"});
    };
    const graph step(stream, work, false);
    for (const family kind : testing::families) {
      const auto values = testing::make_data<double>(kind, count, 3);
      const std::size_t key = static_cast<std::size_t>(kind) * 997 % bins;
      reckon::copy(values, x);
      reckon::fill(keys, key);
      step.launch(stream);
      CAPTURE(bins, kind);
      const std::string right = testing::bits(oracle::total(values, 1));
      for (const auto* out : {&sums, &scattered, &accumulated}) {
        CHECK(testing::bits(out->get(key)) == right);
        CHECK(out->get((key + 1) % bins) == 0);
      }
    }
    keys.set(5, -1);
    step.launch(stream);
    CHECK((first_bad.get(0) == 5 && std::isnan(sums.get(0)) && std::isnan(accumulated.get(0))));
  }
}

TEST_CASE("graphs and direct calls at once do not share scratch - gpu", "[graphs]") {
  const auto capturing = reckon::stream::create();
  const std::vector streams{reckon::stream::create(), reckon::stream::create()};
  std::vector<device_vector<double>> inputs;
  std::vector<double> expected;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const auto values = testing::make_data<double>(family::cancelling, count, seed);
    inputs.emplace_back(values, capturing);
    expected.push_back(oracle::total(values, 1));
  }
  device_vector<double> out(3, capturing);
  capturing.synchronize();
  const graph first(capturing, [&] { reckon::sum(inputs[0], into(out.subspan(0, 1))); });
  const graph second(capturing, [&] { reckon::sum(inputs[1], into(out.subspan(1, 1))); });
  for (int i = 0; i < 200; ++i) {
    first.launch(streams[0]);
    second.launch(streams[1]);
    reckon::sum(inputs[2], into(out.subspan(2, 1)));
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(testing::same_bytes(out.to_host(), expected));
  }
}

TEST_CASE("copies, launches and temporary arrays are captured - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  reckon::pinned_vector<double> host(count);
  device_vector<double> x(count, stream);
  reckon::event captured;
  const graph step(
      stream,
      [&] {
        reckon::copy_async(host, x);
        device_vector<double> temporary(count, stream);
        reckon::fill(temporary, 1);
        reckon::axpy(2, x, temporary);
        reckon::launch(negate, count, temporary);
        reckon::copy(temporary, x);
        captured = reckon::copy_async(x, host);
      },
      false);
  check_throws<std::logic_error>([&] { captured.wait(); }, {"captured"});

  for (const double expected : {-1, 1, -3, 5}) {
    step.launch(stream);
    stream.synchronize();
    CHECK(reckon::sum(host) == expected * count);
  }
}

TEST_CASE("a replay of running sums and windows is right for any data - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  device_vector<double> x(count, stream);
  device_vector<double> sums(count, stream);
  device_vector<double> moving(count, stream);
  const graph both(
      stream,
      [&] {
        reckon::sum(reckon::windows_around(x, count, 0), into(moving));
        reckon::copy(x, sums);
        reckon::cumulative_sum(sums, sums);
      },
      false);
  for (const family kind : {family::cancelling, family::normal, family::tie, family::special}) {
    const auto values = testing::make_data<double>(kind, count, 1);
    auto right = oracle::running_sums<double, double>(values);
    right.erase(right.begin());
    reckon::copy(values, x);
    both.launch(stream);
    CHECK(testing::same_bytes(sums.to_host(), right));
    CHECK(testing::same_bytes(moving.to_host(), right));
  }
}

TEST_CASE("a running sum of integers is captured unless it must check for overflow - gpu",
          "[graphs]") {
  const auto stream = reckon::stream::create();
  device_vector<int> counts(3, 1, stream);
  device_vector<std::int64_t> wide(3, stream);
  const auto work = [&] {
    check_throws<cuda_error>([&] { reckon::cumulative_sum(counts, counts); },
                             {"cumulative_sum:", "into(out)"});
    reckon::cumulative_sum(counts, into(counts));
    reckon::cumulative_sum(counts, wide);
  };
  const graph sums(stream, work, false);
  sums.launch(stream);
  CHECK(wide.to_host() == std::vector<std::int64_t>{1, 3, 6});
}

TEST_CASE("what cannot be captured throws, and the capture goes on - gpu", "[graphs]") {
  const auto stream = reckon::stream::create();
  device_vector<double> x(3, 1, stream);
  device_vector<double> elsewhere(3, 5, reckon::stream::create());
  device_vector<double> dropped(1000, stream);
  const graph doubling(stream, [&] {
    check_throws<cuda_error>([&] { return reckon::sum(x); }, {"sum:", "graph", "into(out)"});
    check_throws<cuda_error>([&] { return x.to_host(); }, {"to_host:", "copy_async"});
    check_throws<cuda_error>([&] { x.set(0, 1); }, {"set:", "graph"});
    check_throws<cuda_error>([&] { stream.synchronize(); }, {"graph"});
    check_throws<cuda_error>([&] { x.resize(1000); }, {"resize:", "beforehand"});
    check_throws<cuda_error>([&] { reckon::add(x, elsewhere, x); }, {"add:", "capturing stream"});
    check_throws<cuda_error>([&] { reckon::copy(x, elsewhere); }, {"copy:", "capturing stream"});

    // Neither a free nor work on other streams belongs to the graph, or breaks it.
    dropped = {};
    CHECK(reckon::sum(elsewhere.clone()) == 15);
    CHECK(elsewhere.get(0) == 5);
    reckon::scale(x, 2);
  });
  doubling.launch(stream);
  doubling.launch(stream);
  CHECK(reckon::sum(x) == 12);
}

TEST_CASE("arrays dropped during captures do not pile up - gpu", "[graphs][memory]") {
  const auto stream = reckon::stream::create();
  device_vector<double> x(3, stream);
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  for (int i = 0; i < 20; ++i) {
    device_vector<char> dropped(free / 8, reckon::uninitialized, stream);
    const graph step(stream, [&] {
      dropped = {};
      reckon::fill(x, i);
    });
    step.launch(stream);
  }
  CHECK(x.get(0) == 19);
}
