// The form of doubles<N> whose operations are vector instructions.
//
// Its member is a plain array, because nvcc allows no vector type in a function that a kernel may
// call. Its operations may be called from code that has no target attribute, and a caller that has
// one and is flattened keeps the values in registers.
#pragma once

#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/exact/doubles.hpp>

namespace reckon::detail::on_cpu {

struct vector_doubles {
  using self = vector_doubles;
  static constexpr std::size_t size = lane_count;

  double at[size];

  vector_doubles() = default;
  ~vector_doubles() = default;
  RECKON_DETAIL_VECTOR_CODE vector_doubles(double x) { store_lanes(&at[0], in_every_lane(x)); }

#ifndef __CUDA_ARCH__
  // g++ would copy the array in halves, through memory, which is several times slower. nvcc wants
  // these to suit device code too, because it takes the copies of a struct of them for such code.
  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE RECKON_DETAIL_VECTOR_CODE vector_doubles(const self& other) noexcept {
    copy(other);
  }

  RECKON_DETAIL_ANY_SPACE
  RECKON_HOST_DEVICE RECKON_DETAIL_VECTOR_CODE self& operator=(const self& other) noexcept {
    copy(other);
    return *this;
  }
#endif

  RECKON_DETAIL_VECTOR_INLINE void copy(const self& other) { store_lanes(&at[0], other.get()); }

  [[nodiscard]] RECKON_DETAIL_VECTOR_INLINE lanes get() const { return load_lanes(&at[0]); }

  RECKON_DETAIL_VECTOR_INLINE static self of(lanes x) {
    self made;
    store_lanes(&made.at[0], x);
    return made;
  }

  RECKON_DETAIL_VECTOR_CODE friend self operator+(const self& a, const self& b) {
    return of(add_nearest(a.get(), b.get()));
  }

  RECKON_DETAIL_VECTOR_CODE friend self operator-(const self& a, const self& b) {
    return of(subtract_nearest(a.get(), b.get()));
  }

  RECKON_DETAIL_VECTOR_CODE friend self operator*(const self& a, const self& b) {
    return of(multiply_nearest(a.get(), b.get()));
  }

  RECKON_DETAIL_VECTOR_CODE friend self operator-(const self& a) {
    return of_bits(to_bits(a.get()) ^ ieee<double>::sign_bit);
  }

  RECKON_DETAIL_VECTOR_CODE friend self fused(const self& a, const self& b, const self& c) {
    return of(multiply_add(a.get(), b.get(), c.get()));
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE self plus(const self& x, double by) const {
    return fused(x, by, *this);
  }

  RECKON_DETAIL_VECTOR_CODE friend self if_below(const self& a, const self& b, const self& then,
                                                 const self& otherwise) {
    return of(chosen_if_below(a.get(), b.get(), then.get(), otherwise.get()));
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE self magnitudes() const { return of(absolute(get())); }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE self inverses() const {
    return of(divide(in_every_lane(1), get()));
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE self rough_inverse_roots() const {
    return of(root_nearest(get())).inverses();
  }

  RECKON_DETAIL_VECTOR_CODE self add_with_errors(const self& x) {
    lanes sum = get();
    const lanes errors = add_with_error(sum, x.get());
    store_lanes(&at[0], sum);
    return of(errors);
  }

  RECKON_DETAIL_VECTOR_CODE self operator&(std::uint64_t mask) const {
    return of_bits(to_bits(get()) & mask);
  }
  RECKON_DETAIL_VECTOR_CODE self operator^(const self& other) const {
    return of_bits(to_bits(get()) ^ to_bits(other.get()));
  }
  RECKON_DETAIL_VECTOR_CODE self operator<<(int places) const {
    return of_bits(to_bits(get()) << places);
  }
  RECKON_DETAIL_VECTOR_CODE self operator>>(int places) const {
    return of_bits(to_bits(get()) >> places);
  }

  [[nodiscard]] RECKON_DETAIL_VECTOR_CODE self bits_plus(std::uint64_t more) const {
    return of_bits(to_bits(get()) + more);
  }

  RECKON_DETAIL_VECTOR_CODE void look_up(const two_doubles* table, self& firsts,
                                         self& seconds) const {
    const lane_bits index = to_bits(get());
    const auto pair_at = [table](std::uint64_t i) { return &table[i].first; };
    lanes even = load_pairs(pair_at(index[0]), pair_at(index[size - 2]));
    lanes odd = load_pairs(pair_at(index[1]), pair_at(index[size - 1]));
    transpose_pairs(even, odd);
    firsts = of(even);
    seconds = of(odd);
  }

private:
  RECKON_DETAIL_VECTOR_INLINE static self of_bits(lane_bits bits) {
    return of(opaque(bits_as<lanes>(bits)));
  }
};

template <class Doubles>
Doubles doubles_at(const double* from) {
  Doubles x;
  std::memcpy(&x.at[0], from, sizeof x.at);
  return x;
}

template <class Work>
[[gnu::flatten]] RECKON_DETAIL_VECTOR_CODE void with_vector_doubles(const Work& work) {
  work(std::type_identity<vector_doubles>{});
}

/// Calls work(std::type_identity<Doubles>{}) with the quickest Doubles that the processor has.
template <class Work>
void with_doubles(const Work& work) {
  if (has_vector_instructions()) {
    on_cpu::with_vector_doubles(work);
  } else {
    work(std::type_identity<doubles<1>>{});
  }
}

} // namespace reckon::detail::on_cpu
