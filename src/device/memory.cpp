#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <limen/device/device.hpp>
#include <limen/device/memory.hpp>
#include <limen/device/threads.hpp>
#include <memory>
#include <new>
#include <string>

#include "vendor.hpp"

namespace limen {
namespace {

constexpr std::align_val_t host_alignment{256};

std::size_t bytes_for(std::size_t count, std::size_t element_bytes) {
  if (count > PTRDIFF_MAX / element_bytes) {
    throw Error("cannot allocate " + std::to_string(count) + " elements of " +
                std::to_string(element_bytes) + " bytes: too large to address");
  }
  return count * element_bytes;
}

constexpr std::size_t large_bytes = 1 << 22;

/// A sweep reads dozens of arrays at once, and a list jumps, so that small pages cost a sixth.
void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 1 << 21;
  if (bytes >= large_bytes && std::align(page, page, data, bytes) != nullptr)
    madvise(data, bytes / page * page, MADV_HUGEPAGE);  // a refusal changes only the speed
#endif
}

/// Large arrays are first touched by the threads that loops give them to, which places their
/// pages on those threads' NUMA nodes.
void zero_on_host(void* data, std::size_t bytes) {
  const auto zero = [data](std::int64_t begin, std::int64_t end) {
    std::memset(static_cast<std::byte*>(data) + begin, 0, static_cast<std::size_t>(end - begin));
  };
  const auto count = static_cast<std::int64_t>(bytes);
  if (bytes < large_bytes) {
    zero(0, count);
  } else {
    detail::share_among_new_threads(count, detail::Share(zero));
  }
}

}  // namespace

void* detail::allocate_zeroed(Cpu /*space*/, std::size_t count, std::size_t element_bytes) {
  const std::size_t bytes = bytes_for(count, element_bytes);
  void* data = ::operator new(bytes, host_alignment, std::nothrow);
  if (data == nullptr) {
    throw Error("cannot allocate " + std::to_string(bytes) + " bytes of host memory");
  }
  ask_for_huge_pages(data, bytes);
  zero_on_host(data, bytes);
  return data;
}

void* detail::allocate_zeroed(Gpu space, std::size_t count, std::size_t element_bytes) {
  const std::size_t bytes = bytes_for(count, element_bytes);
  void* data = nullptr;
  const std::string call = LIMEN_VENDOR_PREFIX "Malloc of " + std::to_string(bytes) + " bytes";
  check(LIMEN_TRY(Malloc, &data, bytes), call.c_str());
  try {
    LIMEN_CALL(Memset, data, 0, bytes);
    StreamView<Gpu>{}.synchronize();
  } catch (...) {
    release(space, data);
    throw;
  }
  return data;
}

void* detail::allocate_zeroed(Pinned /*space*/, std::size_t count, std::size_t element_bytes) {
  if (!has_gpu || gpu_count() == 0) {
    return allocate_zeroed(Cpu{}, count, element_bytes);
  }
  const std::size_t bytes = bytes_for(count, element_bytes);
  void* data = nullptr;
  vendor::allocate_pinned(&data, bytes);
  zero_on_host(data, bytes);
  return data;
}

void detail::release(Cpu /*space*/, void* data) noexcept {
  ::operator delete(data, host_alignment);
}

void detail::release(Gpu /*space*/, void* data) noexcept {
  vendor::succeeded(LIMEN_TRY(Free, data));
}

void detail::release(Pinned /*space*/, void* data) noexcept {
  if (gpu_count() == 0) {
    release(Cpu{}, data);
  } else {
    vendor::succeeded(vendor::free_pinned(data));
  }
}

template <>
bool reachable_from<Cpu>(const void* pointer) {
  return gpu_count() == 0 || vendor::memory_at(pointer) != vendor::Memory::device;
}

template <>
bool reachable_from<Gpu>(const void* pointer) {
  return gpu_count() > 0 && vendor::memory_at(pointer) != vendor::Memory::pageable;
}

}  // namespace limen
