// The sizes of the CPU's caches, and stores that go past them.
#pragma once

#include <cstdint>
#include <cstring>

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

/// False for so few bytes that a prefetch only costs time, or takes lines from the next thread.
bool gains_by_prefetching(std::int64_t bytes);

/// True if so many bytes leave the caches before the next step comes back to them.
bool exceeds_caches(std::int64_t bytes);

/// Also has other cores give up the line, which a store would wait for.
inline void prefetch_to_write(const void* address) {
#ifdef __AVX__
  asm("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#else
  __builtin_prefetch(address, 1);
#endif
}

/// Writes an aligned line to memory without reading it first. Built-ins spare each kernel the
/// reading of <immintrin.h>.
inline void stream_line(void* to, const void* from) {
#ifdef __AVX__
  using Floats8 [[gnu::vector_size(32), gnu::may_alias]] = float;
  for (int half = 0; half < 2; ++half) {
    Floats8* const target = static_cast<Floats8*>(to) + half;
    const Floats8 values = static_cast<const Floats8*>(from)[half];
#ifdef __clang__
    __builtin_nontemporal_store(values, target);
#else
    __builtin_ia32_movntps256(reinterpret_cast<float*>(target), values);
#endif
  }
#else
  std::memcpy(to, from, line_bytes);
#endif
}

/// Orders the lines that this thread has streamed before its later stores.
inline void finish_streaming() {
#ifdef __AVX__
  __builtin_ia32_sfence();
#endif
}

}  // namespace limen::detail
