// Fits tiles to a block and a GPU.
#include <limen/advance/gpu_tiles.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace limen::detail {

namespace {

constexpr int most_chunks = 4096;

/// Tiles start one after the other, as multiprocessors come free. Each then starts at the plane
/// that the earlier ones have reached, and so finds the halo that they share in the cache.
void follow_one_front(Tiles& tiles, const TileKernel& kernel, int planes, std::int64_t at_once) {
  const int columns = tiles.count.x * tiles.count.y;
  // A band is best a little narrower than the device, and else as near to it as can be.
  const double waves = columns / static_cast<double>(at_once);
  const double wanted = waves >= 0.85 * std::ceil(waves) ? std::ceil(waves) : std::round(waves);
  const auto bands = static_cast<int>(std::min<double>(wanted, UINT16_MAX));
  tiles.band = pieces(columns, bands);
  // While a band's tiles start, the front moves on by this share of the planes that a tile takes.
  const double share = tiles.band / static_cast<double>(at_once);
  const double chunks =
      std::min<double>(std::ceil(1.0 * planes / kernel.chunk_in_front + share), most_chunks);
  const double taken = (planes + (2 * kernel.halo + 1) * chunks) / (chunks - share);
  tiles.count.z = static_cast<int>(chunks);
  tiles.skew = static_cast<int>(share * taken);
  tiles.chunk = pieces(planes + tiles.skew, tiles.count.z);
  tiles.last_row_first &= bands > 1;  // a band's last columns have the shortest last chunks
}

}  // namespace

Tiles choose_tiles(const TileKernel& kernel, const TileRequest& request, const GpuProperties& gpu) {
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
    if (core_y < 1 || bytes > gpu.most_shared_bytes_per_block) continue;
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
      // Beside other passes, a slow end costs nothing.
      const bool last_row_first = kernel.shares_halos && request.side_by_side == 1;
      best = {kernel.steps, rows, chunk, count, count.x * count.y, 0, last_row_first, bytes};
      if (kernel.shares_halos)
        best.lanes = static_cast<int>(
            std::clamp<std::int64_t>(2 * at_once / Box{{}, count}.count(), 3, most_lanes));
    }
  }
  // It costs each column one more chunk, which few planes do not repay.
  if (kernel.chunk_in_front > 0 && size.z >= 2 * kernel.chunk_in_front + 10 && best.steps > 0 &&
      best.band >= at_once)
    follow_one_front(best, kernel, size.z, at_once);
  return best;
}

}  // namespace limen::detail
