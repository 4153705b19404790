// How the peers' kernels, which are generated outside the source tree, are found and called.
#pragma once

#include <array>
#include <cstdint>
#include <limen/device/error.hpp>
#include <limen/device/launch_shape.hpp>
#include <limen/device/stream.hpp>
#include <string>
#include <utility>
#include <vector>

namespace limen::benchmark {

/// As in the peers, an array and its coordinates start at the first ghost cell.
template <class Backend>
struct PeerCall {
  void* now = nullptr;
  void* next = nullptr;
  std::array<std::int64_t, 3> size{};    ///< Ghost layers included.
  std::array<std::int64_t, 4> stride{};  ///< Of the block's axes, then of the components.
  std::int64_t reach = 0;                ///< No index into an array is larger.
  void* links = nullptr;
  std::int64_t count = 0;  ///< Of links.
  double parameter = 0;
  LaunchShape shape{};
  StreamView<Backend> stream{};
  /// For kernels with several fields, which share their size and strides.
  std::vector<std::pair<std::string, void*>> arrays{};

  [[nodiscard]] void* array(const char* name) const {
    for (const auto& [own, first] : arrays) {
      if (own == name) return first;
    }
    throw Error(std::string("the peer's kernel needs the field ") + name);
  }
};

/// One of the variants under a name, of which the fastest is timed.
template <class Backend>
struct PeerKernel {
  std::string name;
  void (*run)(const PeerCall<Backend>&);
  LaunchExtent threads;
  std::int64_t largest_index;
};

template <class Backend>
std::vector<PeerKernel<Backend>>& peer_kernels();

template <class Backend>
bool add_peer_kernel(const char* name, void (*run)(const PeerCall<Backend>&),
                     const std::vector<LaunchExtent>& shapes,
                     std::int64_t largest_index = INT64_MAX) {
  for (const LaunchExtent& threads : shapes)
    peer_kernels<Backend>().push_back({name, run, threads, largest_index});
  return true;
}

}  // namespace limen::benchmark
