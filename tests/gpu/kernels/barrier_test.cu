// Tests for a race in pass two that is too brief to hit by chance. A tally that delays its merge
// widens the band.
#include "support/engine.hpp"
#include "support/testing.hpp"

#include <reckon/device_vector.hpp>
#include <reckon/gpu/kernels/whole_jobs.cuh>

#include <cstddef>

using namespace reckon::detail;

namespace {

struct late_count : kept_count {
  RECKON_HOST_DEVICE static constexpr late_count empty() { return {}; }

  /// The delays set the order of the merges: the first block's first warp, then the whole second
  /// block, then the first block's other warps.
  __device__ void atomic_merge(const late_count& other) {
    const long long turn = blockIdx.x != 0 ? 1 : threadIdx.x != 0 ? 3 : 0;
    for (const long long start = clock64(); clock64() - start < turn * 2'000'000;) {
    }
    atomic_add(count, other.count);
  }
};

/// This reduction has a sum only so that it has a pass two.
struct late_reduction : needs_elements<1> {
  using result = std::size_t;
  using parts = part_list<sum_of_values<float, float>, tally_part<late_count>>;

  template <class Sum>
  RECKON_HOST_DEVICE static answer<result> finish(std::size_t /*count*/, const Sum& /*sum*/,
                                                  const late_count& counted) {
    return {counted.count};
  }
};

} // namespace

TEST_CASE("a block of pass two reports only once all its warps have merged - gpu", "[passes]") {
  const reckon::device_vector<float> x(100'000);
  const auto input = testing::input_at(x.data(), x.size());
  on_gpu::whole_totals source("", operand_of("", x).where, late_reduction{}, input);
  source.plan.exact_blocks = 2;
  CHECK(member<1>(source.exact()).count == x.size());
}
