// Whether the MPI library takes pointers into this vendor's GPU memory.
#pragma once

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace limen::detail {

inline bool mpi_takes_gpu_memory() {
#if !LIMEN_HAS_GPU
  return false;
#elif defined(__HIP_PLATFORM_AMD__) && defined(MPIX_ROCM_AWARE_SUPPORT)
  return MPIX_Query_rocm_support() == 1;
#elif !defined(__HIP_PLATFORM_AMD__) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace limen::detail
