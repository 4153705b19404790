// The back ends as types, and the annotations for code that runs on both.
#pragma once

#ifndef LIMEN_HAS_GPU
#define LIMEN_HAS_GPU 0
#endif

// LIMEN_DEVICE_COMPILER: this file is compiled by nvcc or as HIP, so it may hold kernels.
#if defined(__HIP__) || defined(__CUDACC__)
#define LIMEN_DEVICE_COMPILER 1
#define LIMEN_HOST_DEVICE __host__ __device__
#else
#define LIMEN_DEVICE_COMPILER 0
#define LIMEN_HOST_DEVICE
#endif

// LIMEN_DEVICE_PASS: the compiler is now producing GPU code.
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define LIMEN_DEVICE_PASS 1
#else
#define LIMEN_DEVICE_PASS 0
#endif

#define LIMEN_INLINE LIMEN_HOST_DEVICE inline __attribute__((always_inline))

#ifdef __HIP__
#include <hip/hip_runtime.h>  // nvcc includes its runtime unasked
#endif

namespace limen {

struct Cpu {};

/// CUDA or HIP, chosen when the library is configured.
struct Gpu {};

/// Whether this build has the Gpu back end. gpu_count() says whether the machine has a card.
inline constexpr bool has_gpu = LIMEN_HAS_GPU != 0;

}  // namespace limen
