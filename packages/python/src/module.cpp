// The extension reckon._core, which runs one job in each call. _core.pyi describes its functions.
#include "arguments.hpp"
#include "core.hpp"
#include "operations.hpp"
#include "totals.hpp"
#include "types.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <unistd.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace reckon_python {

namespace {

/// Calls `work` without the GIL. If the interpreter has begun to shut down meanwhile, taking the
/// GIL back ends this thread by unwinding its stack, which would abort the process in a destructor
/// or in nanobind's dispatcher. So the thread sleeps until the process ends, as it does from
/// Python 3.14.
template <std::invocable Work>
void without_gil(const Work& work) {
  std::exception_ptr failure;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) {
      pause();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

/// Returns the memory of the array that lend(bytes) makes and keeps, or null if that raises.
void* borrow(nb::handle lend, std::size_t bytes) {
  const nb::gil_scoped_acquire in_python;
  try {
    return const_cast<void*>(nb::cast<exported>(lend(bytes), false).data());
  } catch (const nb::python_error&) {
    return nullptr; // the library then reports how much memory it needs
  }
}

nb::object owned(PyObject* object) {
  if (object == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(object);
}

nb::object tuple_of(const core::extents& shape) {
  nb::object made = owned(PyTuple_New(static_cast<Py_ssize_t>(shape.size())));
  for (std::size_t k = 0; k < shape.size(); ++k) {
    PyTuple_SET_ITEM(made.ptr(), k, owned(PyLong_FromSize_t(shape[k])).release().ptr());
  }
  return made;
}

nb::object run_on_plain(std::string_view what, nb::handle x, const nb::dict& arguments) {
  const auto first = plain_array(x);
  if (!first) {
    return nb::none();
  }
  core::job work;
  const other_arguments others = read_arguments(work, what, arguments);
  work.x = *first;
  const auto element =
      is_given(others.dtype) ? type_for(others.dtype) : core::result_type(work, work.x.element);
  if (!element || (is_given(others.where) && !(work.mask = plain_array(others.where))) ||
      (others.y.is_valid() && !(work.y = plain_array(others.y))) ||
      (work.y && !work.bins && work.y->element != work.x.element)) {
    return nb::none();
  }
  const core::extents shape = core::settle(work);
  const int number = numpy_types[static_cast<std::size_t>(*element)];
  const auto run_into = [&](void* out) {
    work.out = core::array::packed(out, *element, shape);
    without_gil([&work] { core::run(work); });
  };
  if (shape.size() == 0) {
    alignas(16) std::byte value[16];
    run_into(&value[0]);
    const nb::object dtype = owned(reinterpret_cast<PyObject*>(PyArray_DescrFromType(number)));
    return owned(PyArray_Scalar(&value[0], reinterpret_cast<PyArray_Descr*>(dtype.ptr()), nullptr));
  }
  nb::object out = owned(PyArray_SimpleNew(
      static_cast<int>(shape.size()), reinterpret_cast<const npy_intp*>(shape.begin()), number));
  run_into(PyArray_DATA(reinterpret_cast<PyArrayObject*>(out.ptr())));
  return out;
}

/// A settled job on any library's arrays, which it keeps alive.
class exported_job {
public:
  exported_job(std::string_view what, nb::handle x, const nb::dict& arguments, int device,
               std::uintptr_t stream, nb::handle lend)
      : others(read_arguments(work, what, arguments)) {
    work.x = array_of(x, owners_[0]);
    if (is_given(others.y)) {
      work.y = array_of(others.y, owners_[1]);
    }
    if (is_given(others.where)) {
      work.mask = array_of(others.where, owners_[2]);
    }
    work.device = device;
    work.stream = reinterpret_cast<void*>(stream); // NOLINT(performance-no-int-to-ptr)
    if (PyCallable_Check(lend.ptr()) != 0) {
      work.lend = [lend](std::size_t bytes) { return borrow(lend, bytes); };
    }
    shape = core::settle(work);
  }

  core::job work;
  other_arguments others;
  core::extents shape;

private:
  exported owners_[3];
};

nb::object run(std::string_view what, nb::handle x, const nb::dict& arguments, int device,
               std::uintptr_t stream, nb::handle lend, nb::handle like, nb::handle allocate) {
  exported_job call(what, x, arguments, device, stream, lend);
  core::job& work = call.work;
  exported owner;
  nb::object made = nb::none();
  if (is_given(call.others.out)) {
    work.out = array_of(call.others.out, owner);
  } else {
    const core::type element = is_given(call.others.dtype)
                                   ? core::type_named(nb::cast<std::string_view>(call.others.dtype))
                                   : core::result_type(work, work.x.element);
    const nb::object pair = allocate(like, tuple_of(call.shape), static_cast<int>(element));
    made = pair[0];
    const nb::object memory = pair[1];
    work.out = PyLong_Check(memory.ptr())
                   ? core::array::packed(PyLong_AsVoidPtr(memory.ptr()), element, call.shape)
                   : core::array::packed(array_of(memory, owner).data, element, call.shape);
  }
  without_gil([&work] { core::run(work); });
  return made;
}

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::tuple totals_of(nb::handle x, const nb::dict& arguments, int device, std::uintptr_t stream,
                    nb::handle lend, bool has_squares) {
  exported_job call("sum", x, arguments, device, stream, lend);
  std::string bytes;
  without_gil([&] { bytes = core::totals_of(call.work, has_squares); });
  return nb::make_tuple(tuple_of(call.shape), nb::bytes(bytes.data(), bytes.size()));
}

std::size_t count_totals(const nb::bytes& bytes, bool has_squares) {
  return core::count_totals(view_of(bytes), has_squares);
}

nb::bytes merge_totals(const nb::bytes& first, const nb::bytes& second, bool has_squares) {
  std::string merged;
  without_gil([&, one = view_of(first), other = view_of(second)] {
    merged = core::merge_totals(one, other, has_squares);
  });
  return nb::bytes(merged.data(), merged.size());
}

void finish_totals(std::string_view what, const nb::bytes& bytes, bool has_squares,
                   const nb::dict& arguments) {
  core::job work;
  const other_arguments others = read_arguments(work, what, arguments);
  exported owner;
  work.out = array_of(others.out, owner);
  work.out.element = core::type_named(nb::cast<std::string_view>(others.dtype));
  without_gil([&, all = view_of(bytes)] { core::finish_totals(work, all, has_squares); });
}

std::string_view result_type(std::string_view what, std::string_view element,
                             const nb::dict& arguments) {
  core::job work;
  const other_arguments others = read_arguments(work, what, arguments);
  const core::type own = core::type_named(element);
  const core::type wanted = is_given(others.dtype)
                                ? core::type_named(nb::cast<std::string_view>(others.dtype))
                                : core::result_type(work, own);
  core::check_result_type(work, own, wanted);
  return core::name_of(wanted);
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const core::type_error& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const core::axis_error& error) {
    const nb::object kind = nb::module_::import_("numpy.exceptions").attr("AxisError");
    PyErr_SetObject(kind.ptr(), kind(error.axis, error.rank, "reckon").ptr());
  }
}

void define(nb::module_& module) {
  if (PyArray_ImportNumPyAPI() < 0) {
    throw nb::python_error();
  }
  nb::set_leak_warnings(false); // a daemon thread may be in a call at exit
  nb::register_exception_translator(translate);
  nb::list type_names;
  for (const core::type_facts& element : core::all_types) {
    type_names.append(element.name);
  }
  module.attr("has_gpu") = core::has_gpu();
  module.attr("type_names") = type_names;
  module.def("run_on_plain", run_on_plain);
  module.def("run", run);
  module.def("result_type", result_type);
  module.def("totals_of", totals_of);
  module.def("count_totals", count_totals);
  module.def("merge_totals", merge_totals);
  module.def("finish_totals", finish_totals);
}

} // namespace

} // namespace reckon_python

NB_MODULE(_core, module) { reckon_python::define(module); } // NOLINT
