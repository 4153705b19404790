// Checked kernel launches, and the lanes of a warp or wavefront. For .cu files only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limen/device/array.hpp>
#include <limen/device/launch_shape.hpp>
#include <limen/device/stream.hpp>

#if !LIMEN_DEVICE_COMPILER
#error "<limen/device/launch.hpp> needs a CUDA or HIP compiler: include it from a .cu file"
#endif

// On a const kernel parameter: take its address or index it without a copy for each thread.
#ifdef __HIP__
#define LIMEN_GRID_CONSTANT
#else
#define LIMEN_GRID_CONSTANT __grid_constant__
#endif

namespace limen {
namespace detail {

inline dim3 as_dim3(const LaunchExtent& extent) {
  return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y),
          static_cast<unsigned>(extent.z)};
}

/// Moves a value of any trivially copyable type between lanes, 32 bits at a time.
template <class T, class Move>
__device__ __forceinline__ T move_words(T value, Move move) {
  Array<int, (sizeof(T) + sizeof(int) - 1) / sizeof(int)> words{};
  __builtin_memcpy(&words, &value, sizeof(T));
  for (int& word : words) {
    word = move(word);
  }
  __builtin_memcpy(static_cast<void*>(&value), &words, sizeof(T));
  return value;
}

}  // namespace detail

/// Queues `kernel(arguments...)`, or throws if the launch is refused. No blocks, no launch.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const LaunchShape& shape, StreamView<Gpu> stream,
            const Arguments&... arguments) {
  if (shape.blocks.x == 0 || shape.blocks.y == 0 || shape.blocks.z == 0) {
    return;
  }
  if (!shape.portable()) {
    detail::refuse_launch(shape);
  }
  const dim3 blocks = detail::as_dim3(shape.blocks);
  const dim3 threads = detail::as_dim3(shape.threads);
  kernel<<<blocks, threads, shape.shared_bytes, stream.native()>>>(arguments...);
  detail::check_launch(shape);
}

/// Lets later launches of `kernel` on this GPU use more shared memory than the default limit.
template <class... Parameters>
void allow_shared_bytes(void (*kernel)(Parameters...), std::size_t bytes) {
  detail::allow_shared_bytes(reinterpret_cast<const void*>(kernel), bytes);
}

/// The launch's `shared_bytes`, on a 16-byte boundary.
template <class T>
__device__ __forceinline__ T* shared_memory() {
  extern __shared__ __attribute__((aligned(16))) unsigned char limen_shared_bytes[];
  return reinterpret_cast<T*>(limen_shared_bytes);
}

/// Keeps the compiler from moving what depends on `value` out of a loop, into registers.
__device__ __forceinline__ std::uint32_t recomputed(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// Whether `vote` holds in any of the lanes that happen to be here together, this one included.
__device__ __forceinline__ bool any_active_lane(bool vote) {
#ifdef __HIP__
  return __any(vote) != 0;
#else
  return __any_sync(__activemask(), vote) != 0;
#endif
}

// Every lane of the warp must reach the same shuffle or ballot.
#ifdef __HIP__
__device__ __forceinline__ int lane_count() { return warpSize; }
__device__ __forceinline__ int lane_index() { return static_cast<int>(__lane_id()); }
__device__ __forceinline__ std::uint64_t ballot(bool vote) { return __ballot(vote); }

template <class T>
__device__ __forceinline__ T shuffle(T value, int lane) {
  return detail::move_words(value, [=](int word) { return __shfl(word, lane); });
}
template <class T>
__device__ __forceinline__ T shuffle_xor(T value, int mask) {
  return detail::move_words(value, [=](int word) { return __shfl_xor(word, mask); });
}
#else
__device__ __forceinline__ int lane_count() { return 32; }
__device__ __forceinline__ int lane_index() {
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
__device__ __forceinline__ std::uint64_t ballot(bool vote) { return __ballot_sync(~0U, vote); }

template <class T>
__device__ __forceinline__ T shuffle(T value, int lane) {
  return detail::move_words(value, [=](int word) { return __shfl_sync(~0U, word, lane); });
}
template <class T>
__device__ __forceinline__ T shuffle_xor(T value, int mask) {
  return detail::move_words(value, [=](int word) { return __shfl_xor_sync(~0U, word, mask); });
}
#endif

}  // namespace limen
