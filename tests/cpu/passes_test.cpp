#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/testing.hpp"

#include <reckon/cpu/reduce.hpp>
#include <reckon/reduction/sum.hpp>
#include <reckon/reduction/sum_of_squares.hpp>

#include <vector>

using namespace reckon::detail;
using testing::family;

TEMPLATE_TEST_CASE("the enclosure decides ordinary data, and the integers the rest", "[passes]",
                   float, double) {
  if (!has_vector_instructions()) {
    WARN("this processor never runs the lanes");
    return;
  }
  const auto decides = []<class R>(R, family kind) {
    const auto values = testing::make_data<TestType>(kind, 1'000'003, 5);
    const auto expected = testing::bits(oracle::total(values, R::format::degree));
    CHECK(testing::bits(on_cpu::second_pass<R>({values.data()}, values.size())) == expected);
    const auto answer = on_cpu::first_pass<R>({values.data()}, values.size());
    CHECK((!answer.decided || testing::bits(answer.value) == expected));
    return answer.decided;
  };
  for (const family kind : {family::normal, family::wide}) {
    CHECK(decides(sum_reduction<TestType>{}, kind));
    CHECK(decides(sum_of_squares_reduction<TestType>{}, kind));
  }
  CHECK_FALSE(decides(sum_reduction<TestType>{}, family::cancelling));
  CHECK_FALSE(decides(sum_of_squares_reduction<TestType>{}, family::square_tie));

  const std::vector<TestType> zeros(1000);
  CHECK(on_cpu::first_pass<sum_reduction<TestType>>({zeros.data()}, 1000).decided);
  CHECK(on_cpu::first_pass<sum_of_squares_reduction<TestType>>({zeros.data()}, 1000).decided);
}
