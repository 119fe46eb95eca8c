// The CPU's steps for the routes that call the BLAS, as panel_plan::run() takes them.
#pragma once

#include <reckon/product/cpu/blas.hpp>
#include <reckon/product/cpu/encoding.hpp>
#include <reckon/product/cpu/finishing.hpp>
#include <reckon/product/route.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

template <floating Out, class Moduli>
struct plane_steps : plane_finisher<Out, Moduli> {
  static plane_format format_for(method how) {
    return {sizeof(double), sizeof(double),
            how == method::residues ? Moduli::most_terms : tuning::cpu_terms_by_norms,
            plane_multiple, plane_multiple};
  }

  void encode_left(const panel_side& side) const { encoder_of(this->product->left).encode(side); }
  void encode_right(const panel_side& side) const { encoder_of(this->product->right).encode(side); }

  void multiply(const panel_side& left, const panel_side& right, std::byte* sums) const {
    const panel_plan& panels = this->plan;
    for (std::size_t plane = 0; plane < panels.planes(); ++plane) {
      multiply_lines(panels.line_in<double>(left, plane, 0), left.lines,
                     panels.line_in<double>(right, plane, 0), panels.columns, panels.chunk,
                     panels.row_in<double>(sums, plane, 0));
    }
  }

private:
  template <class Term>
  [[nodiscard]] plane_encoder<Term, Moduli> encoder_of(const any_factor<Term>& factor) const {
    return {&factor, this->plan, this->system};
  }
};

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
