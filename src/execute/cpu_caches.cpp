// Asks the system for the sizes of the caches.
#include <limen/execute/cpu_caches.hpp>

#include <unistd.h>

#include <algorithm>

#include <limen/device/threads.hpp>

namespace limen::detail {

const Caches& cpu_caches() {
  static const Caches caches = [] {
    Caches found{.per_core = 1 << 20, .shared = 32 << 20};
#ifdef _SC_LEVEL3_CACHE_SIZE
    const std::int64_t second = sysconf(_SC_LEVEL2_CACHE_SIZE);
    const std::int64_t third = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (second > 0) found.per_core = second;
    // A larger figure is a whole socket's, which is out of a core's reach or shared with strangers.
    if (third > 0) found.shared = std::min(third, found.shared);
#endif
    return found;
  }();
  return caches;
}

bool stays_in_cores(std::int64_t bytes) { return bytes <= cpu_caches().per_core * thread_count(); }

bool gains_by_prefetching(std::int64_t bytes) {
  return bytes > std::max<std::int64_t>(cpu_caches().per_core, 2 << 20) * thread_count();
}

bool exceeds_caches(std::int64_t bytes) {
  return bytes > cpu_caches().shared + cpu_caches().per_core * thread_count();
}

}  // namespace limen::detail
