#include <cstring>
#include <limen/device/device.hpp>
#include <limen/device/memory.hpp>
#include <string>

#include "vendor.hpp"

namespace limen::detail {
namespace {

bool is_empty(CopyExtent extent) { return extent.x == 0 || extent.y == 0 || extent.z == 0; }

/// Checks the pitches, and gives those that the extent never uses a value that the vendors take.
template <class Void>
Pitched<Void> validated(Pitched<Void> box, CopyExtent bytes, const std::string& role) {
  if (bytes.y == 1) {
    box.row = bytes.z > 1 && box.slice > bytes.x ? box.slice : bytes.x;
  }
  if (bytes.z == 1) {
    box.slice = box.row * bytes.y;
  }
  if (box.row < bytes.x) {
    throw Error("copy: the rows of the " + role + " overlap, as its row pitch is below extent.x");
  }
  if (box.slice < box.row * (bytes.y - 1) + bytes.x) {
    throw Error("copy: the slices of the " + role + " overlap, as its slice pitch is too small");
  }
  return box;
}

void* row_at(Pitched<void> box, std::size_t y, std::size_t z) {
  return static_cast<std::byte*>(box.data) + y * box.row + z * box.slice;
}

const void* row_at(Pitched<const void> box, std::size_t y, std::size_t z) {
  return static_cast<const std::byte*>(box.data) + y * box.row + z * box.slice;
}

template <class... Arguments>
void copy_and_wait(const Arguments&... arguments) {
  if (gpu_count() == 0) {
    copy_bytes(arguments..., StreamView<Cpu>{});
    return;
  }
  // The vendors' blocking calls return early from a copy to, or within, the device.
  const StreamView<Gpu> stream;
  copy_bytes(arguments..., stream);
  stream.synchronize();
}

}  // namespace

void copy_bytes(void* to, const void* from, std::size_t bytes, StreamView<Cpu> /*stream*/) {
  if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

void copy_bytes(void* to, const void* from, std::size_t bytes, StreamView<Gpu> stream) {
  if (bytes > 0) {
    LIMEN_CALL(MemcpyAsync, to, from, bytes, LIMEN_VENDOR(MemcpyDefault), stream.native());
  }
}

void copy_bytes(void* to, const void* from, std::size_t bytes) { copy_and_wait(to, from, bytes); }

void copy_bytes(Pitched<void> to, Pitched<const void> from, CopyExtent bytes,
                StreamView<Cpu> /*stream*/) {
  if (is_empty(bytes)) {
    return;
  }
  to = validated(to, bytes, "destination");
  from = validated(from, bytes, "source");
  for (std::size_t z = 0; z < bytes.z; ++z) {
    for (std::size_t y = 0; y < bytes.y; ++y) {
      std::memcpy(row_at(to, y, z), row_at(from, y, z), bytes.x);
    }
  }
}

void copy_bytes(Pitched<void> to, Pitched<const void> from, CopyExtent bytes,
                StreamView<Gpu> stream) {
  if (is_empty(bytes)) {
    return;
  }
  to = validated(to, bytes, "destination");
  from = validated(from, bytes, "source");
#if LIMEN_HAS_GPU
  // The vendors' 3D copy counts a slice in whole rows.
  if (to.slice % to.row == 0 && from.slice % from.row == 0) {
    LIMEN_VENDOR(Memcpy3DParms) box{};
    box.dstPtr = {to.data, to.row, bytes.x, to.slice / to.row};
    // One struct serves as source and as destination.
    box.srcPtr = {const_cast<void*>(from.data), from.row, bytes.x, from.slice / from.row};
    box.extent = {bytes.x, bytes.y, bytes.z};
    box.kind = LIMEN_VENDOR(MemcpyDefault);
    LIMEN_CALL(Memcpy3DAsync, &box, stream.native());
    return;
  }
#endif
  for (std::size_t z = 0; z < bytes.z; ++z) {
    LIMEN_CALL(Memcpy2DAsync, row_at(to, 0, z), to.row, row_at(from, 0, z), from.row, bytes.x,
               bytes.y, LIMEN_VENDOR(MemcpyDefault), stream.native());
  }
}

void copy_bytes(Pitched<void> to, Pitched<const void> from, CopyExtent bytes) {
  copy_and_wait(to, from, bytes);
}

}  // namespace limen::detail
