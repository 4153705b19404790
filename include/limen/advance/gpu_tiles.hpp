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
};

/// The shape that should take the least time.
Tiles choose_tiles(const TileKernel& kernel, const TileRequest& request, const GpuProperties& gpu);

#if LIMEN_DEVICE_COMPILER
/// This thread block's tile. The last strip may have some beyond `tiles.count`.
__device__ __forceinline__ Cell tile_index(const Tiles& tiles) {
  const unsigned strip =
      tiles.last_strip_first ? (blockIdx.y == 0 ? gridDim.y : blockIdx.y) - 1 : blockIdx.y;
  const auto column = static_cast<int>(blockIdx.x >> tiles.strip_bits);
  const auto row =
      static_cast<int>(strip << tiles.strip_bits | (blockIdx.x & ((1U << tiles.strip_bits) - 1)));
  return {column, row, static_cast<int>(blockIdx.z)};
}

/// The cells that it stores, as (x, row, plane).
template <int Dimensions>
__device__ __forceinline__ Box tile_core(const PassShape& pass, int core_x, int core_y) {
  const Box stored{marching<Dimensions>(pass.stored.begin), marching<Dimensions>(pass.stored.end)};
  const Cell index = tile_index(pass.tiles);
  const Cell corner =
      stored.begin + Cell{index.x * core_x, index.y * core_y, index.z * pass.tiles.chunk};
  const Cell end = corner + Cell{core_x, core_y, pass.tiles.chunk};
  return {corner, common({corner, end}, stored).end};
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
