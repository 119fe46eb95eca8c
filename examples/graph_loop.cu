// A loop with no host wait, captured once in a CUDA graph and replayed.
//
// Power iteration on a diagonal matrix: x becomes A x / sum(A x), and the sum tends to the largest
// eigenvalue. The sum stays on the device, and so does the factor made from it.
#include <reckon/reckon.hpp>

#include <cmath>
#include <exception>
#include <iostream>
#include <stdexcept>

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

int main() try {
  const auto stream = reckon::stream::create();
  reckon::device_vector<double> diagonal(100'000, 2.0, stream);
  diagonal.set(12345, 3.0);
  reckon::device_vector<double> x(diagonal.size(), 1.0, stream);
  reckon::device_vector<double> total(1, stream);
  reckon::device_vector<double> factor(1, stream);

  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream.native(), cudaStreamCaptureModeGlobal));
  reckon::transform(diagonal, x, x, [] __device__(double a, double b) { return a * b; });
  reckon::sum(x, reckon::into(total));
  reckon::transform(total, factor, [] __device__(double t) { return 1 / t; });
  reckon::scale(x, factor);
  check(cudaStreamEndCapture(stream.native(), &graph));

  cudaGraphExec_t step = nullptr;
  check(cudaGraphInstantiate(&step, graph));
  for (int i = 0; i < 200; ++i) {
    check(cudaGraphLaunch(step, stream.native()));
  }
  const double eigenvalue = total.get(0); // the only wait
  check(cudaGraphExecDestroy(step));
  check(cudaGraphDestroy(graph));

  std::cout << "the largest eigenvalue is " << eigenvalue << '\n';
  return std::abs(eigenvalue - 3) < 1e-14 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
