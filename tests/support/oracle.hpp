// The right answers, from MPFR, which shares nothing with the library. They do not depend on the
// caller's compiler flags or floating-point environment.
#pragma once

#include <span>

namespace oracle {

/// The exact sum of x^degree, rounded once. A NaN is the canonical one.
float total(std::span<const float> values, int degree);
double total(std::span<const double> values, int degree);

/// Whether head + down <= the exact sum of x^degree <= head + up.
bool encloses(std::span<const float> values, int degree, double head, double down, double up);
bool encloses(std::span<const double> values, int degree, double head, double down, double up);

/// a * b + c, rounded once.
float fused(float a, float b, float c);
double fused(double a, double b, double c);

} // namespace oracle
