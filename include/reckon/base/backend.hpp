// What a back end provides. gpu/ and cpu/ each specialise these templates.
#pragma once

#include <reckon/base/config.hpp>

namespace reckon {
struct cpu;
struct gpu;
} // namespace reckon

namespace reckon::detail {

/// Where an array's work runs: a stream, and that stream's device. A place is trivially copyable,
/// and work at one place runs in order. A default-constructed place is the default stream of a
/// device that is not yet chosen.
template <class Backend>
struct place;

/// A back end's memory, copies, streams and events. This is plain C++, and launches no kernel.
template <class Backend>
struct runtime {
  static_assert(never<Backend>, "reckon: this build defines RECKON_CPU_ONLY and has no GPU back "
                                "end; use reckon::cpu, or link reckon::reckon instead");
};

/// A back end's reductions and element-wise loops. Only a CUDA compiler sees the GPU's
/// specialisation, so the linker can never replace it with a version that g++ compiled.
template <class Backend>
struct kernels;

/// A back end's matrix products. product/cpu/products.hpp has the contract.
template <class Backend>
struct products;

template <class Backend>
concept has_kernels = requires { sizeof(kernels<Backend>); };

/// Use this as the condition of an `if constexpr`, so that its message is the only compiler error.
template <class Backend>
consteval bool require_kernels() {
  static_assert(has_kernels<Backend>,
                "reckon: this call starts a GPU kernel, so compile this file with nvcc (name it "
                ".cu); g++ can own, copy and pass GPU arrays only");
  return has_kernels<Backend>;
}

/// Some of a back end's memory. An allocation stores the function that frees it, so one shared
/// library can free what another allocated.
template <class Backend>
struct allocation {
  void* address = nullptr;
  std::size_t bytes = 0;
  void (*release)(const allocation&, const place<Backend>&) noexcept = nullptr;
};

enum class memory_kind : unsigned char { pooled, unpooled };

/// The remedy that a reduction to the host passes to refuse_capture().
inline constexpr const char* use_into_instead =
    "a result for the host needs a wait, so use reckon::into(out)";

} // namespace reckon::detail
