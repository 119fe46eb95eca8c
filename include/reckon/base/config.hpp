// Macros and constants that depend on the compiler, or on RECKON_CPU_ONLY and RECKON_CHECKED.
//
// Every header gets this one, directly or through another. So none repeats its include, or those of
// the five standard headers below.
#pragma once

#ifndef RECKON_CPU_ONLY
#include <cuda_runtime_api.h>
#endif

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
/// Marks a function, functor or lambda that runs on both back ends.
#define RECKON_HOST_DEVICE __host__ __device__
#define RECKON_DETAIL_DEVICE __device__
#else
#define RECKON_HOST_DEVICE
#define RECKON_DETAIL_DEVICE
#endif

// nvcc only warns when a __host__ __device__ function calls host code, and then leaves that call
// out of the kernel. From here to the end of the user's file, it is an error whatever the flags.
#ifdef __NVCC__
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

// In host code, nvcc replaces a __device__ lambda with a placeholder type. A const placeholder
// cannot be called. Its result type is known only if the lambda declares that type and CUDA is 12.3
// or later.
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
#define RECKON_DETAIL_IS_DEVICE_LAMBDA __nv_is_extended_device_lambda_closure_type
#define RECKON_DETAIL_IS_HOST_DEVICE_LAMBDA __nv_is_extended_host_device_lambda_closure_type
#else
#define RECKON_DETAIL_IS_HOST_DEVICE_LAMBDA(Function) false
#define RECKON_DETAIL_IS_DEVICE_LAMBDA(Function) false
#endif
#if defined(__CUDACC_EXTENDED_LAMBDA__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
#define RECKON_DETAIL_NAMES_RESULT __nv_is_extended_device_lambda_with_preserved_return_type
#else
#define RECKON_DETAIL_NAMES_RESULT(Function) false
#endif

// Put this before a __host__ __device__ template that the CPU back end instantiates with host-only
// types. It turns off nvcc's check of execution spaces for that template.
#ifdef __NVCC__
#define RECKON_DETAIL_ANY_SPACE _Pragma("nv_exec_check_disable")
#else
#define RECKON_DETAIL_ANY_SPACE
#endif

// Lets a kernel pass its parameter on by reference, with no copy for each thread.
#ifdef __NVCC__
#define RECKON_DETAIL_GRID_CONSTANT __grid_constant__
#else
#define RECKON_DETAIL_GRID_CONSTANT
#endif

// These choose between a device and a host expression, and control unrolling in device code only.
#ifdef __CUDA_ARCH__
#define RECKON_DETAIL_DEVICE_ELSE_HOST(on_device, on_host) on_device
#define RECKON_DETAIL_UNROLL _Pragma("unroll")
#define RECKON_DETAIL_UNROLL_BY_6 _Pragma("unroll 6")
#define RECKON_DETAIL_UNROLL_BY_8 _Pragma("unroll 8")
#define RECKON_DETAIL_UNROLL_BY_4 _Pragma("unroll 4")
#define RECKON_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define RECKON_DETAIL_DEVICE_ELSE_HOST(on_device, on_host) on_host
#define RECKON_DETAIL_UNROLL
#define RECKON_DETAIL_UNROLL_BY_6
#define RECKON_DETAIL_UNROLL_BY_8
#define RECKON_DETAIL_UNROLL_BY_4
#define RECKON_DETAIL_NO_UNROLL
#endif

// Keeps a symbol private to the shared library that it was compiled into. Whole headers do this
// with "#pragma GCC visibility". Every function that leads to a launch is hidden. Otherwise the
// dynamic linker could pair one library's call with another's kernel, which may be built for a
// different card.
#define RECKON_DETAIL_LOCAL __attribute__((visibility("hidden")))

// Exports a symbol whatever -fvisibility says. Exception types need this, so that one shared
// library can catch what another throws.
#define RECKON_DETAIL_VISIBLE __attribute__((visibility("default")))

// Public functions with common names, such as count and windows, are declared in this namespace.
// Argument-dependent lookup does not see it, so an unqualified call still finds a user's own
// function of the same name.
namespace reckon::detail::functions {}

namespace reckon {
using namespace detail::functions;
} // namespace reckon

namespace reckon::detail {

#ifdef RECKON_CPU_ONLY
inline constexpr bool cpu_only = true;
// These stand in for CUDA's types.
using cuda_status = int;
template <class T>
concept cuda_vector = false;
#else
inline constexpr bool cpu_only = false;
using cuda_status = cudaError_t;
template <class T>
concept cuda_vector =
    std::same_as<T, float2> || std::same_as<T, float3> || std::same_as<T, float4> ||
    std::same_as<T, double2> || std::same_as<T, double3>;
#endif

#ifdef RECKON_CHECKED
inline constexpr bool checked_indices = true;
#else
inline constexpr bool checked_indices = false;
#endif

// True under nvcc -rdc=true or clang -fgpu-rdc. The files of one program may differ in this, so the
// constant has internal linkage, and a kernel takes any value that depends on it as a template
// argument.
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
constexpr bool relocatable_device_code = true;
#else
constexpr bool relocatable_device_code = false;
#endif

/// For a static_assert that fails only when its template is used.
template <class...>
inline constexpr bool never = false;

} // namespace reckon::detail
