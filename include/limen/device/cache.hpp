// Hints to the GPU's caches.
#pragma once

#include <type_traits>

#include <limen/device/backend.hpp>
#include <limen/device/half.hpp>

namespace limen {

/// Whether `load_with_neighbours` is more than a load on this vendor's cards.
#ifdef __HIP_PLATFORM_AMD__
inline constexpr bool loads_neighbours = false;
#else
inline constexpr bool loads_neighbours = true;
#endif

/// Loads a value, and has the cache fetch the 256 bytes around it from memory in one go.
template <class T>
LIMEN_INLINE T load_with_neighbours(const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  T value;
  if constexpr (std::is_same_v<T, float>) {
    asm volatile("ld.global.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(from) : "memory");
  } else if constexpr (std::is_same_v<T, double>) {
    asm volatile("ld.global.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(from) : "memory");
  } else {
    value = *from;
  }
  return value;
#else
  return *from;
#endif
}

/// Stores a value that will not be read soon, so that it is the first to leave the cache.
template <class T>
LIMEN_INLINE void store_streaming(T* to, T value) {
#ifdef __CUDA_ARCH__
  __stcs(to, value);
#else
  *to = value;
#endif
}
LIMEN_INLINE void store_streaming(Half* to, Half value) { store_streaming(&to->bits, value.bits); }

}  // namespace limen
