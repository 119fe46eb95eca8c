// Reads a job's arrays and options from Python's objects.
#pragma once

#include "back_end.hpp"
#include "core.hpp"
#include "options.hpp"
#include "types.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace reckon_python {

namespace nb = nanobind;
namespace core = reckon_core;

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

/// Keeps the memory of a DLPack capsule alive.
using exported = nb::ndarray<nb::ro>;

inline core::type type_of(const exported& x) {
  const nb::dlpack::dtype given = x.dtype();
  for (const core::type_facts& each : core::all_types) {
    using enum nb::dlpack::dtype_code;
    const auto code = each.id == core::type::boolean     ? Bool
                      : each.id == core::type::bfloat16  ? Bfloat
                      : core::is_complex(each.id)        ? Complex
                      : core::is_signed_integer(each.id) ? Int
                      : core::is_whole(each.id)          ? UInt
                                                         : Float;
    if (static_cast<std::uint8_t>(code) == given.code && 8 * each.bytes == given.bits) {
      return each.id;
    }
  }
  throw core::type_error(core::message("elements of this type are not supported"));
}

/// Returns the elements of a plain NumPy array, or of a capsule, which `owner` then keeps.
inline core::array array_of(nb::handle object, exported& owner) {
  if (const auto plain = plain_array(object)) {
    return *plain;
  }
  owner = nb::cast<exported>(object, false);
  core::array made{const_cast<void*>(owner.data()), type_of(owner), {}, {}};
  for (std::size_t k = 0; k < owner.ndim(); ++k) {
    // CuPy 14.2 divides a negative stride in bytes as if it were unsigned. This undoes that, and
    // leaves a correct stride as it is.
    const std::size_t in_bytes = static_cast<std::size_t>(owner.stride(k)) * owner.itemsize();
    made.add_axis(owner.shape(k),
                  static_cast<std::ptrdiff_t>(in_bytes) >> std::countr_zero(owner.itemsize()));
  }
  if (made.data == nullptr && made.size() != 0) {
    throw core::type_error("reckon: the array has no memory; pass one that stores its elements");
  }
  return made;
}

[[noreturn]] inline void refuse_value(nb::handle value, std::string_view role,
                                      std::string_view kind) {
  PyErr_Clear();
  throw core::type_error(
      core::message(role, " must be ", kind, ", and not ", nb::repr(value).c_str()));
}

/// An integer beyond 64 bits becomes the nearest one within them.
inline std::int64_t whole_number(nb::handle value, std::string_view role) {
  const std::int64_t number = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (PyBool_Check(value.ptr()) || (number == -1 && PyErr_Occurred() != nullptr)) {
    refuse_value(value, role, "an integer");
  }
  return number;
}

inline void read_axes(core::job& work, nb::handle axis) {
  if (axis.is_none()) {
    return;
  }
  work.axes.emplace();
  if (PyIndex_Check(axis.ptr()) != 0 || PyUnicode_Check(axis.ptr()) ||
      PySequence_Check(axis.ptr()) == 0) {
    work.axes->push_back(whole_number(axis, "an axis"));
    return;
  }
  for (const nb::handle each : axis) {
    work.axes->push_back(whole_number(each, "an axis"));
  }
}

inline void read_option(core::job& work, const core::option& row, nb::handle value) {
  const auto read = [&]<class T>(T core::job::* member) {
    if constexpr (std::same_as<T, bool>) {
      work.*member = static_cast<bool>(nb::bool_(value));
    } else if constexpr (std::same_as<T, double>) {
      work.*member = PyFloat_AsDouble(value.ptr());
      if (work.*member == -1 && PyErr_Occurred() != nullptr) {
        refuse_value(value, row.role, "a real number");
      }
    } else if (!value.is_none() || !row.may_be_none) {
      work.*member = static_cast<T>(whole_number(value, row.role));
    }
  };
  std::visit(read, row.member);
}

/// The arguments that are not among the core's options. Each is null or None if it was not given.
struct other_arguments {
  nb::handle y;
  nb::handle where;
  nb::handle out;
  nb::handle dtype;
};

inline bool is_given(nb::handle argument) { return argument.is_valid() && !argument.is_none(); }

/// Sets the job's operation, axes and options.
inline other_arguments read_arguments(core::job& work, std::string_view what,
                                      const nb::dict& arguments) {
  work.what = core::operation_named(what);
  work.needs_elements = true;
  work.skips_minus_one = work.what != core::operation::scatter_add;
  other_arguments others;
  for (const auto& [key, value] : arguments) {
    const auto name = nb::cast<std::string_view>(key);
    if (name == "axis") {
      read_axes(work, value);
    } else if (name == "where") {
      others.where = value;
    } else if (name == "dtype") {
      others.dtype = value;
    } else if (name == "y") {
      others.y = value;
    } else if (name == "out") {
      others.out = value;
    } else {
      read_option(work, core::option_named(name), value);
    }
  }
  return others;
}

} // namespace reckon_python
