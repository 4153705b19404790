// Tiles that march through a block on the GPU: their shapes, and where each lies.
#pragma once

#include <cstddef>

#include <limen/advance/pass.hpp>

namespace limen::detail {

/// What a tile kernel needs. Tiles march along the last axis; in 2D they have one row.
struct TileKernel {
  int steps = 1;
  int halo = 0;           ///< Cells on each side, across rows and planes, that are done twice.
  int core_x = 1;         ///< Cells along x that a tile stores.
  int cells_per_row = 1;  ///< Along y, for each row of threads.
  int most_rows = 1;
  std::size_t row_bytes = 0;  ///< Of shared memory.
  std::size_t extra_bytes = 0;
  int resident = 1;  ///< Tiles that a multiprocessor runs at once.
};

/// What a thread block may have on the current GPU.
std::size_t most_shared_bytes();

/// The shape that should take the least time on the current GPU.
Tiles choose_tiles(const TileKernel& kernel, const Geometry& geometry);

/// The first cell that a tile stores, as (x, row, plane).
LIMEN_INLINE Cell tile_corner(const Tiles& tiles, unsigned index, int core_x, int core_y) {
  const auto tile = static_cast<int>(index);
  const int row = tile / tiles.count.x;
  return {tile % tiles.count.x * core_x, row % tiles.count.y * core_y, row / tiles.count.y * tiles.chunk};
}

/// Turns (x, y, z) into (x, row, plane), and back.
template <int Dimensions>
LIMEN_INLINE constexpr Cell marching(Cell cell) {
  return Dimensions == 3 ? cell : Cell{cell.x, cell.z, cell.y};
}

LIMEN_INLINE constexpr int clamped(int i, int least, int most) { return larger(least, smaller(i, most)); }

/// The cell of an axis that stands for `i`: its periodic image, or else the nearest one.
LIMEN_INLINE constexpr int nearest_image(int i, int size, int period, int ghost = 0) {
  if (i >= 0 && i < size) return i;
  if (period == 0) return clamped(i, -ghost, size - 1 + ghost);
  while (i < 0) i += period;
  while (i >= period) i -= period;
  return i;
}

}  // namespace limen::detail
