#pragma once

#include <cstddef>

namespace bench {

float eigen_sum(const float* values, std::size_t count);
double eigen_sum(const double* values, std::size_t count);

} // namespace bench
