// The CPU reads a product's operands through function pointers. So its loops are compiled once for
// each type of output, and a user's functor stays out of the code that is compiled for AVX2.
#pragma once

#include <reckon/base/environment.hpp>
#include <reckon/base/parallel_for.hpp>
#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/cpu/kernels/record_block.hpp>
#include <reckon/product/operands.hpp>
#include <reckon/product/tuning.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

/// Calls work(i) for each i below `count`, in the default environment. Each takes about `terms`.
template <std::invocable<std::size_t> Work>
void for_each_task(std::size_t count, std::size_t terms, const Work& work) {
  const std::size_t grain = divide_up(tuning::terms_in_task, larger(terms, 1));
  parallel_for(count, grain, [&work](std::size_t begin, std::size_t end) {
    in_default_environment([&] {
      for (std::size_t i = begin; i < end; ++i) {
        work(i);
      }
    });
  });
}

/// Some neighbouring lines of one matrix, from position `begin` on.
struct line_block {
  matrix_index matrix;
  std::size_t first;
  std::size_t lines;
  std::size_t begin;
  std::size_t length;
};

/// Room for a line_block. One of the steps is 1.
template <class T>
struct block_room {
  T* data;
  std::size_t line_step;
  std::size_t inner_step;
};

template <class T, class Factor>
void read_block(const void* erased, const line_block& block, block_room<T> to) {
  const Factor from = *static_cast<const Factor*>(erased); // a copy, which no store can change
  const auto copy = [&](std::size_t runs, auto between, std::size_t to_between, std::size_t length,
                        auto within, std::size_t to_within) {
    auto first = from.steps.at(block.matrix, block.first, block.begin);
    for (std::size_t run = 0; run < runs; ++run, first = first + between) {
      auto at = first;
      T* const out = to.data + run * to_between;
      for (std::size_t i = 0; i < length; ++i, at = at + within) {
        out[i * to_within] = static_cast<T>(from[Factor::moved(from.sources, at)]);
      }
    }
  };
  if (block.lines == 1 || (block.length > 1 && from.steps.runs_along_lines())) {
    copy(block.lines, from.steps.line, to.line_step, block.length, from.steps.inner, to.inner_step);
  } else {
    copy(block.length, from.steps.inner, to.inner_step, block.lines, from.steps.line, to.line_step);
  }
}

/// Sets to[run * to_between + i] to from[run * between + i * within], in vector lanes. A step may
/// have wrapped around from below zero.
template <real Term>
[[gnu::noinline]] RECKON_DETAIL_VECTOR_CODE void
widen_in_lanes(const Term* from, std::size_t runs, std::size_t between, std::size_t length,
               std::size_t within, double* to, std::size_t to_between) {
  const auto at = [=](std::size_t run, std::size_t i) {
    return from + static_cast<std::ptrdiff_t>(run * between + i * within);
  };
  const std::size_t whole = length - length % lane_count;
  if (within == 1) {
    for (std::size_t run = 0; run < runs; ++run) {
      for (std::size_t i = 0; i < whole; i += lane_count) {
        prefetch_beyond(at(run, i), runs * between * sizeof(Term));
        store_lanes(to + run * to_between + i, load_lanes(at(run, i)));
      }
    }
  } else { // neighbouring runs share cache lines, so they go together
    for (std::size_t i = 0; i < whole; i += lane_count) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        prefetch_beyond(at(0, i + lane), tuning::elements_read_ahead * within * sizeof(Term));
      }
      for (std::size_t run = 0; run < runs; ++run) {
        store_lanes(to + run * to_between + i,
                    strided_lanes(at(run, i), static_cast<std::ptrdiff_t>(within)));
      }
    }
  }
  for (std::size_t i = whole; i < length; ++i) {
    for (std::size_t run = 0; run < runs; ++run) {
      to[run * to_between + i] = as_double(*at(run, i));
    }
  }
}

/// A factor or an addend of any type, whose elements a Term holds.
template <real Term>
struct any_factor {
  const void* erased;
  void (*read_doubles)(const void*, const line_block&, block_room<double>);
  void (*read_terms)(const void*, const line_block&, block_room<Term>);
  const Term* elements = nullptr; ///< if it is a plain array of Terms
  matrix_steps<1> steps{};        ///< in `elements`
  bool runs_along_lines;

  /// The factor must outlive this.
  template <class Factor>
  explicit any_factor(const Factor& own)
      : erased(&own), read_doubles(read_block<double, Factor>),
        read_terms(read_block<Term, Factor>), runs_along_lines(own.steps.runs_along_lines()) {
    if constexpr (std::same_as<Factor, plain_factor<Term>>) {
      elements = member<0>(own.sources).data;
      steps = own.steps;
    }
  }

  void read(const line_block& block, block_room<double> to) const {
    if (elements == nullptr || block.lines == 0 || block.length == 0 ||
        !has_vector_instructions()) {
      read_doubles(erased, block, to);
      return;
    }
    const Term* const first = elements + steps.at(block.matrix, block.first, block.begin).in[0];
    const std::size_t line = steps.line.in[0];
    const std::size_t inner = steps.inner.in[0];
    if (to.inner_step == 1) {
      on_cpu::widen_in_lanes(first, block.lines, line, block.length, inner, to.data, to.line_step);
    } else {
      on_cpu::widen_in_lanes(first, block.length, inner, block.lines, line, to.data, to.inner_step);
    }
  }

  [[nodiscard]] bool has_lines_in_place() const {
    return elements != nullptr && steps.inner.in[0] == 1;
  }

  /// Returns the elements of a block of one line, which are copied to `room` if they must be.
  const Term* line(const line_block& block, Term* room) const {
    if (has_lines_in_place()) {
      return elements + steps.at(block.matrix, block.first, block.begin).in[0];
    }
    read_terms(erased, block, {room, 0, 1});
    return room;
  }
};

template <floating Out>
struct any_product {
  using term = product_term<Out>;

  product_shape shape;
  any_factor<term> left;
  any_factor<term> right;
  any_factor<term> addend;
  bool has_addend;
  Out* out;
  matrix_steps<1> out_steps;

  template <class Product>
  static any_product of(const Product& p) {
    return {p.shape,
            any_factor<term>(p.left),
            any_factor<term>(p.right),
            any_factor<term>(p.addend),
            p.has_addend,
            p.out,
            p.out_steps};
  }

  /// Reads what matrix_product::addend_at() gives, for some outputs. Its positions are columns.
  void read_addends(const line_block& block, block_room<double> to) const {
    if (has_addend) {
      addend.read(block, to);
      return;
    }
    const double none = shape.inner != 0 ? negative_zero() : 0;
    const bool by_rows = to.inner_step == 1;
    for (std::size_t run = 0; run < (by_rows ? block.lines : block.length); ++run) {
      double* const first = to.data + run * (by_rows ? to.line_step : to.inner_step);
      for (std::size_t i = 0; i < (by_rows ? block.length : block.lines); ++i) {
        first[i] = none;
      }
    }
  }

  [[nodiscard]] double addend_at(const output_index& at) const {
    double value = 0;
    read_addends({at.matrix, at.row, 1, at.column, 1}, {&value, 1, 1});
    return value;
  }

  [[nodiscard]] Out& operator[](const output_index& at) const {
    return out[out_steps.at(at.matrix, at.row, at.column).in[0]];
  }
};

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop
