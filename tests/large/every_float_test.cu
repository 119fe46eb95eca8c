// Every float, for each function of one input. CUDA's function for doubles decides nearly all of
// them, since its error is a few last places of a double. MPFR decides those that are near to a
// tie.
#include "support/functions.hpp"

#include <reckon/reckon.hpp>

namespace {

constexpr std::size_t slice = std::size_t{1} << 28;
constexpr unsigned most_doubts = 1U << 16;

__device__ double by_cuda(unsigned function, double x) {
  switch (function) {
  case 0:
    return exp(x);
  case 1:
    return expm1(x);
  case 2:
    return log(x);
  case 3:
    return log1p(x);
  case 4:
    return rsqrt(x);
  case 5:
    return sin(x);
  case 6:
    return cos(x);
  case 7:
    return tanh(x);
  case 8:
    return erf(x);
  default:
    return erfc(x);
  }
}

struct float_numbered {
  __host__ __device__ float operator()(std::size_t bits) const {
    return reckon::detail::from_bits<float>(static_cast<std::uint32_t>(bits + first));
  }
  std::size_t first;
};

/// Lists the inputs whose results are not surely right. The first entry counts them.
struct list_doubts {
  float_numbered input;
  unsigned function;

  __device__ void operator()(std::size_t i, reckon::device_span<float> results,
                             reckon::device_span<unsigned> doubts) const {
    const double near = by_cuda(function, input(i));
    const auto is_result = [&](double factor) {
      return __float_as_uint(results[i]) ==
             (isnan(near) ? 0x7fc00000 : __float_as_uint(static_cast<float>(near * factor)));
    };
    if (!is_result(1 - 0x1p-47) || !is_result(1 + 0x1p-47)) {
      doubts[min(atomicAdd(doubts.data(), 1U) + 1, most_doubts)] = __float_as_uint(input(i));
    }
  }
};

} // namespace

TEST_CASE("every float is correctly rounded - gpu", "[math]") {
  reckon::device_vector<float> x(slice, reckon::uninitialized);
  unsigned number = 0;
  testing::for_each_function([&]<class Object>(std::string_view name, const Object& function) {
    if constexpr (!testing::takes_two<Object>) {
      reckon::device_vector<unsigned> doubts(most_doubts + 1);
      for (std::size_t first = 0; first >> 32 == 0; first += slice) {
        reckon::transform(reckon::indices(slice), x, float_numbered{first});
        reckon::transform(x, x, function);
        reckon::for_each_index(slice, list_doubts{{first}, number}, x, doubts);
      }
      ++number;
      const auto listed = doubts.to_host();
      CAPTURE(name);
      REQUIRE(listed[0] < most_doubts);
      std::vector<oracle::arguments> inputs;
      for (unsigned i = 1; i <= listed[0]; ++i) {
        inputs.push_back({std::bit_cast<float>(listed[i]), 0});
      }
      CHECK(testing::count_misrounded<gpu, float>(name, function, inputs) == 0);
    }
  });
  CHECK(number == 10);
}
