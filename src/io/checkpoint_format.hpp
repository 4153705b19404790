// What the writer and the reader of checkpoints share. docs/output.md describes the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <zlib.h>

#include "attributes.hpp"
#include "pieces.hpp"

namespace limen::detail {

inline constexpr const char* checkpoint_format = "limen checkpoint";

static_assert(sizeof(Box) == 6 * sizeof(std::int32_t), "a table of boxes is written as it is");

/// The CRC-32 of the bytes behind `so_far`, and these.
inline std::uint32_t crc_of(std::span<const std::byte> bytes, std::uint32_t so_far = 0) {
  return static_cast<std::uint32_t>(
      crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// A piece's axes are component, z, y and x.
inline std::vector<hsize_t> piece_axes(int component, Cell cell) {
  return {static_cast<hsize_t>(component), static_cast<hsize_t>(cell.z),
          static_cast<hsize_t>(cell.y), static_cast<hsize_t>(cell.x)};
}

/// The period along the axes on which a region is its own neighbour, else 0.
inline Cell own_period(Box region, Cell period) {
  return Geometry{region.size(), 3, {}, {}, period}.own_period();
}

}  // namespace limen::detail
