// The kernels' index arithmetic, run on the host.
#include "support/testing.hpp"

#include <reckon/gpu/kernels/packs.hpp>
#include <reckon/gpu/kernels/tiles.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

using namespace reckon::detail;

namespace {

/// Counts the visits to each index, and checks that each element's value equals its index.
struct counter {
  std::size_t per_thread;
  std::vector<int> visits;
  bool right = true;

  template <class ForEach>
  void add_tile(const ForEach& for_each) {
    std::size_t room = per_thread;
    for_each([&](std::size_t index, auto... elements) {
      ++visits.at(index);
      right = right && room-- > 0 && ((static_cast<std::size_t>(elements) == index) && ...);
    });
  }
};

constexpr std::size_t most = 700;

template <std::size_t Bytes, class... Sources>
void check_visits(Sources... sources) {
  using tiles = tiling<tuple<Sources...>, Bytes>;
  for (std::size_t begin = 0; begin < 4; ++begin) {
    for (std::size_t end = begin; end <= most; ++end) {
      for (const auto& [threads, blocks] : {std::pair{1U, 1U}, {2U, 1U}, {8U, 2U}, {4U, 3U}}) {
        counter seen{tiles::per_thread, std::vector<int>(most)};
        counter briefly = seen;
        for (unsigned i = 0; i < blocks * threads; ++i) {
          const thread_position at{i % threads, threads, i / threads, blocks};
          tiles::visit(tuple_of(sources...), begin, end, at,
                       [&seen](const auto& for_each) { seen.add_tile(for_each); });
          tiles::template visit<true>(
              tuple_of(sources...), begin, end, at,
              [&briefly](const auto& for_each) { briefly.add_tile(for_each); });
        }
        std::vector<int> once(most);
        std::fill(once.data() + begin, once.data() + end, 1);
        CAPTURE(begin, end, threads, blocks);
        REQUIRE((seen.visits == once && seen.right));
        REQUIRE((briefly.visits == once && briefly.right));
      }
    }
  }
}

} // namespace

TEST_CASE("the threads of any grid visit each element once, in each source", "[tiles]") {
  std::vector<float> floats(most);
  std::vector<double> doubles(most + 1);
  std::vector<short> pairs(2 * most);
  std::iota(floats.begin(), floats.end(), 0.0F);
  std::iota(doubles.begin(), doubles.end(), -1.0);
  std::ranges::generate(pairs, [next = 0]() mutable { return static_cast<short>(next++ / 2); });

  check_visits<64>(array_source<float>{floats.data()});
  check_visits<128>(array_source<double>{&doubles[1]});
  check_visits<256>(array_source<double>{&doubles[1]});
  check_visits<64>(index_source{0, 1}, array_source<float>{floats.data()},
                   array_source<double>{&doubles[1]});
  check_visits<64>(strided_source<short>{pairs.data(), 2});
  check_visits<64>(index_source{0, 1});
}

TEST_CASE("a thread alone visits each element of its lines once, in order", "[tiles]") {
  using sources = tuple<index_source>;
  const sources lines[] = {tuple_of(index_source{0, 1}), tuple_of(index_source{100, 1})};
  for (unsigned count = 0; count < 20; ++count) {
    std::vector<std::size_t> seen[2];
    tiling<sources, 64>::visit_alone(lines, 3, count,
                                     [&](unsigned line, std::size_t index, std::size_t element) {
                                       REQUIRE(element == index + std::size_t{100} * line);
                                       seen[line].push_back(index);
                                     });
    std::vector<std::size_t> expected(count);
    std::iota(expected.begin(), expected.end(), 3);
    CHECK((seen[0] == expected && seen[1] == expected));
  }
}

TEST_CASE("a layout indexes with 64 bits", "[tiles]") {
  alignas(16) const float anchor[2] = {};
  constexpr std::size_t count = (std::size_t{1} << 40) + 5;
  const auto shape = pack_layout<4>::of(&anchor[1], count);
  CHECK(shape.before == 3);
  CHECK(shape.singles == 5);
  CHECK(shape.index_of_pack(shape.packs - 1) == count - 6);
  CHECK(shape.index_of_single(4) == count - 1);
}
