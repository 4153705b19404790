// The sizes of the CPU's caches, and stores that go past them.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace limen::detail {

inline constexpr int line_bytes = 64;

/// In bytes; typical sizes where the system does not tell.
struct Caches {
  std::int64_t per_core;
  std::int64_t shared;
};
const Caches& cpu_caches();

/// True if so many bytes, shared among the threads, fit the cores' own caches.
bool stays_in_cores(std::int64_t bytes);

/// True if so many bytes leave the caches before the next step comes back to them.
bool exceeds_caches(std::int64_t bytes);

/// Writes an aligned line to memory without reading it first.
inline void stream_line(void* to, const void* from) {
#ifdef __AVX__
  for (int half = 0; half < 2; ++half) {
    _mm256_stream_si256(static_cast<__m256i*>(to) + half, static_cast<const __m256i*>(from)[half]);
  }
#else
  std::memcpy(to, from, line_bytes);
#endif
}

/// Orders the lines that this thread has streamed before its later stores.
inline void finish_streaming() {
#ifdef __AVX__
  _mm_sfence();
#endif
}

}  // namespace limen::detail
