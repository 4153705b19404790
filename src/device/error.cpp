#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <string>

#include "vendor.hpp"

namespace limen {

#if LIMEN_HAS_GPU
const char* DeviceStatus::name() const {
  return LIMEN_VENDOR(GetErrorName)(static_cast<LIMEN_VENDOR(Error_t)>(code));
}

const char* DeviceStatus::text() const {
  return LIMEN_VENDOR(GetErrorString)(static_cast<LIMEN_VENDOR(Error_t)>(code));
}

DeviceStatus peek_error() { return gpu_count() > 0 ? LIMEN_TRY(PeekAtLastError) : DeviceStatus{}; }

DeviceStatus last_error() { return gpu_count() > 0 ? LIMEN_TRY(GetLastError) : DeviceStatus{}; }
#else
const char* DeviceStatus::name() const { return ok() ? "success" : "noGpuBackend"; }

const char* DeviceStatus::text() const {
  return ok() ? "no error" : "this build of limen has no GPU back end (LIMEN_GPU=OFF)";
}

DeviceStatus peek_error() { return {}; }

DeviceStatus last_error() { return {}; }
#endif

DeviceError::DeviceError(DeviceStatus status, const char* call)
    : Error(std::string(call) + " failed: " + status.text() + " (" + status.name() + ")"),
      status_(status) {}

void check(DeviceStatus status, const char* call) {
  if (!vendor::succeeded(status)) {
    throw DeviceError(status, call);
  }
}

}  // namespace limen
