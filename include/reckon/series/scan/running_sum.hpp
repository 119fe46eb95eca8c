// Pass one of a running sum, and the steps that both passes share. The terms already have the type
// of the results.
#pragma once

#include <reckon/base/tuple.hpp>
#include <reckon/exact/integer_sums.hpp>
#include <reckon/reduction/answer.hpp>
#include <reckon/series/scan/balanced_sum.hpp>

namespace reckon::detail {

/// Returns the term that stands for an element which a filter left out. A NaN that the filter kept
/// is made canonical, so it cannot be mistaken for this one.
template <number T>
RECKON_HOST_DEVICE T absent_term() {
  if constexpr (floating<T>) {
    return undecided<T>();
  } else {
    return 0;
  }
}

template <bool Filters, number T>
RECKON_HOST_DEVICE bool is_absent(T term) {
  return Filters && needs_pass_two(term);
}

/// The total of some terms in pass one. This primary template is for integers, and is exact.
template <number T>
struct scan_total {
  integer_total sum;
  /// Integers have no special values to note. This holds only the GPU's from_line_start flag, in
  /// the same member as for floating point: see gpu/look_back.cuh.
  unsigned seen;

  RECKON_HOST_DEVICE static scan_total empty() { return {}; }
  RECKON_HOST_DEVICE void add(T x) { sum.add(x, 0); }

  RECKON_HOST_DEVICE void merge(const scan_total& other) {
    sum.merge(other.sum);
    seen |= other.seen;
  }

  [[nodiscard]] RECKON_HOST_DEVICE bool fits() const { return static_cast<T>(sum.sum) == sum.sum; }

  [[nodiscard]] RECKON_HOST_DEVICE T value() const {
    return fits() ? static_cast<T>(sum.sum) : result_traits<T>::none();
  }
};

template <floating T>
struct scan_total<T> {
  enclosure<1> sum; ///< of the finite terms
  unsigned seen;    ///< of the flags for signs, this tells only whether there is a term

  RECKON_HOST_DEVICE static scan_total empty() { return {enclosure<1>::empty(), 0}; }

  template <int Stride>
  RECKON_HOST_DEVICE static scan_total of(const balanced_sum<T, Stride>& exact) {
    return {exact.enclose(), exact.seen()};
  }

  RECKON_HOST_DEVICE void add(T x) {
    seen |= seen_plus;
    if (is_finite(x)) [[likely]] {
      sum.add(as_term(x));
    } else {
      seen |= seen_of(x);
    }
  }

  RECKON_HOST_DEVICE void merge(const scan_total& other) {
    sum.merge(other.sum);
    seen |= other.seen;
  }

  /// Returns the rounded sum, or undecided().
  [[nodiscard]] RECKON_HOST_DEVICE T value() const {
    if (has_special(seen) || (seen & (seen_plus | seen_minus)) == 0) {
      return value_of_flags<T>(seen);
    }
    if constexpr (shorter_than_double<T>) {
      // rounded() would leave one sum in 2^29 undecided, and a scan has that many results.
      if (!is_zero(sum.rest)) {
        return rounded<T>(
            enclosure<0>{add_to_odd(sum.head, sum.rest.down), add_to_odd(sum.head, sum.rest.up)});
      }
    }
    return rounded<T>(sum);
  }
};

/// Pass one's counterpart of balanced_sum. add(x) returns the new sum, rounded, or undecided().
template <number T>
class running_estimate {
public:
  running_estimate() = default;
  RECKON_HOST_DEVICE explicit running_estimate(const scan_total<T>& start) : total_(start) {}

  RECKON_HOST_DEVICE void clear() { total_ = scan_total<T>::empty(); }

  RECKON_HOST_DEVICE T add(T x) {
    total_.add(x);
    return total_.value();
  }

  /// For doubles: like add(), but with no branch. Returns whether it has set `sum`, and otherwise
  /// leaves this object useless.
  RECKON_HOST_DEVICE bool add_quickly(T x, T& sum) {
    total_.sum.add(x);
    total_.seen |= seen_plus;
    sum = add_nearest(total_.sum.head, total_.sum.rest.up);
    const T below = add_nearest(total_.sum.head, total_.sum.rest.down);
    return to_bits(below) == to_bits(sum) && is_finite(sum) && !is_zero(sum) &&
           !has_special(total_.seen);
  }

  /// For integers: whether the sum would still fit a T after adding x.
  [[nodiscard]] RECKON_HOST_DEVICE bool fits_with(T x) const {
    scan_total<T> next = total_;
    next.add(x);
    return next.fits();
  }

private:
  scan_total<T> total_;
};

/// Floats and shorter formats need the head of their enclosure only near a tie, so the terms are
/// added apart from it.
template <number T>
  requires shorter_than_double<T>
class running_estimate<T> {
public:
  running_estimate() = default;

