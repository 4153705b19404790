// Hints to the GPU's caches.
#pragma once

#include <limen/device/backend.hpp>
#include <limen/device/half.hpp>

namespace limen {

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
