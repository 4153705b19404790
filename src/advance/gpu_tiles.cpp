// Fits tiles to a block and a GPU.
#include <limen/advance/gpu_tiles.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace limen::detail {

Tiles choose_tiles(const TileKernel& kernel, const TileRequest& request, const GpuProperties& gpu) {
  constexpr int most_chunks = 4096;
  const Geometry& geometry = request.geometry;
  const bool flat = geometry.dimensions == 2;
  const Cell size = flat ? marching<2>(geometry.size) : geometry.size;
  const std::int64_t at_once = std::int64_t{gpu.multiprocessors} * kernel.resident;

  // Neighbours that start together drift apart, and then each fetches its halo from memory.
  // A narrow block has fewer of them.
  const int longest_shared_chunk =
      (size.x <= 128 && size.y <= 128 ? 64 : 52) / (request.late ? 2 : 1);
  const int least_chunks =
      kernel.shares_halos ? std::min(pieces(size.z, longest_shared_chunk), most_chunks) : 1;

  Tiles best;
  double least_time = std::numeric_limits<double>::infinity();
  for (int rows = kernel.most_rows; rows > 0; --rows) {
    const int core_y = flat ? 1 : rows * kernel.cells_per_row - 2 * kernel.halo;
    const auto bytes = static_cast<std::size_t>(rows * kernel.row_bytes + kernel.extra_bytes);
    if (core_y < 1 || bytes > gpu.most_shared_bytes_per_block ||
        pieces(size.y, core_y) > UINT16_MAX)
      continue;
    for (int chunks = least_chunks; chunks <= std::min(size.z, most_chunks); ++chunks) {
      const int chunk = pieces(size.z, chunks);
      const Cell count{pieces(size.x, kernel.core_x), pieces(size.y, core_y),
                       pieces(size.z, chunk)};
      // Tiles at walls are slower, so the last wave ends raggedly. A plane has a fixed cost too.
      const std::int64_t waves =
          (Box{{}, count}.count() * request.side_by_side + at_once - 1) / at_once;
      const double time = (static_cast<double>(waves) + 0.3) * (chunk + 2 * kernel.halo + 1) *
                          (rows + 0.3 * kernel.most_rows);
      if (time >= least_time) continue;
      least_time = time;
      // Where a row has many tiles, the next row comes too late to find its halo in cache.
      const int strip_bits =
          kernel.shares_halos && count.x > (kernel.core_x < 32 ? 12 : 16) ? 1 : 0;
      // Beside other passes, a slow end costs nothing.
      const bool last_strip_first = kernel.shares_halos && request.side_by_side == 1;
      best = {kernel.steps, rows, chunk, count, strip_bits, last_strip_first, bytes};
      if (kernel.shares_halos)
        best.lanes = static_cast<int>(
            std::clamp<std::int64_t>(2 * at_once / Box{{}, count}.count(), 3, most_lanes));
    }
  }
  return best;
}

}  // namespace limen::detail
