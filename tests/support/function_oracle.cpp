#include "function_oracle.hpp"

#include "default_environment.hpp"

#include <mpfr.h>

#include <cmath>
#include <limits>
#include <map>

namespace oracle {

namespace {

/// Returns MPFR's sign of the rounding error.
int evaluate(mpfr_ptr out, std::string_view name, arguments given) {
  static const std::map<std::string_view, decltype(&mpfr_exp)> of_one{
      {"exp", mpfr_exp},   {"expm1", mpfr_expm1},    {"log", mpfr_log},   {"log1p", mpfr_log1p},
      {"sin", mpfr_sin},   {"cos", mpfr_cos},        {"tanh", mpfr_tanh}, {"erf", mpfr_erf},
      {"erfc", mpfr_erfc}, {"rsqrt", mpfr_rec_sqrt}, {"sqrt", mpfr_sqrt}};
  static const std::map<std::string_view, decltype(&mpfr_pow)> of_two{
      {"pow", mpfr_pow},      {"atan2", mpfr_atan2},  {"add", mpfr_add},
      {"subtract", mpfr_sub}, {"multiply", mpfr_mul}, {"divide", mpfr_div}};
  MPFR_DECL_INIT(x, 53);
  MPFR_DECL_INIT(y, 53);
  mpfr_set_d(x, given.first, MPFR_RNDN);
  mpfr_set_d(y, given.second, MPFR_RNDN);
  if (name == "rsqrt" && mpfr_zero_p(x)) { // MPFR gives +inf for -0, and IEEE 754 does not
    return mpfr_ui_div(out, 1, x, MPFR_RNDN);
  }
  if (name == "max") { // in which a NaN wins
    return (mpfr_nan_p(x) || mpfr_nan_p(y) ? mpfr_add : mpfr_max)(out, x, y, MPFR_RNDN);
  }
  return of_two.contains(name) ? of_two.at(name)(out, x, y, MPFR_RNDN)
                               : of_one.at(name)(out, x, MPFR_RNDN);
}

} // namespace

double function_value(std::string_view name, arguments x, format result) {
  const testing::default_environment environment;
  mpfr_t value;
  mpfr_init2(value, result.precision);
  const int error = evaluate(value, name, x);
  const auto [least, most] = std::pair(mpfr_get_emin(), mpfr_get_emax());
  mpfr_set_emin(4 - result.limit - result.precision);
  mpfr_set_emax(result.limit);
  mpfr_subnormalize(value, mpfr_check_range(value, error, MPFR_RNDN), MPFR_RNDN);
  mpfr_set_emin(least);
  mpfr_set_emax(most);
  const double rounded =
      mpfr_nan_p(value) ? std::numeric_limits<double>::quiet_NaN() : mpfr_get_d(value, MPFR_RNDN);
  mpfr_clear(value);
  return rounded;
}

double function_error(std::string_view name, arguments x, std::span<const double> parts, int twos) {
  const testing::default_environment environment;
  MPFR_DECL_INIT(value, 320);
  evaluate(value, name, x);
  mpfr_mul_2si(value, value, -twos, MPFR_RNDN);
  for (const double part : parts) {
    mpfr_sub_d(value, value, part, MPFR_RNDN);
  }
  return std::fabs(mpfr_get_d(value, MPFR_RNDZ));
}

} // namespace oracle
