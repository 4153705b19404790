// Waiting for the whole device is an error while any thread captures a graph.
#pragma once

#include <shared_mutex>

namespace limen::detail {

/// Captures share it, and a wait for the device has it alone.
inline std::shared_mutex& capture_lock() {
  static std::shared_mutex lock;
  return lock;
}

}  // namespace limen::detail
