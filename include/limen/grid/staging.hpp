// Whole arrays between the host and a back end, for set-up. Both block.
#pragma once

#include <vector>

#include <limen/device/memory.hpp>

namespace limen {

template <class Backend, class T>
Buffer<T, Backend> to_backend(const std::vector<T>& host) {
  Buffer<T, Backend> buffer(host.size());
  if (!host.empty()) copy(buffer.data(), host.data(), host.size());
  return buffer;
}

template <class T, class Backend>
std::vector<T> to_host(const Buffer<T, Backend>& buffer) {
  std::vector<T> host(buffer.size());
  if (!host.empty()) copy(host.data(), buffer.data(), host.size());
  return host;
}

}  // namespace limen
