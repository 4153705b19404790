// The GPU kernels behind parallel_for and parallel_reduce.
#pragma once

#include <cstdint>
#include <limen/device/atomic.hpp>
#include <limen/device/indices.hpp>
#include <limen/device/launch.hpp>
#include <utility>

namespace limen::detail {

inline constexpr int loop_threads = 256;

/// 64 bytes of independent loads for each thread keep the memory system busy.
template <class T>
inline constexpr int values_per_thread = sizeof(T) <= 4 ? 16 : (sizeof(T) <= 8 ? 8 : 4);

template <class T>
inline constexpr int tile_length = values_per_thread<T> * loop_threads;

/// Device code only, so that a body without LIMEN_HOST_DEVICE is an error, where nvcc would let
/// a host-and-device function drop the call.
template <class Body, class Index, std::size_t... Axes>
__device__ __forceinline__ auto call_on_device(const Body& body, const Index& index,
                                               std::index_sequence<Axes...> /*axes*/) {
  return body(index[Axes]...);
}

template <class Axes, class Box, class Body>
__global__ void __launch_bounds__(loop_threads)
    for_kernel(const Box box, const std::int64_t first, const std::uint32_t items,
               const Body body) {
  await_earlier_work();
  const std::uint32_t item = blockIdx.x * loop_threads + threadIdx.x;
  if (item < items) {
    call_on_device(body, box.index(first + item), Axes{});
  }
}

/// This thread's share of the tiles `tile`, `tile + tile_step`, ... of value_at(0 .. count - 1).
template <class T, class ValueAt, class Combine>
__device__ __forceinline__ T reduce_in_thread(std::int64_t count, std::int64_t tile,
                                              std::int64_t tile_step, T total,
                                              const ValueAt& value_at, const Combine& combine) {
  const std::int64_t thread = threadIdx.x;
  std::int64_t start = tile * tile_length<T>;
  for (; start + tile_length<T> <= count; start += tile_step * tile_length<T>) {
#ifdef __NVCC__  // Clang unrolls unasked, and warns if it was asked and cannot
#pragma unroll
#endif
    for (int k = 0; k < values_per_thread<T>; ++k) {
      total = combine(total, value_at(start + thread + k * loop_threads));
    }
  }
  for (std::int64_t number = start + thread; number < count; number += loop_threads) {
    total = combine(total, value_at(number));
  }
  return total;
}

/// Combines one value from each thread of the block. Thread 0 gets the result.
template <class T, class Combine>
__device__ __forceinline__ T reduce_in_block(T value, const Combine& combine) {
  constexpr int fewest_lanes = 32;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
  alignas(T) __shared__ unsigned char storage[sizeof(T) * loop_threads / fewest_lanes];
  T* const warp_totals = reinterpret_cast<T*>(storage);

  for (int mask = lane_count() / 2; mask > 0; mask /= 2) {
    value = combine(value, shuffle_xor(value, mask));
  }
  if (lane_index() == 0) {
    warp_totals[static_cast<int>(threadIdx.x) / lane_count()] = value;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < loop_threads / lane_count(); ++warp) {
      value = combine(value, warp_totals[warp]);
    }
  }
  return value;
}

/// Each block writes one part. The last to finish combines them, in an order that does not
/// depend on which block that is, and leaves `finished` at 0 for the next launch.
template <class Axes, class Box, class T, class Body, class Combine>
__global__ void __launch_bounds__(loop_threads)
    reduce_kernel(const Box box, const T identity, const Body body, const Combine combine,
                  T* const parts, std::uint32_t* const finished) {
  const auto value_at = [&](std::int64_t number) {
    return static_cast<T>(call_on_device(body, box.index(number), Axes{}));
  };
  const T part = reduce_in_block(
      reduce_in_thread(box.count(), blockIdx.x, gridDim.x, identity, value_at, combine), combine);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = part;
  }
  if (gridDim.x == 1) {
    return;
  }

  __shared__ bool last;  // NOLINT(bugprone-dynamic-static-initializers)
  if (threadIdx.x == 0) {
    __threadfence();  // publishes this part before it is counted
    last = atomic_add(finished, 1U) + 1 == gridDim.x;
  }
  __syncthreads();
  if (!last) {
    return;
  }
  __threadfence();  // no part is read before the count was
  const auto part_at = [&](std::int64_t number) { return parts[number]; };
  const T total =
      reduce_in_block(reduce_in_thread(gridDim.x, 0, 1, identity, part_at, combine), combine);
  if (threadIdx.x == 0) {
    parts[0] = total;
    *finished = 0;
  }
}

}  // namespace limen::detail
