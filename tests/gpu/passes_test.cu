// Each kernel alone, on grids that the library would not choose.
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/testing.hpp"

#include <reckon/device_vector.hpp>
#include <reckon/sum.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <vector>

using namespace reckon::detail;
using testing::bits;
using testing::family;

namespace {

template <class R>
on_gpu::reduction_job<R> job_for(const reckon::device_vector<typename R::element>& x,
                                 on_gpu::grid_plan plan) {
  const place<gpu> where = operand_of("", x).where;
  return {where, &on_gpu::device_state::of("", where), {x.data()}, x.size(), plan};
}

/// Returns the families that pass one ever left undecided.
template <class R>
std::set<family> check_passes() {
  using T = R::element;
  constexpr auto most_estimate = static_cast<unsigned>(on_gpu::estimate_pass<R>::most_blocks);
  constexpr auto most_exact = static_cast<unsigned>(on_gpu::exact_pass<R>::most_blocks);
  std::set<family> undecided;
  reckon::device_vector<T> out(1);
  for (const family kind : testing::families) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const auto values = testing::make_data<T>(kind, 300'007, seed);
      const reckon::device_vector x(values);
      const std::string expected = bits(oracle::total(values, R::format::degree));
      for (const auto plan :
           {on_gpu::grid_plan{1, 1}, {2, 3}, {7, 5}, {most_estimate, most_exact}}) {
        CAPTURE(kind, seed, plan.estimate_blocks);
        const auto first = job_for<R>(x, {plan.estimate_blocks, 0}).to_host();
        if (first.decided) {
          REQUIRE(bits(first.value) == expected);
        } else {
          undecided.insert(kind);
        }
        // With no pass one, as on a card whose doubles are slow.
        const auto second = job_for<R>(x, {0, plan.exact_blocks});
        REQUIRE(bits(second.to_host().value) == expected);
        out.set(0, 7);
        second.to_device(out.data());
        REQUIRE(bits(out.get(0)) == expected);
      }
    }
  }
  return undecided;
}

} // namespace

TEST_CASE("any grid gives the same bits, and both passes are reached - gpu", "[passes]") {
  testing::for_each_real([]<class T>(T) {
    const auto sums = check_passes<sum_reduction<T>>();
    const auto squares = check_passes<sum_of_squares_reduction<T>>();
    for (const family kind : {family::normal, family::wide, family::zeros}) {
      CHECK_FALSE(sums.contains(kind));
      CHECK_FALSE(squares.contains(kind));
    }
    CHECK(sums.contains(family::cancelling));
    CHECK(sums.contains(family::tie));

    // The squares sum to a hair above the tie between 1 and its successor.
    const auto x = std::same_as<T, float> ? std::vector<T>{1, 0x1p-12F, 0x1p-70F}
                                          : std::vector<T>{1, 0x1p-27F, 0x1p-27F, 0x1p-70F};
    const reckon::device_vector near_tie(x);
    CHECK_FALSE(job_for<sum_of_squares_reduction<T>>(near_tie, {1, 0}).to_host().decided);
    CHECK(reckon::sum_of_squares(near_tie) == 1 + std::numeric_limits<T>::epsilon());
  });
}

// Small enough for compute-sanitizer's racecheck.
TEST_CASE("each kernel takes every step on a few blocks - gpu", "[passes][kernels]") {
  const auto check = []<class R>(R) {
    const auto values = testing::make_data<typename R::element>(family::normal, 40'001, 1);
    const reckon::device_vector x(values);
    for (const auto plan : {on_gpu::grid_plan{1, 0}, {3, 0}, {0, 1}, {0, 3}}) {
      CHECK(bits(job_for<R>(x, plan).to_host().value) ==
            bits(oracle::total(values, R::format::degree)));
    }
  };
  testing::for_each_real([&]<class T>(T) {
    check(sum_reduction<T>{});
    check(sum_of_squares_reduction<T>{});
  });
}

TEST_CASE("a column is carried in time, and so is the largest grid's total - gpu", "[passes]") {
  // 2^24 terms with every bit set, on few blocks and on the most, at many shifts.
  constexpr std::size_t count = 1U << 24;
  for (int exponent = 0; exponent < 52; exponent += 3) {
    const double value = std::ldexp(1 - 0x1p-53, exponent);
    const reckon::device_vector<double> x(count, value);
    for (const unsigned blocks : {4U, 2000U}) {
      CHECK(job_for<sum_reduction<double>>(x, {0, blocks}).to_host().value == value * count);
      CHECK(job_for<sum_of_squares_reduction<double>>(x, {0, blocks}).to_host().value ==
            value * value * count);
    }
  }
}
