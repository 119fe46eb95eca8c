// With -rdc=true, every kind of kernel must link with a functor that calls into another file.
#include <reckon/by_key.hpp>
#include <reckon/reckon.hpp>

#include <cstddef>
#include <vector>

__device__ double hungry(double x);

namespace {

struct calls_hungry {
  __device__ double operator()(double x) const { return hungry(x); }
};

} // namespace

int main() { // NOLINT(bugprone-exception-escape)
  constexpr std::size_t side = 1000;
  reckon::device_vector<double> x(side * side, 3);
  reckon::transform(x, x, calls_hungry{});
  const auto mapped = reckon::map(calls_hungry{}, x);
  const auto column_sums = reckon::sum(reckon::columns(reckon::row_major(mapped, side, side)));
  const reckon::device_vector<int> keys(x.size());
  return reckon::sum(mapped) == 3 * side * side &&
                 reckon::sum(reckon::by_key(mapped, keys, 9000))[0] == 3 * side * side &&
                 reckon::cumulative_sum(mapped).get(9) == 30 &&
                 reckon::sum(reckon::windows(mapped, 2))[0] == 6 &&
                 column_sums == std::vector(side, 3.0 * side)
             ? 0
             : 1;
}
