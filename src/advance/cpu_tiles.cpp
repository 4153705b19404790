// Skews a block's rows in time, so that a tile takes several steps while it is in cache.
//
// Rows and planes are each cut into spans that shrink by the reach with every step, and the spans
// between those, which grow. A tile is one span of each. Tiles with the same number of growing spans
// do not depend on one another, so there are three rounds. In a tile, step s runs s reaches behind.
#include <limen/advance/cpu_tiles.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include <limen/advance/gpu_tiles.hpp>
#include <limen/device/threads.hpp>

namespace limen::detail {

namespace {

struct Span {
  int begin = 0;
  int end = 0;
  int begin_slope = 0;  ///< Cells per step.
  int end_slope = 0;

  [[nodiscard]] bool grows() const { return begin_slope < 0; }
  [[nodiscard]] int begin_at(int step) const { return begin + step * begin_slope; }
  [[nodiscard]] int end_at(int step) const { return end + step * end_slope; }
};

/// A span that grows across a periodic seam has coordinates below 0.
std::vector<Span> spans_of(int size, int count, bool periodic, int slope) {
  std::vector<Span> spans;
  for (std::int64_t k = 0; k < count; ++k) {
    const auto begin = static_cast<int>(size * k / count);
    const auto end = static_cast<int>(size * (k + 1) / count);
    const bool open_begin = periodic || k > 0;
    const bool open_end = periodic || k + 1 < count;
    spans.push_back({begin, end, open_begin ? slope : 0, open_end ? -slope : 0});
    if (open_begin && slope > 0) spans.push_back({begin, begin, -slope, slope});
  }
  return spans;
}

struct Tile {
  Span rows;
  Span planes;
};

}  // namespace

Tiles choose_cpu_tiles(const Geometry& geometry, std::size_t cell_bytes, int reach, bool several_steps) {
#ifndef LIMEN_TUNE_CACHE
#define LIMEN_TUNE_CACHE 2
#endif
#ifndef LIMEN_TUNE_STEPS
#define LIMEN_TUNE_STEPS 5
#endif
  constexpr std::int64_t cache_bytes = LIMEN_TUNE_CACHE << 20;  // about a core's share
  constexpr std::int64_t least_cells = 2048;  // worth waking a thread for
  const Cell size = geometry.dimensions == 3 ? geometry.size : marching<2>(geometry.size);
  const int steps = several_steps ? LIMEN_TUNE_STEPS : 1;
  const int shortest = std::max(2 * reach * steps, 1);

  const std::int64_t row_bytes = 2 * size.x * static_cast<std::int64_t>(cell_bytes);
  const std::int64_t rows = std::max<std::int64_t>(cache_bytes / (row_bytes * (steps + 2) * reach), shortest);
  const int threads = static_cast<int>(std::clamp<std::int64_t>(geometry.interior().count() / least_cells, 1, thread_count()));
  const int across = std::clamp(std::max(static_cast<int>((size.y + rows - 1) / rows), threads), 1, std::max(size.y / shortest, 1));
  // Enough tiles that the threads finish a round together.
  const int wanted = threads == 1 || across % threads == 0 ? 1 : (4 * threads + across - 1) / across;
  return {.steps = steps, .count = {1, across, std::clamp(wanted, 1, std::max(size.z / shortest, 1))}};
}

void for_each_tile(const PassShape& pass, int dimensions, int reach, Callback<Box, int> advance) {
  const auto turned = [&](Cell cell) { return dimensions == 3 ? cell : marching<2>(cell); };
  const Cell size = turned(pass.size);
  const Cell period = turned(pass.period);
  const int steps = pass.tiles.steps;
  const int slope = steps > 1 ? reach : 0;
  // A periodic axis that is too short to shrink is taken whole, step by step.
  const auto whole = [&](int axis) { return pass.tiles.count[axis] == 1 && (axis == 1 || size[axis] < 2 * slope * steps); };
  const auto spans = [&](int axis) {
    return spans_of(size[axis], pass.tiles.count[axis], period[axis] != 0 && !whole(axis), slope);
  };
  const int lag = whole(2) ? size.z : reach;

  const auto run = [&](const Tile& tile) {
    const int last = std::max(tile.planes.end_at(0), tile.planes.end_at(steps - 1) + (steps - 1) * lag);
    for (int front = tile.planes.begin; front < last; ++front) {
      for (int step = 0; step < steps; ++step) {
        const int z = front - step * lag;
        if (z < tile.planes.begin_at(step) || z >= tile.planes.end_at(step)) continue;
        advance({turned({0, tile.rows.begin_at(step), z}), turned({size.x, tile.rows.end_at(step), z + 1})}, step);
      }
    }
  };
  for (int growing = 0; growing <= 2; ++growing) {
    std::vector<Tile> tiles;
    for (const Span& planes : spans(2)) {
      for (const Span& rows : spans(1)) {
        if ((rows.grows() ? 1 : 0) + (planes.grows() ? 1 : 0) == growing) tiles.push_back({rows, planes});
      }
    }
    std::atomic<std::size_t> next{0};
    const auto take_tiles = [&](std::int64_t first, std::int64_t last) {
      for (std::size_t k = 0; first < last && (k = next++) < tiles.size();) run(tiles[k]);
    };
    share_among_new_threads(std::ssize(tiles), Share(take_tiles));
  }
}

}  // namespace limen::detail
