#include "eigen_peer.hpp"

#include <Eigen/Core>

namespace bench {

float eigen_sum(const float* values, std::size_t count) {
  return Eigen::Map<const Eigen::VectorXf>(values, static_cast<Eigen::Index>(count)).sum();
}

double eigen_sum(const double* values, std::size_t count) {
  return Eigen::Map<const Eigen::VectorXd>(values, static_cast<Eigen::Index>(count)).sum();
}

} // namespace bench
