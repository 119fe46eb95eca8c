// The CPU back end's matrix products. The comments on products<cpu> are the contract for both.
#pragma once

#include <reckon/base/temporary_array.hpp>
#include <reckon/cpu/runtime/runtime.hpp>
#include <reckon/product/cpu/planes.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Returns each route's share of undecided outputs, as route_planner::choose() wants it.
template <class Moduli, floating Out>
for_each_route<Moduli> sampled_misses(const any_product<Out>& product,
                                      const for_each_route<Moduli>& constants) {
  const std::size_t inner = product.shape.inner;
  const std::size_t samples = clamped(product.shape.outputs() / tuning::outputs_for_a_sample,
                                      tuning::least_cpu_samples, tuning::most_cpu_samples);
  for_each_route<Moduli> misses{};
  std::mutex mutex;
  on_cpu::for_each_task(samples, tuning::terms_in_task, [&](std::size_t sample) {
    const output_index at = sampled_output(product.shape, sample);
    const auto for_each_term = [&](const auto& visit) {
      double a[tuning::copied_records];
      double b[tuning::copied_records];
      for (std::size_t begin = 0; begin < inner; begin += tuning::copied_records) {
        const std::size_t length = smaller(tuning::copied_records, inner - begin);
        product.left.read({at.matrix, at.row, 1, begin, length}, {&a[0], 0, 1});
        product.right.read({at.matrix, at.column, 1, begin, length}, {&b[0], 0, 1});
        for (std::size_t l = 0; l < length; ++l) {
          visit(a[l], b[l]);
        }
      }
    };
    sample_sums sums{};
    std::size_t position = 0;
    for_each_term([&sums, &position](double a, double b) { sums.add(a, b, position++); });
    sample_depths depths{};
    for_each_term([&sums, &depths](double a, double b) {
      ++depths.count_for(sums, 0, a);
      ++depths.count_for(sums, 1, b);
    });
    const double addend = product.addend_at(at);
    const std::scoped_lock lock(mutex);
    for (unsigned way = 0; way <= Moduli::most; ++way) {
      misses.fields[way] +=
          chance_of_miss<Out>(sums, depths, addend, inner, way == 0, constants.fields[way]) /
          static_cast<double>(samples);
    }
  });
  return misses;
}

/// The tests also use this with the GPU's moduli.
template <floating Out, class Moduli = double_moduli>
class product_worker {
public:
  product_worker(call_name call, const any_product<Out>& first, int element_bits,
                 const product_settings& settings) {
    if (first.shape.inner == 0) {
      return;
    }
    in_default_environment([this, &first, element_bits, &settings] {
      const double error =
          shorter_than_double<Out>
              ? norm_error(panel_plan(first.shape, steps::format_for(method::by_norms), 1))
              : 0;
      const route_planner<Moduli> planner{first.shape,
                                          element_bits,
                                          precision_of<Out>,
                                          shorter_than_double<Out> ? tuning::cpu_narrow_costs
                                                                   : tuning::cpu_wide_costs,
                                          error,
                                          shorter_than_double<Out>};
      way_ = settings.is_forced
                 ? settings.forced
                 : planner.choose([] { return true; },
                                  [&first](const auto& open) {
                                    return on_cpu::sampled_misses<Moduli>(first, open);
                                  });
    });
    if (way_.how != method::direct) {
      plan_ = {first.shape, steps::format_for(way_.how), larger(way_.moduli, 1)};
      if (plan_.fits_in(smaller(settings.most_scratch, tuning::cpu_product_scratch))) {
        scratch_ = {call, plan_.bytes(), {}};
      } else {
        way_ = {};
      }
    }
  }

  void run(const any_product<Out>& product) const {
    if (way_.how == method::direct) {
      on_cpu::multiply_directly(product);
      return;
    }
    const steps own{
        {&product, plan_,
         way_.how == method::residues ? &residue_system<Moduli>::of(way_.moduli) : nullptr}};
    in_default_environment(
        [this, &product, &own] { plan_.run(product.shape, scratch_.data(), own); });
  }

private:
  using steps = plane_steps<Out, Moduli>;

  route way_;
  panel_plan plan_;
  temporary_array<std::byte, cpu> scratch_;
};

} // namespace reckon::detail::on_cpu

namespace reckon::detail {

template <>
struct RECKON_DETAIL_LOCAL products<cpu> {
  /// Computes matrix_products that have one shape, and at least one output. The constructor chooses
  /// the route from the first of them, and takes all the memory that is needed. Only it may wait.
  template <class Product, class Out = Product::result>
  struct worker {
    on_cpu::product_worker<Out> erased;

    worker(call_name call, const place<cpu>& /*where*/, const Product& first,
           const product_settings& settings)
        : erased(call, on_cpu::any_product<Out>::of(first), precision_of<typename Product::element>,
                 settings) {}

    void run(const Product& product) const { erased.run(on_cpu::any_product<Out>::of(product)); }
  };
};

} // namespace reckon::detail
#pragma GCC visibility pop
