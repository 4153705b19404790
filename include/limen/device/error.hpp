// The exceptions that limen throws, and the GPU runtime's error state.
#pragma once

#include <stdexcept>

namespace limen {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a call to the GPU runtime returned.
struct DeviceStatus {
  int code = 0;  ///< The value of the vendor's error enum.

  [[nodiscard]] bool ok() const { return code == 0; }
  [[nodiscard]] bool out_of_memory() const { return code == 2; }  // under CUDA and HIP
  [[nodiscard]] const char* name() const;  ///< Such as "cudaErrorMemoryAllocation".
  [[nodiscard]] const char* text() const;  ///< Such as "out of memory".
};

/// A failed call to the GPU runtime. what() gives the call and the status's name and text.
class DeviceError : public Error {
 public:
  DeviceError(DeviceStatus status, const char* call);

  [[nodiscard]] DeviceStatus status() const { return status_; }

 private:
  DeviceStatus status_;
};

/// Throws a DeviceError that names `call` unless `status` is a success. The runtime then forgets
/// the error, so that a later launch is not blamed for it.
void check(DeviceStatus status, const char* call);

/// This thread's last error, which stays recorded.
DeviceStatus peek_error();

/// This thread's last error, which is then forgotten.
DeviceStatus last_error();

}  // namespace limen
