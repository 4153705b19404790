// A thread block's shared memory, and copies into it that run beside the arithmetic. For .cu files.
#pragma once

#include <cstddef>

#include <limen/device/launch.hpp>

namespace limen {

/// What a thread block can have on the vendor's best cards. `gpu_properties` says what this one
/// has.
#ifdef __HIP__
inline constexpr std::ptrdiff_t largest_shared_bytes = 64 << 10;
#else
inline constexpr std::ptrdiff_t largest_shared_bytes = 227 << 10;
#endif

/// The launch's `shared_bytes`, on a 128-byte boundary.
template <class T>
__device__ __forceinline__ T* shared_memory() {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
  extern __shared__ __attribute__((aligned(128))) unsigned char limen_shared_bytes[];
  return reinterpret_cast<T*>(limen_shared_bytes);
}

// Where the GPU has no asynchronous copy for a type, `start_copy` is done on return.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define LIMEN_ASYNC_COPIES 1
#else
#define LIMEN_ASYNC_COPIES 0
#endif

/// Starts to copy a value, aligned to its size, from global to shared memory.
template <class T>
__device__ __forceinline__ void start_copy(T* to, const T* from) {
#if LIMEN_ASYNC_COPIES
  [[maybe_unused]] const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
  } else if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(T))
                 : "memory");
  } else {
    *to = *from;
  }
#else
  *to = *from;
#endif
}

/// Makes one group of the copies that this thread has started since the last one.
__device__ __forceinline__ void close_copies() {
#if LIMEN_ASYNC_COPIES
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all but this thread's `Newest` groups. Other threads see the values after a barrier.
template <int Newest = 0>
__device__ __forceinline__ void await_copies() {
#if LIMEN_ASYNC_COPIES
  asm volatile("cp.async.wait_group %0;" ::"n"(Newest) : "memory");
#endif
}

#undef LIMEN_ASYNC_COPIES

}  // namespace limen