  RECKON_HOST_DEVICE explicit running_estimate(const scan_total<T>& start)
      : start_(start.sum),
        loose_start_(without_head(has_special(start.seen)
                                      ? enclosure<1>::special(value_of_flags<double>(start.seen))
                                      : start.sum)),
        recent_(enclosure<0>::empty()) {}

  RECKON_HOST_DEVICE void clear() {
    start_ = enclosure<1>::empty();
    loose_start_ = recent_ = enclosure<0>::empty();
  }

  RECKON_HOST_DEVICE T add(T x) {
    recent_.add(as_term(x));
    enclosure<0> loose = loose_start_;
    loose.merge(recent_);
    const auto result = rounded<T>(loose);
    if (is_undecided(result)) [[unlikely]] {
      scan_total<T> tight{start_, seen_plus};
      tight.sum.merge(recent_);
      return tight.value();
    }
    return result;
  }

  RECKON_HOST_DEVICE bool add_quickly(T x, T& sum) {
    recent_.add(as_term(x));
    enclosure<0> loose = loose_start_;
    loose.merge(recent_);
    sum = narrow<T>(loose.up);
    return to_bits(narrow<T>(loose.down)) == to_bits(sum) && is_finite(sum);
  }

private:
  enclosure<1> start_;
  enclosure<0> loose_start_;
  enclosure<0> recent_;
};

/// Turns terms into outputs. `Sum` is a running_estimate or a balanced_sum.
template <number T, class Sum, bool Filters>
struct running_outputs {
  Sum sum;
  T last; ///< the rounded sum so far

  RECKON_HOST_DEVICE void clear() {
    sum.clear();
    last = T{};
  }

  /// Whether next() would return no_value for an integer sum that does not fit. Its result cannot
  /// tell, because no_value is also a sum that does fit.
  [[nodiscard]] RECKON_HOST_DEVICE bool overflows([[maybe_unused]] T term,
                                                  [[maybe_unused]] bool is_exclusive) const {
    if constexpr (integer<T>) {
      return !sum.fits_with(is_exclusive ? T{} : term);
    } else {
      return false;
    }
  }

  /// Replaces some floating-point terms with their outputs, with no branch between them. If any
  /// needs more care, this changes nothing, and returns false. An absent term is a NaN, and does.
  template <std::size_t Count>
  RECKON_HOST_DEVICE bool takes_all(T (&terms)[Count], bool is_exclusive) {
    running_outputs tried = *this;
    T outputs[Count];
    unsigned decided = 0;
    RECKON_DETAIL_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      const T before = tried.last;
      decided += tried.sum.add_quickly(terms[k], tried.last) ? 1U : 0U;
      outputs[k] = is_exclusive ? before : tried.last;
    }
    if (decided != Count || needs_pass_two(last)) { // that would be an exclusive sum's first output
      return false;
    }
    *this = tried;
    RECKON_DETAIL_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      terms[k] = outputs[k];
    }
    return true;
  }

  RECKON_HOST_DEVICE T next(T term, bool is_exclusive) {
    const T before = last;
    if (!is_absent<Filters>(term)) {
      last = sum.add(term);
    }
    return is_exclusive ? before : last;
  }
};

/// The one part of a running sum, for adding up the terms before a stretch.
template <number T, bool Filters>
struct running_part {
  static constexpr bool is_plain = true;
  static constexpr int terms_per_record = 1;
  using estimate = scan_total<T>;
  using short_estimate = estimate;
  /// Integers have no pass two, so for them `float` is only a placeholder.
  using format = running_format<std::conditional_t<floating<T>, term_type<T>, float>>;
  using exact = long_accumulator<format>;

  template <class Total>
  RECKON_HOST_DEVICE static void add(Total& total, const record<T, 1>& x, std::size_t /*index*/) {
    if (is_absent<Filters>(x.fields[0])) {
      return;
    }
    if constexpr (std::same_as<Total, estimate>) {
      total.add(x.fields[0]);
    } else {
      total.add(as_term(x.fields[0]));
    }
  }
};

/// What a running sum starts from, in the forms of both passes.
template <number T>
struct running_start {
  scan_total<T> estimate = scan_total<T>::empty();
  running_part<T, false>::exact exact{};

  static running_start of(const integer_total& total) { return {{total, 0}}; }

  /// This needs the default floating-point environment.
  template <class Format>
  static running_start of(const long_accumulator<Format>& sum) {
    running_start start{{}, detail::as_start<term_type<T>>(sum)};
    start.estimate = scan_total<T>::of(balanced_sum<T>(start.exact.span()));
    return start;
  }
};

} // namespace reckon::detail
