// The arithmetic that the kernels share with the host, and the CPU's lanes, each against MPFR.
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/testing.hpp"

#include <reckon/cpu/reduce.hpp>
#include <reckon/exact/enclosure.hpp>
#include <reckon/exact/limb_column.hpp>
#include <reckon/exact/long_accumulator.hpp>
#include <reckon/reduction/sum.hpp>
#include <reckon/reduction/sum_of_squares.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

using namespace reckon::detail;
using testing::bits;
using testing::family;

namespace {

template <class T>
bool holds(const enclosure<T>& bounds, const std::vector<T>& values, int degree) {
  double head = 0;
  if constexpr (std::same_as<T, double>) {
    head = bounds.head;
  }
  const bool claims = std::isfinite(head) && std::isfinite(bounds.down) && std::isfinite(bounds.up);
  return !claims || oracle::encloses(values, degree, head, bounds.down, bounds.up);
}

/// Calls test(values) on many short arrays of every family.
template <class T, class Test>
void for_many_arrays(const Test& test) {
  for (const family kind : testing::families) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      CAPTURE(kind, seed);
      test(testing::make_data<T>(kind, 1 + seed * seed % 211, seed));
    }
  }
}

template <class R, class Enclose>
void check_enclosures(const Enclose& enclose) {
  std::size_t decided = 0;
  std::size_t undecided = 0;
  for_many_arrays<typename R::element>([&](const auto& values) {
    const auto bounds = enclose(values);
    REQUIRE(holds(bounds, values, R::format::degree));
    const auto answer = R::decide(bounds);
    if (answer.decided) {
      REQUIRE(bits(answer.value) == bits(oracle::total(values, R::format::degree)));
    }
    ++(answer.decided ? decided : undecided);
  });
  CHECK(decided > 1500);
  CHECK(undecided > 50);
}

} // namespace

#define REDUCTION_TEST(name)                                                                       \
  TEMPLATE_TEST_CASE(name, "[exact]", sum_reduction<float>, sum_reduction<double>,                 \
                     sum_of_squares_reduction<float>, sum_of_squares_reduction<double>)

REDUCTION_TEST("merged enclosures hold the exact sum, and decide only rightly") {
  check_enclosures<TestType>([](const auto& values) {
    std::vector parts(3, TestType::estimate::empty());
    for (std::size_t i = 0; i < values.size(); ++i) {
      TestType::add(parts[i % parts.size()], values[i]);
    }
    parts[0].merge(parts[1]);
    parts[0].merge(parts[2]);
    return parts[0];
  });
}

REDUCTION_TEST("the CPU's error bound holds the exact sum, and decides only rightly") {
  if (!has_vector_instructions()) {
    WARN("this processor never runs the lanes");
    return;
  }
  check_enclosures<TestType>([](const auto& values) {
    return on_cpu::estimate_piece<TestType>({values.data()}, 0, values.size());
  });
}

REDUCTION_TEST("merged long accumulators round correctly") {
  for_many_arrays<typename TestType::element>([](const auto& values) {
    const std::size_t half = values.size() / 2;
    auto total = on_cpu::add_exactly<TestType>({values.data()}, 0, half);
    total.merge(on_cpu::add_exactly<TestType>({values.data()}, half, values.size()));
    REQUIRE(bits(TestType::finish(total)) == bits(oracle::total(values, TestType::format::degree)));
  });
}

REDUCTION_TEST("limbs are carried in time, at every shift") {
  using T = TestType::element;
  // Past the longest wait between two carries, of the float sum, only for its widest shift.
  const bool rare_carries = TestType::format::adds_between_carries > 4096;
  const std::size_t count = std::size_t{4} * TestType::format::adds_between_carries;
  for (int exponent = rare_carries ? 1 : 0; exponent < (rare_carries ? 2 : 52); ++exponent) {
    for (const T sign : {T{1}, T{-1}}) {
      const T value = sign * std::nextafter(std::ldexp(T{1}, exponent), T{0});
      const std::vector<T> values(count, value);
      auto total = on_cpu::add_exactly<TestType>({values.data()}, 0, count);
      const T term = oracle::total(std::vector{value}, TestType::format::degree);
      REQUIRE(bits(TestType::finish(total)) == bits(term * static_cast<T>(count)));
    }
  }
}

REDUCTION_TEST("a long accumulator holds 2^63 of the largest term") {
  using T = TestType::element;
  const std::vector<T> largest{std::numeric_limits<T>::max()};
  const std::vector<T> small{3};
  auto total = on_cpu::add_exactly<TestType>({largest.data()}, 0, 1);
  for (int i = 0; i < 63; ++i) {
    const auto same = total;
    total.merge(same);
  }
  auto negated = total;
  for (std::int64_t& limb : negated.limbs) {
    limb = -limb;
  }
  auto overflowed = total;
  CHECK(bits(TestType::finish(overflowed)) == bits(std::numeric_limits<T>::infinity()));
  total.merge(on_cpu::add_exactly<TestType>({small.data()}, 0, 1));
  total.merge(negated);
  CHECK(TestType::finish(total) == (TestType::format::degree == 1 ? 3 : 9));
}
