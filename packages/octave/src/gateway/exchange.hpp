// Turns MATLAB's arrays and each reckon.array into values, and values back into those.
//
// Octave does not let a MEX file read or make an object, so two of the class's methods do that. An
// object holds a description, which is a uint64 row: the handle of a kept array, the core's number
// for its type, and its size.
#pragma once

#include "failure.hpp"
#include "value.hpp"

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace reckon_matlab {

/// Returns the one result of a MATLAB function. MATLAB frees it when the MEX call ends.
template <std::convertible_to<const mxArray*>... Arguments>
mxArray* call_back(const char* name, Arguments... arguments) {
  std::array<mxArray*, sizeof...(Arguments)> inputs{const_cast<mxArray*>(arguments)...};
  mxArray* result = nullptr;
  mexCallMATLAB(1, &result, sizeof...(Arguments), inputs.data(), name);
  return result;
}

inline bool is_object(const mxArray* array) { return mxIsClass(array, "reckon_array"); }
inline bool is_text(const mxArray* array) { return mxIsChar(array) || mxIsClass(array, "string"); }

inline std::string text_of(const mxArray* array) {
  const std::unique_ptr<char, void (*)(void*)> text(
      mxArrayToString(mxIsChar(array) ? array : call_back("char", array)), mxFree);
  return text ? text.get() : "";
}

inline value value_of_object(const mxArray* object) {
  const auto described = reckon::mex::view<std::uint64_t>(call_back("description_of", object));
  value made{
      static_cast<type>(described[1]), {described.begin() + 2, described.end()}, nullptr, true, {}};
  const in_mex::kept_array& entry = in_mex::array_of("array", described[0]);
  core::with_constant(core::part_of(made.element), [&]<type Part>() {
    if constexpr (std::is_arithmetic_v<core::element_of<Part>>) {
      const auto elements =
          in_mex::span_at<core::element_of<Part>, reckon::default_backend>("array", entry);
      if (!elements.empty() && elements.stream().device() != reckon::stream().device()) {
        fail("reckon:handle", "the array is on a GPU that is not the current one");
      }
      made.data = elements.data();
    }
  });
  return made;
}

/// Copies between complex numbers and the two arrays of their parts that MATLAB has.
inline void copy_parts(const value& pairs, const mxArray* apart, bool to_pairs) {
  const std::size_t bytes = core::bytes_of(core::part_of(pairs.element));
  for (const bool is_imaginary : {false, true}) {
    core::copy_job work;
    work.bytes = bytes;
    work.indexed = static_cast<std::byte*>(pairs.data) + (is_imaginary ? bytes : 0);
    work.inner = {pairs.count(), 2};
    work.packed = is_imaginary ? mxGetImagData(apart) : mxGetData(apart);
    work.writes_indexed = to_pairs;
    core::run(work);
  }
}

/// Text is taken as the doubles of its character codes.
inline value value_of(const mxArray* array) {
  const mxClassID own = mxGetClassID(array);
  const mxClassID id = own != mxCHAR_CLASS   ? own
                       : sizeof(mxChar) == 1 ? mxUINT8_CLASS
                                             : mxUINT16_CLASS;
  const mxClassID* const found = std::ranges::find(class_ids, id);
  if (found == std::end(class_ids) || id == mxVOID_CLASS || mxIsSparse(array)) {
    if (is_object(array)) {
      return value_of_object(array);
    }
    fail(wrong_type, "the input must be a full array of numbers, or a reckon.array, but it is ",
         mxIsSparse(array) ? "a sparse " : "a ", mxGetClassName(array));
  }
  const auto element = static_cast<type>(found - &class_ids[0]);
  const mwSize* const size = mxGetDimensions(array);
  value made{element, {size, size + mxGetNumberOfDimensions(array)}, nullptr, false, {}};
  if (!mxIsComplex(array)) {
    made.data = mxGetData(array);
    return own == mxCHAR_CLASS ? converted(made, type::float64) : made;
  }
  if (is_integer(element)) {
    fail(wrong_type, "complex integers are not supported");
  }
  made = value::unwritten(paired(element), made.size, false);
  copy_parts(made, array, true);
  return made;
}

inline mxArray* object_for(const value& x) {
  // An object frees its memory, so it cannot share that of another.
  value own = x;
  if (!x.owner) {
    own = value::unwritten(x.element, x.size, true);
    reckon::copy(x.kept_bytes(), own.kept_bytes());
  }
  const extents size = trimmed(x.size);
  const std::size_t parts = x.bytes() / core::bytes_of(core::part_of(x.element));
  const std::size_t rows = x.is_complex() ? 2 : size[0];
  const in_mex::owned_array described = in_mex::make_array<std::uint64_t>({1, 2 + size.size()});
  auto* const words = static_cast<std::uint64_t*>(mxGetData(described.get()));
  words[0] = in_mex::file::self().keep("array", [&] {
    in_mex::kept_array* const entry =
        in_mex::make_entry(own.owner->kept, {rows, rows != 0 ? parts / rows : 0});
    std::ranges::fill(entry->class_name, '\0'); // it was kept as bytes
    class_name(x.element).copy(&entry->class_name[0], sizeof entry->class_name - 1);
    return entry;
  });
  words[1] = static_cast<std::uint64_t>(x.element);
  std::ranges::copy(size, words + 2);
  return call_back("reckon_array", described.get());
}

/// Returns an ordinary array or a reckon.array. That takes the value's memory, so no copy of the
/// value may be used afterwards.
inline mxArray* array_for(const value& x) {
  if (x.is_kept) {
    return object_for(x);
  }
  const extents size = trimmed(x.size);
  const core::small_list<mwSize> dimensions(size.begin(), size.end());
  const auto rank = static_cast<mwSize>(size.size());
  if (x.is_complex()) {
    mxArray* const apart = mxCreateNumericArray(rank, dimensions.begin(), x.class_id(), mxCOMPLEX);
    copy_parts(x, apart, false);
    return apart;
  }
  value own = x;
  if (!x.owner) {
    own = value::unwritten(x.element, x.size, false);
    std::ranges::copy(std::span(static_cast<const std::byte*>(x.data), x.bytes()),
                      static_cast<std::byte*>(own.data));
  }
  mxSetDimensions(own.owner->on_host.get(), dimensions.begin(), rank);
  return own.owner->on_host.release();
}

} // namespace reckon_matlab
