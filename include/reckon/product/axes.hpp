// The axes of a matrix product: checks that the shapes fit together, and merges axes so that a back
// end sees as few matrices as possible.
#pragma once

#include <reckon/array/operand.hpp>
#include <reckon/product/operands.hpp>
#include <reckon/view/axis_order.hpp>

#include <span>
#include <stdexcept>

namespace reckon::detail {

/// The shapes of a product, by the rules of numpy.matmul.
struct product_extents {
  tensor_shape result;
  unsigned batch_rank = 0; ///< the result's first axes are these
  bool has_rows;           ///< false if the left factor is a vector
  bool has_columns;
  std::size_t inner = 0;

  /// Throws size_error unless the factors can be multiplied.
  product_extents(call_name call, const tensor_shape& left, const tensor_shape& right)
      : has_rows(left.rank > 1), has_columns(right.rank > 1) {
    const auto refuse = [&](const auto&... why) {
      fail<size_error>(call, "the shapes ", left.name(), " and ", right.name(),
                       " cannot be multiplied: ", why...);
    };
    if (left.rank == 0 || right.rank == 0) {
      refuse("a factor needs at least one axis");
    }
    inner = left.extents[left.rank - 1];
    if (const std::size_t other = right.extents[right.rank - (has_columns ? 2 : 1)];
        other != inner) {
      refuse("a row of the first has ", inner, " elements, but a column of the second has ", other);
    }
    batch_rank = larger<unsigned>(larger<unsigned>(left.rank, right.rank), 2) - 2;
    result.rank = batch_rank;
    for (unsigned k = 0; k < batch_rank; ++k) {
      const auto extent_in = [this, k](const tensor_shape& own) {
        return k + own.rank >= batch_rank + 2 ? own.extents[k + own.rank - batch_rank - 2] : 1;
      };
      result.extents[k] = extent_in(left) == 1 ? extent_in(right) : extent_in(left);
      if (extent_in(right) != 1 && extent_in(right) != result.extents[k]) {
        refuse("before the last two axes, each extent must be the same or 1");
      }
    }
    if (has_rows) {
      result.extents[result.rank++] = left.extents[left.rank - 2];
    }
    if (has_columns) {
      result.extents[result.rank++] = right.extents[right.rank - 1];
    }
  }

  /// The result of two vectors has no axes. Its output may also be an array of one element.
  void check_output(call_name call, const tensor_shape& out) const {
    if (!out.has_extents_of(result) && (result.rank != 0 || out.size() != 1)) {
      fail<size_error>(
          call, "the product has the shape ", result.name(), ", but the output has ", out.name(),
          out.rank == 1 && result.rank > 1 ? "; say how it is laid out, as in row_major(c, m, n)"
                                           : "");
    }
  }

  void check_addend(call_name call, const tensor_shape& addend) const {
    bool fits = addend.rank <= larger<unsigned>(result.rank, 1);
    for (unsigned k = 1; fits && k <= addend.rank; ++k) {
      const std::size_t extent = addend.extents[addend.rank - k];
      fits = extent == 1 || (k <= result.rank && extent == result.extents[result.rank - k]);
    }
    if (!fits) {
      fail<size_error>(call, "the product has the shape ", result.name(), ", but the addend has ",
                       addend.name(),
                       "; counting from the last axis, each extent must be the same or 1");
    }
  }
};

/// A number for each axis of a product.
struct axis_numbers {
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t inner = 0;
  std::size_t batch[most_axes] = {}; ///< with the fastest axis first

  friend bool operator==(const axis_numbers&, const axis_numbers&) = default;
};

enum class operand_role : std::uint8_t { left, right, result };

/// One of the arrays that a product reads or writes. Along an axis that it lacks, its step is 0.
struct array_steps {
  operand_role role;
  std::size_t first;
  axis_numbers steps;

  array_steps(const product_extents& all, operand_role its_role, const tensor_shape& shape)
      : role(its_role), first(shape.offset) {
    unsigned left = shape.rank;
    const auto next = [&](bool is_there = true) {
      return is_there && left > 0 ? static_cast<std::size_t>(shape.strides[--left]) : 0;
    };
    steps.column = next(role != operand_role::left && all.has_columns);
    steps.inner = next(role != operand_role::result);
    steps.row = next(role != operand_role::right && all.has_rows);
    for (unsigned k = 0; k < all.batch_rank; ++k) {
      steps.batch[k] = next();
    }
  }
};

/// The extents of a product, with the steps of all its arrays. Making it merges axes, and changes
/// those steps to match. For example, a batch of matrices times one matrix becomes a single
/// product.
class product_axes {
public:
  product_axes(const product_extents& all, std::span<array_steps> arrays) : arrays_(arrays) {
    const std::size_t* const given = &all.result.extents[0];
    extents_.row = all.has_rows ? given[all.batch_rank] : 1;
    extents_.column = all.has_columns ? given[all.result.rank - 1] : 1;
    extents_.inner = all.inner;
    for (unsigned k = 0; k < all.batch_rank; ++k) {
      const std::size_t extent = extents_.batch[k] = given[all.batch_rank - 1 - k];
      const auto row = [](axis_numbers& n) -> std::size_t& { return n.row; };
      const auto column = [](axis_numbers& n) -> std::size_t& { return n.column; };
      const auto last = [this](axis_numbers& n) -> std::size_t& { return n.batch[rank_ - 1]; };
      if (extent != 1 && !(is_constant(k, operand_role::right) && merges(k, row)) &&
          !(is_constant(k, operand_role::left) && merges(k, column)) &&
          !(rank_ > 0 && merges(k, last))) {
        extents_.batch[rank_] = extent;
        for (array_steps& array : arrays) {
          array.steps.batch[rank_] = array.steps.batch[k];
        }
        ++rank_;
      }
    }
  }

