// The MEX file reckon_core, which only the package's own functions call.
//
//   handle = reckon_core('upload', A)
//   column = reckon_core('download', handle)
//   reckon_core('release', handle)
//   has_gpu = reckon_core('has_gpu')
//   [data, class, is_complex] = reckon_core('run', operation, is_kept, out_size, x..., y..., ...)
//
// Each input of 'run' is its data, its size and whether it is complex. An empty size means that
// there is no such input. Names and values follow, as +reckon/+detail/run.m describes.
//
// Complex data is real data in pairs, so either of MATLAB's two complex layouts will do.
#include "core.hpp"
#include "options.hpp"
#include "types.hpp"

#include <reckon/device_vector.hpp>
#include <reckon/mex.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace {

namespace core = reckon_core;
namespace mex = reckon::mex;
using core::type;

/// MATLAB's name for each type that it has is the core's, apart from these.
std::string_view class_name(type element) {
  return element == type::float64   ? "double"
         : element == type::float32 ? "single"
         : element == type::boolean ? "logical"
                                    : core::name_of(element);
}

/// Calls visit(T{}, type) for the one of MATLAB's element types that matches(T{}, type) accepts.
template <class Matches, class Visit>
void with_class(const Matches& matches, const Visit& visit) {
  bool is_found = false;
  for (const core::type_facts& each : core::all_types) {
    core::with_constant(each.id, [&]<type Element>() {
      using T = core::element_of<Element>;
      if constexpr (std::is_arithmetic_v<T>) {
        if (!is_found && matches(T{}, Element)) {
          is_found = true;
          visit(T{}, Element);
        }
      }
    });
  }
  if (!is_found) {
    throw std::invalid_argument("reckon: the array is neither numeric nor logical");
  }
}

template <class Visit>
void with_class_of(const mxArray* data, bool is_handle, const Visit& visit) {
  with_class(
      [=]<class T>(T, type element) {
        return is_handle ? mex::holds<T>(data) : mxGetClassName(data) == class_name(element);
      },
      visit);
}

std::string text_of(const mxArray* array) {
  const std::unique_ptr<char, void (*)(void*)> text(mxArrayToString(array), mxFree);
  return text ? text.get() : "";
}

/// MATLAB's first dimension is the core's last axis.
core::extents shape_of(const mxArray* size) {
  core::extents shape;
  for (const double extent : mex::view<double>(size)) {
    shape.push_back(static_cast<std::size_t>(extent));
  }
  std::ranges::reverse(shape);
  return shape;
}

type paired(type part) { return part == type::float32 ? type::complex64 : type::complex128; }

/// Returns the input whose three arguments begin at `first`. Sets `device` to that of a kept array.
core::array input_at(const mex::arguments& in, std::size_t first, bool is_kept, int& device) {
  const mxArray* const data = in[first];
  const bool is_complex = mxGetScalar(in[first + 2]) != 0;
  core::array made;
  with_class_of(data, is_kept, [&]<class T>(T, type element) {
    const auto take = [&](const auto& elements) {
      made = core::array::packed(const_cast<T*>(elements.data()),
                                 is_complex ? paired(element) : element, shape_of(in[first + 1]));
      if (made.size() * core::bytes_of(made.element) != elements.size() * sizeof(T)) {
        throw reckon::size_error("reckon: the array's size does not match its elements");
      }
    };
    if (is_kept) {
      const auto kept = mex::borrow<const T>(data);
      device = core::has_gpu() && !kept.empty() ? kept.stream().device() : device;
      take(kept);
    } else {
      take(mex::view<T>(data));
    }
  });
  return made;
}

void set_option(core::job& work, std::string_view name, double value) {
  std::visit(
      [&]<class T>(T core::job::* member) {
        using number = std::conditional_t<std::is_arithmetic_v<T>, T, std::int64_t>;
        work.*member = static_cast<number>(value);
      },
      core::option_named(name).member);
}

