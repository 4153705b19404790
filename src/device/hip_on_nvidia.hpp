// HIP's runtime API on its NVIDIA platform, including HIP 5 over CUDA 13.
//
// HIP 5's headers wrap all of CUDA 11 in inline functions, so they must parse even though limen
// calls none of those that CUDA 13 dropped or changed. Here they become "not supported".
#pragma once
#pragma GCC system_header

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR < 6 && CUDART_VERSION >= 13000
template <class T, int Dimensions, cudaTextureReadMode Mode>
struct texture;

namespace limen::vendor {
/// With the members that HIP 5 copies and CUDA 13 no longer has.
struct FormerDeviceProperties : cudaDeviceProp {
  int clockRate = 0;
  int computeMode = 0;
  int cooperativeMultiDeviceLaunch = 0;
  int kernelExecTimeoutEnabled = 0;
  int memoryClockRate = 0;
};
}  // namespace limen::vendor

#define cudaDeviceProp limen::vendor::FormerDeviceProperties
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaBindTextureToArray(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaGraphAddDependencies(...) cudaErrorNotSupported
#define cudaGraphGetEdges(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependencies(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependentNodes(...) cudaErrorNotSupported
#define cudaGraphRemoveDependencies(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaStreamGetCaptureInfo_v2(...) cudaErrorNotSupported
#define cudaStreamUpdateCaptureDependencies(...) cudaErrorNotSupported
#define cudaUnbindTexture(...) cudaErrorNotSupported
#endif

#include <hip/hip_runtime_api.h>

#undef cudaDeviceProp
