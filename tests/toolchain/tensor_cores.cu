// A product that has the kernels for the tensor cores. It is never run.
#include <reckon/device_vector.hpp>
#include <reckon/matmul.hpp>

void multiply(const reckon::device_vector<float>& a, reckon::device_vector<float>& out) {
  reckon::matmul(a, a, out);
}
