// Whether the MPI library takes pointers into this vendor's GPU memory.
#pragma once

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace limen::detail {

/// Open MPI 4 says only what it was built for. A control variable says whether that is switched on.
inline bool is_switched_off(const char* variable) {
  int threads = 0;
  if (MPI_T_init_thread(MPI_THREAD_SINGLE, &threads) != MPI_SUCCESS) return true;
  int index = 0;
  int count = 0;
  int value = 1;
  MPI_T_cvar_handle handle{};
  if (MPI_T_cvar_get_index(variable, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    value = 0;
    MPI_T_cvar_read(handle, &value);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return value == 0;
}

inline bool mpi_takes_gpu_memory() {
#if !LIMEN_HAS_GPU
  return false;
#elif defined(__HIP_PLATFORM_AMD__) && defined(MPIX_ROCM_AWARE_SUPPORT)
  return MPIX_Query_rocm_support() == 1;
#elif !defined(__HIP_PLATFORM_AMD__) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1 && !is_switched_off("opal_cuda_support");
#else
  return false;
#endif
}

}  // namespace limen::detail
