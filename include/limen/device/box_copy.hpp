// Copies of whole boxes of a 4D array into shared memory, by the copy engine that NVIDIA's cards
// have from Hopper on. They take neither registers nor turns of the threads' own loads and stores.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/device/array.hpp>

namespace limen {

/// Reaches a kernel as a LIMEN_GRID_CONSTANT parameter, or part of one.
struct alignas(128) BoxSource {
  Array<std::uint64_t, 16> descriptor;
};

struct BoxedArray {
  void* data = nullptr;  ///< On a 16-byte boundary.
  int element_bytes = 4;
  Array<std::uint64_t, 4> size{};
  Array<std::uint64_t, 3> byte_strides{};  ///< Of all axes but the first; multiples of 16.
  Array<std::uint32_t, 4> box{};           ///< Up to 256 a side. Outside the array it holds zeros.
};

/// False if the back end, the card or the array's layout rules out such copies.
[[nodiscard]] bool describe_boxes(const BoxedArray& array, BoxSource& source);

#if LIMEN_DEVICE_COMPILER
/// Starting a copy blocks while the engine is busy, so a thread block ends with a warp for that.
#ifdef __HIP__
inline constexpr int copier_threads = 0;
#else
inline constexpr int copier_threads = 32;
#endif

/// A barrier for the threads before the copier's warp, who are `threads` when rounded up to warps.
__device__ __forceinline__ void barrier_without_copier([[maybe_unused]] int threads) {
#ifdef __CUDA_ARCH__
  asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory");
#else
  __syncthreads();
#endif
}

/// The other threads tell the copier, and go on. All threads of the block take part.
__device__ __forceinline__ void signal_copier() {
#ifdef __CUDA_ARCH__
  asm volatile("bar.arrive 2, %0;" ::"r"(blockDim.x) : "memory");
#endif
}
__device__ __forceinline__ void await_signal() {
#ifdef __CUDA_ARCH__
  asm volatile("bar.sync 2, %0;" ::"r"(blockDim.x) : "memory");
#endif
}

/// Rounds of copies of one thread block. Code that may run on any GPU must ask `available`.
class BoxCopies {
 public:
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  static constexpr bool available = true;

  /// `word` lies in shared memory.
  __device__ explicit BoxCopies(std::uint64_t* word) : barrier_(shared_address(word)) {}

  /// True in one lane of a whole warp. Behind any other test of the lane, the compiler wraps each
  /// copy in a loop over lanes, which takes several times as long.
  __device__ static bool elected() {
    std::uint32_t chosen = 0;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(chosen));
    return chosen != 0;
  }

  /// By one thread, and followed by a barrier, before all else.
  __device__ void initialise() const {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(barrier_)
        : "memory");
  }
  /// By one thread, once a round.
  __device__ void expect(std::uint32_t bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier_),
                 "r"(bytes)
                 : "memory");
  }
  /// `to` is on a 128-byte boundary, and `first[0]` elements make a multiple of 16 bytes.
  __device__ void start(void* to, const BoxSource& source, Array<int, 4> first) const {
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
        "{%3, %4, %5, %6}], [%2];" ::"r"(shared_address(to)),
        "l"(&source), "r"(barrier_), "r"(first[0]), "r"(first[1]), "r"(first[2]), "r"(first[3])
        : "memory");
  }
  /// By each thread that reads the boxes. Rounds count from 0.
  __device__ void await(int round) const {
    for (std::uint32_t done = 0; done == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, "
          "0, p; }"
          : "=r"(done)
          : "r"(barrier_), "r"(round & 1)
          : "memory");
    }
  }

 private:
  __device__ static std::uint32_t shared_address(const void* pointer) {
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
  }

  std::uint32_t barrier_;
#else
  static constexpr bool available = false;
#endif
};
#endif

}  // namespace limen