/// A job, and the class that its results are to have.
struct request {
  core::job work;
  std::string result_class;
  bool is_complex = false;
};

request request_from(const mex::arguments& in, bool is_kept) {
  request asked;
  core::job& work = asked.work;
  work.what = core::operation_named(text_of(in[1]));
  work.device = is_kept && core::has_gpu() ? reckon::stream().device() : -1;
  work.x = input_at(in, 4, is_kept, work.device);
  if (!mxIsEmpty(in[8])) {
    work.y = input_at(in, 7, is_kept, work.device);
  }
  const type usual = core::result_type(work, work.x.element);
  asked.result_class = class_name(core::part_of(usual));
  asked.is_complex = core::is_complex(usual);
  for (std::size_t k = 10; k < in.size(); k += 2) {
    const std::string name = text_of(in[k]);
    const mxArray* const value = in[k + 1];
    if (name == "groups") {
      work.groups = core::grouping_named(text_of(value));
    } else if (name == "dims") {
      work.axes.emplace();
      for (const double dimension : mex::view<double>(value)) {
        work.axes->push_back(-static_cast<std::int64_t>(dimension));
      }
    } else if (name == "class") {
      asked.result_class = text_of(value);
    } else if (name == "complex") {
      asked.is_complex = asked.is_complex || mxGetScalar(value) != 0;
    } else {
      set_option(work, name, mxGetScalar(value));
    }
  }
  core::settle(work);
  return asked;
}

void run(const mex::arguments& in, mxArray* outputs[]) {
  const bool is_kept = mxGetScalar(in[2]) != 0;
  request asked = request_from(in, is_kept);
  const core::array results{.shape = shape_of(in[3]), .strides = {}};
  const std::size_t size = asked.is_complex ? 2 * results.size() : results.size();
  with_class([&](auto, type element) { return class_name(element) == asked.result_class; },
             [&]<class T>(T, type element) {
               const auto run_into = [&](void* out) {
                 asked.work.out = core::array::packed(
                     out, asked.is_complex ? paired(element) : element, {results.size()});
                 core::run(asked.work);
               };
               if (is_kept) {
                 reckon::device_vector<T> out(size, reckon::uninitialized);
                 run_into(out.data());
                 const std::size_t rows = asked.is_complex ? 2 : results.shape[results.rank() - 1];
                 outputs[0] = mex::keep(std::move(out), rows, rows != 0 ? size / rows : 0);
               } else {
                 auto out = reckon::detail::in_mex::make_array<T>({size, 1});
                 run_into(mxGetData(out.get()));
                 outputs[0] = out.release();
               }
             });
  outputs[1] = mxCreateString(asked.result_class.c_str());
  outputs[2] = mxCreateLogicalScalar(asked.is_complex);
}

/// A user's MEX file may have released the array already, and that is no error.
void release(const mxArray* handle) {
  try {
    mex::release(handle);
  } catch (const std::invalid_argument&) {
    return;
  }
}

} // namespace

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  mex::gateway([&] {
    const mex::arguments in(nrhs, prhs);
    const std::string command = text_of(in[0]);
    if (command == "run" && nlhs == 3) {
      run(in, plhs);
    } else if (command == "upload") {
      with_class_of(in[1], false, [&]<class T>(T, type) {
        const auto elements = mex::view<T>(in[1]);
        plhs[0] =
            mex::keep(reckon::device_vector<T>(elements), elements.rows(), elements.columns());
      });
    } else if (command == "download") {
      with_class_of(in[1], true,
                    [&]<class T>(T, type) { plhs[0] = mex::to_array(mex::borrow<T>(in[1])); });
    } else if (command == "release") {
      release(in[1]);
    } else if (command == "has_gpu") {
      plhs[0] = mxCreateLogicalScalar(core::has_gpu());
    } else {
      throw std::invalid_argument("reckon_core: call the functions in the package reckon instead");
    }
  });
}
