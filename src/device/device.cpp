#include <limen/device/device.hpp>
#include <limen/device/graph.hpp>
#include <mutex>
#include <string>

#include "capture_lock.hpp"
#include "vendor.hpp"

namespace limen {
namespace {

void require_gpu(int index) {
  if (index < 0 || index >= gpu_count()) {
    throw Error("there is no GPU " + std::to_string(index) + ": " + std::to_string(gpu_count()) +
                " found");
  }
}

}  // namespace

int gpu_count() noexcept {
  static const int count = [] {
    int found = 0;
    return LIMEN_TRY(GetDeviceCount, &found).ok() ? found : 0;
  }();
  return count;
}

void select_gpu(int index) {
  require_gpu(index);
  LIMEN_CALL(SetDevice, index);
}

int current_gpu() {
  int index = 0;
  LIMEN_CALL(GetDevice, &index);
  return index;
}

GpuProperties gpu_properties(int index) {
  require_gpu(index);
#if LIMEN_HAS_GPU
  vendor::Properties gpu{};
  LIMEN_CALL(GetDeviceProperties, &gpu, index);
  return {.name = static_cast<const char*>(gpu.name),
          .memory_bytes = gpu.totalGlobalMem,
          .l2_bytes = static_cast<std::size_t>(gpu.l2CacheSize),
          .shared_bytes_per_block = gpu.sharedMemPerBlock,
          .most_shared_bytes_per_block = vendor::most_shared_bytes(gpu, index),
          .multiprocessors = gpu.multiProcessorCount,
          .lanes = gpu.warpSize,
          .threads_per_block = gpu.maxThreadsPerBlock};
#else
  return {};
#endif
}

std::size_t gpu_free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  LIMEN_CALL(MemGetInfo, &free, &total);
  return free;
}

template <>
void synchronize<Gpu>() {
  if (Graph::capturing()) throw Error("cannot wait for the device while capturing a graph");
  const std::unique_lock lock(detail::capture_lock());
  check(LIMEN_TRY(DeviceSynchronize), LIMEN_VENDOR_PREFIX "DeviceSynchronize");
}

}  // namespace limen
