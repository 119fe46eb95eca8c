// More than 2^32 terms in one bin. The results are doubles, so that a single lost term changes
// them.
#include "support/testing.hpp"

#include <reckon/by_key.hpp>
#include <reckon/reckon.hpp>

#include <cstddef>
#include <vector>

namespace {

constexpr std::size_t count = (std::size_t{1} << 32) + 7;

struct one {
  __device__ float operator()(std::size_t /*i*/) const { return 1; }
};

struct last_apart {
  int key;

  __device__ int operator()(std::size_t i) const { return i + 1 == count ? key : 0; }
};

struct add_one {
  __device__ void operator()(std::size_t /*i*/, reckon::accumulator_span<float> bins) const {
    bins.add(0, 1.0F);
  }
};

} // namespace

TEST_CASE("a bin of more than 2^32 terms - gpu", "[huge]") {
  constexpr auto many = static_cast<double>(count - 1);
  const auto ones = reckon::map(one{}, reckon::indices(count));
  const auto bins = [&](int last_key) {
    return reckon::by_key(ones, reckon::map(last_apart{last_key}, reckon::indices(count)), 2);
  };
  CHECK(reckon::sum<double>(bins(1)) == std::vector{many, 1.0});
  CHECK(reckon::mean<double>(bins(1)) == std::vector{1.0, 1.0});
  CHECK(reckon::sum_of_squares<double>(bins(1)) == std::vector{many, 1.0});
  testing::check_throws<reckon::size_error>([&] { return reckon::sum<double>(bins(2)); },
                                            {"index 4294967302 is 2"});

  reckon::accumulator_vector<float> sums(1);
  reckon::for_each_index(count, add_one{}, sums);
  CHECK(sums.values<double>() == std::vector{many + 1});
}
