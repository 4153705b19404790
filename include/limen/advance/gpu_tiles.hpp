// Tiles that march through a block on the GPU: their shapes, and where each lies.
#pragma once

#include <cstddef>

#include <limen/advance/pass.hpp>
#include <limen/device/device.hpp>

namespace limen::detail {

/// What a tile kernel needs. Tiles march along the last axis; in 2D they have one row.
struct TileKernel {
  int steps = 1;
  int halo = 0;           ///< Cells on each side, across rows and planes, that are done twice.
  int core_x = 1;         ///< Cells along x that a tile stores.
  int cells_per_row = 1;  ///< Along y, for each row of threads.
  int most_rows = 1;
  std::ptrdiff_t row_bytes = 0;  ///< Of shared memory.
  std::ptrdiff_t extra_bytes = 0;
  int resident = 1;           ///< Tiles that a multiprocessor runs at once.
  bool shares_halos = false;  ///< It needs its halos to be in cache, from the tiles around it.
  /// The best length of a chunk, where tiles follow one front; 0 if that gains nothing.
  int chunk_in_front = 0;
};

/// The shape that should take the least time.
Tiles choose_tiles(const TileKernel& kernel, const TileRequest& request, const GpuProperties& gpu);

/// The thread blocks of a pass, in the order in which they start: by column of a band, by chunk and
/// by band.
constexpr Cell grid_of(const Tiles& tiles) {
  return {tiles.band, tiles.count.z, pieces(tiles.count.x * tiles.count.y, tiles.band)};
}

/// The cells that one of them stores, if any, as (x, row, plane).
LIMEN_INLINE constexpr Box tile_core(const Tiles& tiles, Box stored, Cell index, int core_x,
                                     int core_y) {
  const int column = index.z * tiles.band + index.x;
  const int lower = tiles.skew * (tiles.band - 1 - index.x) / tiles.band;
  int row = column / tiles.count.x;
  if (tiles.last_row_first && row < tiles.count.y) row = (row == 0 ? tiles.count.y : row) - 1;
  const Cell corner = stored.begin + Cell{column % tiles.count.x * core_x, row * core_y,
                                          index.y * tiles.chunk - lower};
  return common({corner, corner + Cell{core_x, core_y, tiles.chunk}}, stored);
}

#if LIMEN_DEVICE_COMPILER
/// Those of this thread block.
template <int Dimensions>
__device__ __forceinline__ Box tile_core(const PassShape& pass, int core_x, int core_y) {
  const Box stored{marching<Dimensions>(pass.stored.begin), marching<Dimensions>(pass.stored.end)};
  const Cell index{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y),
                   static_cast<int>(blockIdx.z)};
  return tile_core(pass.tiles, stored, index, core_x, core_y);
}
#endif

LIMEN_INLINE constexpr int clamped(int i, int least, int most) {
  return larger(least, smaller(i, most));
}

/// The cell of an axis that stands for `i`: its periodic image, or else the nearest one.
LIMEN_INLINE constexpr int nearest_image(int i, int size, int period, int ghost = 0) {
  return period == 0 ? clamped(i, -ghost, size - 1 + ghost) : wrapped(i, period);
}

/// The same with no division, given the cell that stands for `i - 1`.
LIMEN_INLINE constexpr int image_after(int before, int i, int size, int period, int ghost = 0) {
  return period == 0 ? clamped(i, -ghost, size - 1 + ghost) : before + 1 == period ? 0 : before + 1;
}

}  // namespace limen::detail
