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

/// Of all arguments of a kernel together.
#ifdef __HIP__
inline constexpr std::size_t most_argument_bytes = 4096;
#else
inline constexpr std::size_t most_argument_bytes = 32764;
#endif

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
#ifdef __CUDA_ARCH_LIST__
  // Code for an older card, which a newer one may run, would not wait.
  if (constexpr Array<int, 32> architectures{{__CUDA_ARCH_LIST__}};
      shape.early && architectures[0] >= 900) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{blocks,          threads, shape.shared_bytes,
                                    stream.native(), &early,  1};
    cudaLaunchKernelEx(&config, kernel, arguments...);
    detail::check_launch(shape);
    return;
  }
#endif
  kernel<<<blocks, threads, shape.shared_bytes, stream.native()>>>(arguments...);
  detail::check_launch(shape);
}

/// For every thread of an early launch, before it touches memory or returns.
__device__ __forceinline__ void await_earlier_work() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets later launches of `kernel` on this GPU use more shared memory than the default limit.
template <class... Parameters>
void allow_shared_bytes(void (*kernel)(Parameters...), std::size_t bytes) {
  detail::allow_shared_bytes(reinterpret_cast<const void*>(kernel), bytes);
}

/// Hides where a value came from, so that the compiler keeps it and does not work it out again in
/// each turn of a loop.
template <class Word>
__device__ __forceinline__ Word kept_in_register(Word value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

/// The same address in global memory. nvcc would take its sum apart, and multiply again for each
/// address near it.
template <class T>
__device__ __forceinline__ T* kept_whole(T* address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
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
template <int Lanes, class T>
__device__ __forceinline__ T shuffle_from(T value) {
  return detail::move_words(value, [](int word) {
    return Lanes < 0 ? __shfl_up(word, static_cast<unsigned>(-Lanes))
                     : __shfl_down(word, static_cast<unsigned>(Lanes));
  });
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
template <int Lanes, class T>
__device__ __forceinline__ T shuffle_from(T value) {
  return detail::move_words(value, [](int word) {
    return Lanes < 0 ? __shfl_up_sync(~0U, word, static_cast<unsigned>(-Lanes))
                     : __shfl_down_sync(~0U, word, static_cast<unsigned>(Lanes));
  });
}
#endif

}  // namespace limen
