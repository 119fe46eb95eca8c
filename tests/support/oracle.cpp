#include "oracle.hpp"

#include "default_environment.hpp"

#include <mpfr.h>

#include <concepts>
#include <limits>
#include <stdexcept>

namespace oracle {

namespace {

/// Wide enough for any sum of products of doubles; an operation that rounds throws.
class exact {
public:
  explicit exact(double value, mpfr_prec_t precision = 4400) {
    mpfr_init2(value_, precision);
    set(value);
  }
  exact(const exact&) = delete;
  exact& operator=(const exact&) = delete;
  ~exact() { mpfr_clear(value_); }

  void set(double value) { require_exact(mpfr_set_d(value_, value, MPFR_RNDN)); }
  void multiply(double factor) { require_exact(mpfr_mul_d(value_, value_, factor, MPFR_RNDN)); }
  void add(const exact& other) { require_exact(mpfr_add(value_, value_, other.value_, MPFR_RNDN)); }

  template <class T>
  void add_powers(std::span<const T> values, int degree) {
    exact term(0, 106);
    for (const T value : values) {
      term.set(value);
      if (degree == 2) {
        term.multiply(value);
      }
      add(term);
    }
  }

  [[nodiscard]] int compare(double other) const { return mpfr_cmp_d(value_, other); }

  template <class T>
  [[nodiscard]] T rounded() const {
    if (mpfr_nan_p(value_)) {
      return std::numeric_limits<T>::quiet_NaN();
    }
    if constexpr (std::same_as<T, float>) {
      return mpfr_get_flt(value_, MPFR_RNDN);
    } else {
      return mpfr_get_d(value_, MPFR_RNDN);
    }
  }

private:
  static void require_exact(int direction) {
    if (direction != 0) {
      throw std::logic_error("the oracle rounded");
    }
  }

  mpfr_t value_{};
};

template <class T>
T total_of(std::span<const T> values, int degree) {
  const testing::default_environment environment;
  exact sum(values.empty() ? 0.0 : -0.0);
  sum.add_powers(values, degree);
  return sum.rounded<T>();
}

template <class T>
bool lies_within(std::span<const T> values, int degree, double head, double down, double up) {
  const testing::default_environment environment;
  exact rest(-head);
  rest.add_powers(values, degree);
  return rest.compare(down) >= 0 && rest.compare(up) <= 0;
}

template <class T>
T fused_of(T a, T b, T c) {
  const testing::default_environment environment;
  exact result(a);
  result.multiply(b);
  result.add(exact(c));
  return result.rounded<T>();
}

} // namespace

float total(std::span<const float> values, int degree) { return total_of(values, degree); }
double total(std::span<const double> values, int degree) { return total_of(values, degree); }

bool encloses(std::span<const float> values, int degree, double head, double down, double up) {
  return lies_within(values, degree, head, down, up);
}

bool encloses(std::span<const double> values, int degree, double head, double down, double up) {
  return lies_within(values, degree, head, down, up);
}

float fused(float a, float b, float c) { return fused_of(a, b, c); }
double fused(double a, double b, double c) { return fused_of(a, b, c); }

} // namespace oracle
