// Reads and makes NumPy's arrays through its C interface, which is several times as quick as
// DLPack.
#pragma once

#include "arguments.hpp"
#include "core.hpp"
#include "types.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <optional>

namespace reckon_python {

/// NumPy's numbers for the types, in the order of core::type. It has no bfloat16.
inline constexpr int numpy_types[core::type_count] = {
    NPY_BOOL,   NPY_INT8,    NPY_INT16,   NPY_INT32,     NPY_INT64,
    NPY_UINT8,  NPY_UINT16,  NPY_UINT32,  NPY_UINT64,    NPY_FLOAT16,
    NPY_NOTYPE, NPY_FLOAT32, NPY_FLOAT64, NPY_COMPLEX64, NPY_COMPLEX128};

inline std::optional<core::type> type_of(const PyArray_Descr* dtype) {
  const int own = dtype->type_num;
  const int number = own == NPY_LONGLONG ? NPY_INT64 : own == NPY_ULONGLONG ? NPY_UINT64 : own;
  const int* const found = std::ranges::find(numpy_types, number);
  if (found == std::end(numpy_types) || !PyDataType_ISNOTSWAPPED(dtype)) {
    return {};
  }
  return static_cast<core::type>(found - &numpy_types[0]);
}

/// Returns the type that numpy.dtype makes of an object, if the core has it.
inline std::optional<core::type> type_for(nb::handle dtype) {
  PyArray_Descr* found = nullptr;
  if (PyArray_DescrConverter(dtype.ptr(), &found) == 0) {
    PyErr_Clear();
    return {};
  }
  const nb::object owner = nb::steal(reinterpret_cast<PyObject*>(found));
  return type_of(found);
}

/// Returns the elements of a numpy.ndarray, if they are numbers that can be read as they lie.
inline std::optional<core::array> plain_array(nb::handle object) {
  if (!PyArray_CheckExact(object.ptr())) {
    return {};
  }
  auto* const x = reinterpret_cast<PyArrayObject*>(object.ptr());
  const auto element = type_of(PyArray_DESCR(x));
  if (!element || !PyArray_ISALIGNED(x)) {
    return {};
  }
  std::optional<core::array> made(std::in_place);
  made->data = PyArray_DATA(x);
  made->element = *element;
  const auto bytes = static_cast<std::size_t>(PyArray_ITEMSIZE(x));
  for (int k = 0; k < PyArray_NDIM(x); ++k) {
    if ((static_cast<std::size_t>(PyArray_STRIDE(x, k)) & (bytes - 1)) != 0 &&
        PyArray_DIM(x, k) > 1) {
      return {};
    }
    made->add_axis(static_cast<std::size_t>(PyArray_DIM(x, k)),
                   PyArray_STRIDE(x, k) >> std::countr_zero(bytes));
  }
  return made;
}

/// What run_on_plain() needs of NumPy.
struct numpy_library {
  static std::optional<core::array> array_of(nb::handle x, core::job& /*work*/, bool /*is_first*/) {
    return plain_array(x);
  }

  static std::optional<core::type> type_named(nb::handle dtype) { return type_for(dtype); }

  /// Returns a new array or scalar, which fill(address) has written.
  template <std::invocable<void*> Fill>
  static nb::object make(nb::handle /*like*/, const core::array& layout, const Fill& fill) {
    const int number = numpy_types[static_cast<std::size_t>(layout.element)];
    if (layout.rank() == 0) {
      alignas(16) std::byte value[16];
      fill(&value[0]);
      const nb::object dtype = owned(reinterpret_cast<PyObject*>(PyArray_DescrFromType(number)));
      return owned(
          PyArray_Scalar(&value[0], reinterpret_cast<PyArray_Descr*>(dtype.ptr()), nullptr));
    }
    nb::object out =
        owned(PyArray_SimpleNew(static_cast<int>(layout.rank()),
                                reinterpret_cast<const npy_intp*>(layout.shape.begin()), number));
    fill(PyArray_DATA(reinterpret_cast<PyArrayObject*>(out.ptr())));
    return out;
  }
};

} // namespace reckon_python
