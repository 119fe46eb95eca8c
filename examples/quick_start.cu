// Upload, sum, scale, download. Any running sum in doubles loses the 0.1 here.
#include <reckon/reckon.hpp>

#include <concepts>
#include <exception>
#include <iostream>
#include <vector>

int main() try {
  std::cout << "back end: " << (std::same_as<reckon::default_backend, reckon::gpu> ? "GPU" : "CPU")
            << '\n';

  const std::vector<double> host{1e300, 0.1, -1e300};
  reckon::device_vector x(host);     // owns device memory; uploads
  const double sum = reckon::sum(x); // 0.1, exactly
  reckon::scale(x, 2.0);             // scale(x, 2.0f) does not compile
  const std::vector<double> doubled = x.to_host();

  const reckon::device_vector<float> sides{3, 4};
  const float squares = reckon::sum_of_squares(sides);

  std::cout << "sum of {1e300, 0.1, -1e300}: " << sum << '\n'
            << "doubled: {" << doubled[0] << ", " << doubled[1] << ", " << doubled[2] << "}\n"
            << "sum of squares of {3, 4}: " << squares << '\n';
  return sum == 0.1 && doubled == std::vector{2e300, 0.2, -2e300} && squares == 25 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
