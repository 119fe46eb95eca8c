// The form of doubles<N> whose operations are vector instructions.
//
// Its member is a plain array, because nvcc allows no vector type in a function that a kernel may
// call. Its operations may be called from code that has no target attribute, and a caller that has
// one and is flattened keeps the values in registers.
#pragma once

#include <reckon/cpu/kernels/lanes.hpp>

namespace reckon::detail::on_cpu {

struct vector_doubles {
  static constexpr std::size_t size = lane_count;

  double at[size];

  RECKON_DETAIL_VECTOR_CODE static vector_doubles all(double x) { return of(in_every_lane(x)); }

  RECKON_DETAIL_VECTOR_CODE vector_doubles operator+(const vector_doubles& other) const {
    return of(add_nearest(get(), other.get()));
  }

  RECKON_DETAIL_VECTOR_CODE vector_doubles operator*(double by) const {
    return of(multiply_nearest(get(), in_every_lane(by)));
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE vector_doubles plus(const vector_doubles& x,
                                                              double by) const {
    return of(multiply_add(x.get(), in_every_lane(by), get()));
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE vector_doubles magnitudes() const {
    return of(absolute(get()));
  }

  RECKON_DETAIL_VECTOR_CODE vector_doubles add_with_errors(const vector_doubles& x) {
    lanes sum = get();
    const lanes errors = add_with_error(sum, x.get());
    store_lanes(&at[0], sum);
    return of(errors);
  }

private:
  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lanes get() const { return load_lanes(&at[0]); }

  RECKON_DETAIL_VECTOR_INLINE static vector_doubles of(lanes x) {
    vector_doubles made;
    store_lanes(&made.at[0], x);
    return made;
  }
};

} // namespace reckon::detail::on_cpu
