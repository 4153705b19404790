#include <limen/device/launch_shape.hpp>
#include <string>

#include "vendor.hpp"

namespace limen::detail {
namespace {

std::string describe(const LaunchExtent& size) {
  return std::to_string(size.x) + "x" + std::to_string(size.y) + "x" + std::to_string(size.z);
}

std::string describe(const LaunchShape& shape) {
  return "kernel launch of " + describe(shape.blocks) + " blocks of " + describe(shape.threads) +
         " threads with " + std::to_string(shape.shared_bytes) + " shared bytes";
}

}  // namespace

void refuse_launch(const LaunchShape& shape) {
  throw Error(describe(shape) +
              " refused: the limits are 1 to 1024 threads a block (64 along z), 65535 blocks "
              "along y and z, and under 2^31 blocks and 2^32 threads along x");
}

void check_launch(const LaunchShape& shape) {
  const DeviceStatus status = LIMEN_TRY(GetLastError);
  if (!status.ok()) {
    throw DeviceError(status, describe(shape).c_str());
  }
}

void allow_shared_bytes(const void* kernel, std::size_t bytes) {
  const int limit = bytes < INT32_MAX ? static_cast<int>(bytes) : INT32_MAX;
  LIMEN_CALL(FuncSetAttribute, kernel, LIMEN_VENDOR(FuncAttributeMaxDynamicSharedMemorySize),
             limit);
}

}  // namespace limen::detail
