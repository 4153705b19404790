// The one place that chooses between the CUDA runtime, the HIP runtime and neither.
//
// LIMEN_VENDOR(Name) is cudaName or hipName. LIMEN_TRY(Name, ...) calls it and gives a
// DeviceStatus; LIMEN_CALL(Name, ...) throws instead. Without a GPU back end every call fails.
#pragma once

#include <cstddef>
#include <limen/device/backend.hpp>
#include <limen/device/error.hpp>

#if !LIMEN_HAS_GPU
#define LIMEN_VENDOR_PREFIX "gpu"
#define LIMEN_VENDOR(name) 0
#define LIMEN_TRY(name, ...) ::limen::vendor::absent(__VA_ARGS__)

#elif defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_NVIDIA__)
#define LIMEN_VENDOR_IS_HIP
#ifdef __HIP_PLATFORM_NVIDIA__
#include "hip_on_nvidia.hpp"
#else
#include <hip/hip_runtime_api.h>
#undef __noinline__  // HIP 5 defines it as nothing, and <format> uses it as an attribute
#endif
#define LIMEN_VENDOR_PREFIX "hip"
#define LIMEN_VENDOR(name) hip##name

#else
#include <cuda_runtime.h>
#define LIMEN_VENDOR_PREFIX "cuda"
#define LIMEN_VENDOR(name) cuda##name
#endif

#if LIMEN_HAS_GPU
#define LIMEN_TRY(name, ...) \
  ::limen::DeviceStatus { static_cast<int>(LIMEN_VENDOR(name)(__VA_ARGS__)) }
#endif

#define LIMEN_CALL(name, ...) \
  ::limen::check(LIMEN_TRY(name, __VA_ARGS__), LIMEN_VENDOR_PREFIX #name)

namespace limen::vendor {

/// For destructors and probes, which neither throw nor leave an error for a later launch to find.
inline bool succeeded(DeviceStatus status) noexcept {
  if (!status.ok()) {
    last_error();
  }
  return status.ok();
}

enum class Memory { pageable, device, shared };

// The calls that differ by more than their prefix.
#if !LIMEN_HAS_GPU

using GraphDraft = void*;

template <class... Arguments>
DeviceStatus absent(const Arguments&... /*arguments*/) {
  return {-1};
}
inline void allocate_pinned(void** data, std::size_t bytes) { LIMEN_CALL(MallocHost, data, bytes); }
inline DeviceStatus free_pinned(void* data) { return absent(data); }
inline Memory memory_at(const void* /*pointer*/) { return Memory::pageable; }

#elif defined(LIMEN_VENDOR_IS_HIP)

using GraphDraft = hipGraph_t;
using Properties = hipDeviceProp_t;

inline std::size_t most_shared_bytes([[maybe_unused]] const Properties& gpu,
                                     [[maybe_unused]] int index) {
#ifdef __HIP_PLATFORM_NVIDIA__  // HIP does not pass this limit on
  int bytes = 0;
  check({cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index)},
        "cudaDeviceGetAttribute");
  return static_cast<std::size_t>(bytes);
#else
  return gpu.sharedMemPerBlock;
#endif
}
inline void allocate_pinned(void** data, std::size_t bytes) {
  LIMEN_CALL(HostMalloc, data, bytes, hipHostMallocDefault);
}
inline DeviceStatus free_pinned(void* data) { return LIMEN_TRY(HostFree, data); }
inline Memory memory_at(const void* pointer) {
  hipPointerAttribute_t found{};
  if (!succeeded(LIMEN_TRY(PointerGetAttributes, &found, pointer))) {
    return Memory::pageable;
  }
#if HIP_VERSION_MAJOR >= 6
  const hipMemoryType type = found.type;
  if (type == hipMemoryTypeUnregistered) {
    return Memory::pageable;
  }
#else
  const hipMemoryType type = found.memoryType;
#endif
  return type == hipMemoryTypeDevice && found.isManaged == 0 ? Memory::device : Memory::shared;
}

#else

using GraphDraft = cudaGraph_t;
using Properties = cudaDeviceProp;

inline std::size_t most_shared_bytes(const Properties& gpu, int /*index*/) {
  return gpu.sharedMemPerBlockOptin;
}
inline void allocate_pinned(void** data, std::size_t bytes) { LIMEN_CALL(MallocHost, data, bytes); }
inline DeviceStatus free_pinned(void* data) { return LIMEN_TRY(FreeHost, data); }
inline Memory memory_at(const void* pointer) {
  cudaPointerAttributes found{};
  LIMEN_CALL(PointerGetAttributes, &found, pointer);
  if (found.type == cudaMemoryTypeUnregistered) {
    return Memory::pageable;
  }
  return found.type == cudaMemoryTypeDevice ? Memory::device : Memory::shared;
}

#endif

}  // namespace limen::vendor
