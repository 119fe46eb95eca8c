// The kernels' index arithmetic, run on the host.
#include "support/testing.hpp"

#include <reckon/gpu/packs.hpp>
#include <reckon/gpu/tiles.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

using namespace reckon::detail;

namespace {

/// Each element is its own index.
struct counter {
  std::vector<int> visits;
  int room = 0;
  bool overran = false;

  void reserve(int terms) { room = terms; }

  void add(double index) {
    ++visits.at(static_cast<std::size_t>(index));
    overran = overran || --room < 0;
  }
};

} // namespace

TEMPLATE_TEST_CASE("the threads of any grid visit each element once", "[tiles]", float, double) {
  using tiles = tiling<TestType, 8, 4>;
  std::vector<TestType> values(5 * tiles::tile_size + 8);
  std::iota(values.begin(), values.end(), TestType{0});

  for (std::size_t offset = 0; offset < 4; ++offset) {
    for (std::size_t count = 0; count <= 5 * tiles::tile_size; ++count) {
      for (const unsigned blocks : {1U, 2U, 3U, 7U}) {
        const TestType* first = values.data() + offset;
        const auto shape = tiles::layout::of(first, count);
        counter seen{std::vector<int>(values.size())};
        for (unsigned i = 0; i < blocks * tiles::threads; ++i) {
          tiles::visit({first}, shape, {i % tiles::threads, i / tiles::threads, blocks}, seen);
        }
        std::vector<int> once(values.size());
        std::fill_n(once.data() + offset, count, 1);
        CAPTURE(offset, count, blocks);
        REQUIRE((seen.visits == once && !seen.overran));
        REQUIRE((shape.packs == 0 || starts_a_pack<tiles::width>(first + shape.head)));
      }
    }
  }
}

TEST_CASE("a layout indexes with 64 bits", "[tiles]") {
  alignas(16) const float anchor[2] = {};
  constexpr std::size_t count = (std::size_t{1} << 40) + 5;
  const auto shape = pack_layout<4>::of(&anchor[1], count);
  CHECK(shape.head == 3);
  CHECK(shape.singles == 5);
  CHECK(shape.index_of_pack(shape.packs - 1) == count - 6);
  CHECK(shape.index_of_single(4) == count - 1);
}
