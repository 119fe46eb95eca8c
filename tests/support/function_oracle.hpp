// The elementary functions and the basic operations, by name, from MPFR. A function of one input
// ignores the second.
#pragma once

#include "pair_oracle.hpp"

#include <span>
#include <string_view>

namespace oracle {

struct arguments {
  double first;
  double second;
};

/// Returns the value, rounded once to a format. A NaN is the canonical one.
double function_value(std::string_view name, arguments x, format result);

/// Returns how far the sum of `parts` is from the value divided by 2^twos.
double function_error(std::string_view name, arguments x, std::span<const double> parts,
                      int twos = 0);

} // namespace oracle