  /// Returns the shape of one slab, which is as much of the batch as a back end takes at once.
  [[nodiscard]] product_shape shape() const {
    return {extent(0) * extent(1) * extent(2),
            extents_.row,
            extents_.column,
            extents_.inner,
            {divisor::of(extent(0)), divisor::of(extent(1))}};
  }

  [[nodiscard]] std::size_t slabs() const {
    std::size_t count = 1;
    for (unsigned k = batch_axes; k < rank_; ++k) {
      count *= extents_.batch[k];
    }
    return count;
  }

  /// Returns the steps, within one slab, of the arrays from number `first` on.
  template <std::size_t Arrays>
  [[nodiscard]] matrix_steps<Arrays> steps(std::size_t first, std::size_t slab) const {
    matrix_steps<Arrays> made{};
    for (std::size_t i = 0; i < Arrays; ++i) {
      const auto& [role, start, own] = arrays_[first + i];
      made.first.in[i] = start;
      made.line.in[i] = role == operand_role::right ? own.column : own.row;
      made.inner.in[i] = role == operand_role::result ? own.column : own.inner;
      std::size_t rest = slab;
      for (unsigned k = 0; k < rank_; ++k) {
        if (k < batch_axes) {
          made.batch[k].in[i] = own.batch[k];
        } else {
          made.first.in[i] += rest % extents_.batch[k] * own.batch[k];
          rest /= extents_.batch[k];
        }
      }
    }
    return made;
  }

private:
  [[nodiscard]] std::size_t extent(unsigned k) const { return k < rank_ ? extents_.batch[k] : 1; }

  /// Whether a factor is the same all along batch axis `k`.
  [[nodiscard]] bool is_constant(unsigned k, operand_role role) const {
    bool constant = true;
    for (const array_steps& array : arrays_) {
      constant = constant && (array.role != role || array.steps.batch[k] == 0);
    }
    return constant;
  }

  /// Makes batch axis `k` part of the axis that `other` picks, if in every array it continues that,
  /// or in every array that continues it.
  template <class Pick>
  bool merges(unsigned k, const Pick& other) {
    const std::size_t before = other(extents_);
    bool is_slower = before != 1;
    bool is_faster = true;
    for (array_steps& array : arrays_) {
      is_slower = is_slower && array.steps.batch[k] == before * other(array.steps);
      is_faster = is_faster &&
                  (before == 1 || other(array.steps) == extents_.batch[k] * array.steps.batch[k]);
    }
    if (!is_slower && !is_faster) {
      return false;
    }
    for (array_steps& array : arrays_) {
      other(array.steps) = is_slower ? other(array.steps) : array.steps.batch[k];
    }
    other(extents_) *= extents_.batch[k];
    return true;
  }

  std::span<array_steps> arrays_;
  axis_numbers extents_;
  unsigned rank_ = 0;
};

/// Returns the addresses from a tensor's lowest element to its highest.
template <class T>
address_range addresses_reached(const T* data, const tensor_shape& shape) {
  std::size_t lowest = shape.offset;
  std::size_t highest = shape.offset;
  for (unsigned k = 0; k < shape.rank; ++k) {
    (shape.strides[k] < 0 ? lowest : highest) +=
        (shape.extents[k] - 1) * static_cast<std::size_t>(shape.strides[k]);
  }
  const auto start = reinterpret_cast<std::uintptr_t>(data);
  return {start + lowest * sizeof(T),
          start + (shape.size() != 0 ? highest + 1 : lowest) * sizeof(T)};
}

/// Throws unless each stride of an output steps over all that its shorter strides reach.
inline void check_distinct_outputs(call_name call, const tensor_shape& out) {
  const axis_order order = axis_order::of_memory(out, every_axis);
  std::size_t reach = 0;
  for (unsigned k = 0; k < order.count; ++k) {
    const std::size_t step = order.distance(out, k);
    if (step == npos || step <= reach) {
      fail<std::invalid_argument>(call, "the output's strides overlap, so several results could go "
                                        "to one element");
    }
    reach += step * (out.extents[order.axes[k]] - 1);
  }
}

} // namespace reckon::detail
