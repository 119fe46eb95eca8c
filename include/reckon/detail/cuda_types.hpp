// The one CUDA type that the interface names even in a build with no toolkit.
#pragma once

#ifndef RECKON_CPU_ONLY
#include <cuda_runtime_api.h>
#endif

namespace reckon::detail {

#ifdef RECKON_CPU_ONLY
using cuda_status = int;
#else
using cuda_status = cudaError_t;
#endif

} // namespace reckon::detail
