// Asks for memory ahead of its use.
#pragma once

#include <limen/device/backend.hpp>

namespace limen {

/// Starts to bring an address into the GPU's shared cache. Does nothing where there is no such
/// hint.
LIMEN_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

}  // namespace limen
