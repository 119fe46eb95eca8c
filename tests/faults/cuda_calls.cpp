// Stand-ins for the CUDA calls that the library makes, which the linker's --wrap puts in their
// place. CMakeLists.txt reads their names from here.
#include "injection.hpp"

#include <cuda_runtime_api.h>

#include <cstdint>

namespace {

enum class effect : std::uint8_t {
  none,
  takes,      ///< acquires a resource, and fails as if memory had run out
  gives_back, ///< releases one, even when it reports failure, as no caller could recover it
  restores,   ///< also takes effect when it reports failure, but changes no count
};

/// Reports that the device has no memory pools, if the script says so. This overload matches the
/// arguments of cudaDeviceGetAttribute, and the next one ignores every other call.
void hide_pools(int* value, cudaDeviceAttr attribute, int /*device*/) {
  if (attribute == cudaDevAttrMemoryPoolsSupported && faults::current_script.has_no_pools) {
    *value = 0;
  }
}

template <class... Arguments>
void hide_pools(Arguments... /*arguments*/) {}

template <effect Effect, class... Arguments>
cudaError_t stand_in(const char* name, cudaError_t (*real)(Arguments...), Arguments... arguments) {
  if (faults::current_script.before_call) {
    faults::current_script.before_call(name);
  }
  const bool fails = faults::should_fail(name);
  if (fails && (Effect == effect::none || Effect == effect::takes)) {
    return Effect == effect::takes ? cudaErrorMemoryAllocation : cudaErrorUnknown;
  }
  const cudaError_t status = real(arguments...);
  if (status == cudaSuccess) {
    faults::note_held(Effect == effect::takes ? 1 : Effect == effect::gives_back ? -1 : 0);
  }
  hide_pools(arguments...);
  return fails ? cudaErrorUnknown : status;
}

} // namespace

// The stand-in is a generic lambda, so its parameters need not be spelled out. An ifunc gives it
// the C name that the linker expects.
#define WRAP(NAME, EFFECT)                                                                         \
  extern "C" decltype(NAME) __real_##NAME;                                                         \
  extern "C" auto choose_##NAME() -> decltype(&(NAME)) {                                           \
    return [](auto... arguments) {                                                                 \
      return stand_in<effect::EFFECT>(#NAME, __real_##NAME, arguments...);                         \
    };                                                                                             \
  }                                                                                                \
  extern "C" [[gnu::ifunc("choose_" #NAME)]] decltype(NAME) __wrap_##NAME;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
WRAP(cudaEventCreateWithFlags, takes)
WRAP(cudaHostAlloc, takes)
WRAP(cudaHostRegister, takes)
WRAP(cudaMalloc, takes)
WRAP(cudaMallocFromPoolAsync, takes)
WRAP(cudaMemPoolCreate, takes)
WRAP(cudaStreamCreateWithFlags, takes)
WRAP(cudaEventDestroy, gives_back)
WRAP(cudaFree, gives_back)
WRAP(cudaFreeAsync, gives_back)
WRAP(cudaFreeHost, gives_back)
WRAP(cudaHostUnregister, gives_back)
WRAP(cudaMemPoolDestroy, gives_back)
WRAP(cudaStreamDestroy, gives_back)
WRAP(cudaThreadExchangeStreamCaptureMode, restores)
WRAP(cudaUserObjectRelease, restores)
WRAP(cudaDeviceGetAttribute, none)
WRAP(cudaDeviceSynchronize, none)
WRAP(cudaEventQuery, none)
WRAP(cudaEventRecord, none)
WRAP(cudaEventSynchronize, none)
WRAP(cudaFuncGetAttributes, none)
WRAP(cudaGetDevice, none)
WRAP(cudaGetDeviceCount, none)
WRAP(cudaGetFuncBySymbol, none)
WRAP(cudaGetSymbolAddress, none)
WRAP(cudaGraphRetainUserObject, none)
WRAP(cudaInitDevice, none)
WRAP(cudaLaunchKernelExC, none)
WRAP(cudaMemGetInfo, none)
WRAP(cudaMemPoolSetAttribute, none)
WRAP(cudaMemPoolGetAttribute, none)
WRAP(cudaMemPoolTrimTo, none)
WRAP(cudaMemcpyAsync, none)
WRAP(cudaMemcpyPeerAsync, none)
WRAP(cudaMemsetAsync, none)
WRAP(cudaPointerGetAttributes, none)
WRAP(cudaSetDevice, none)
WRAP(cudaStreamGetCaptureInfo, none)
WRAP(cudaStreamGetId, none)
WRAP(cudaStreamIsCapturing, none)
WRAP(cudaStreamSynchronize, none)
WRAP(cudaStreamWaitEvent, none)
WRAP(cudaUserObjectCreate, none)
// NOLINTEND(bugprone-reserved-identifier)
