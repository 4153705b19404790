// Counting bits in host and device code.
#pragma once

#include <cstdint>

#include <limen/device/backend.hpp>

namespace limen {

LIMEN_INLINE int set_bits(std::uint32_t word) {
#if LIMEN_DEVICE_PASS
  return static_cast<int>(__popc(word));
#else
  return __builtin_popcount(word);
#endif
}
LIMEN_INLINE int set_bits(std::uint64_t word) {
#if LIMEN_DEVICE_PASS
  return static_cast<int>(__popcll(word));
#else
  return __builtin_popcountll(word);
#endif
}

/// Of a word that is not 0.
template <class Word>
LIMEN_INLINE int lowest_set_bit(Word word) {
#if LIMEN_DEVICE_PASS
  return set_bits((word - 1) & ~word);
#else
  return __builtin_ctzll(word);
#endif
}

}  // namespace limen
