// Gives the core its BLAS, which is SciPy's. SciPy takes a while to import, so that is put off
// until a product on the CPU first needs it.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>

namespace reckon_python {

using dgemm = void(void*, void*, void*, void*, void*, void*, void*, void*, void*, void*, void*,
                   void*, void*);

/// scipy.linalg.cython_blas has a capsule for each routine, which is how Cython links to them.
inline dgemm* dgemm_of_scipy() {
  static std::atomic<void*> found{nullptr};
  if (found == nullptr) {
    const nanobind::gil_scoped_acquire in_python;
    const nanobind::object routines =
        nanobind::module_::import_("scipy.linalg.cython_blas").attr("__pyx_capi__");
    found = nanobind::cast<nanobind::capsule>(routines["dgemm"]).data();
  }
  return reinterpret_cast<dgemm*>(found.load());
}

} // namespace reckon_python

/// It is hidden, so that no other library in the process can call it or replace it.
extern "C" [[gnu::visibility("hidden"), gnu::used]] inline void
// NOLINTNEXTLINE(readability-identifier-naming)
dgemm_(void* transpose_a, void* transpose_b, void* m, void* n, void* k, void* alpha, void* a,
       void* a_leading, void* b, void* b_leading, void* beta, void* c, void* c_leading) {
  reckon_python::dgemm_of_scipy()(transpose_a, transpose_b, m, n, k, alpha, a, a_leading, b,
                                  b_leading, beta, c, c_leading);
}
