// Moves test data to and from a back end's memory.
#pragma once

#include <limen/device/memory.hpp>
#include <vector>

namespace limen::test {

template <class Backend, class T>
Buffer<T, Backend> upload(const std::vector<T>& values) {
  Buffer<T, Backend> buffer(values.size());
  limen::copy(buffer.data(), values.data(), values.size());
  return buffer;
}

template <class T, class Space>
std::vector<T> download(const Buffer<T, Space>& buffer) {
  std::vector<T> values(buffer.size());
  limen::copy(values.data(), buffer.data(), values.size());
  return values;
}

}  // namespace limen::test
