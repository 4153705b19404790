// Skews a block's rows in time, so that a tile takes several steps while it is in cache.
//
// Rows and planes are each cut into spans that shrink by the reach with every step, and the spans
// between those, which grow. A tile is one span of each. Along an axis where it grows, it waits
// for the tiles on both sides. A thread takes a tile in strips of rows, and marches through the
// planes of each. In strips and planes alike, step s runs s reaches behind the first.
#include <limen/advance/cpu_tiles.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <limen/device/loops.hpp>
#include <limen/execute/cpu_caches.hpp>

namespace limen::detail {

namespace {

/// Less of a field is not worth waking a thread for.
constexpr std::int64_t least_bytes_per_thread = 64 << 10;
/// With less of a plane, a thread would prefetch its neighbour's rows as much as its own.
constexpr std::int64_t least_cells_per_plane = 512;

struct Span {
  int begin = 0;
  int end = 0;
  int begin_slope = 0;  ///< Cells per step.
  int end_slope = 0;

  [[nodiscard]] bool grows() const { return begin_slope < 0; }
  [[nodiscard]] int begin_at(int step) const { return begin + step * begin_slope; }
  [[nodiscard]] int end_at(int step) const { return end + step * end_slope; }
  /// Where a front ends that the last of `steps` steps follows by `lag` cells a step.
  [[nodiscard]] int front_end(int steps, int lag) const {
    return end_at(steps - 1) + (steps - 1) * lag;
  }
};

/// A span that grows across a periodic seam has coordinates below 0.
std::vector<Span> spans_of(int size, int count, bool periodic, int slope) {
  std::vector<Span> spans;
  for (std::int64_t k = 0; k < count; ++k) {
    const auto begin = static_cast<int>(size * k / count);
    const auto end = static_cast<int>(size * (k + 1) / count);
    const bool open_begin = periodic || k > 0;
    const bool open_end = periodic || k + 1 < count;
    if (open_begin && slope > 0) spans.push_back({begin, begin, -slope, slope});
    spans.push_back({begin, end, open_begin ? slope : 0, open_end ? -slope : 0});
  }
  return spans;
}

/// The cut into `tiles` with the least surface, if there is one whose spans are long enough.
std::optional<Cell> cut_into(int tiles, Cell size, int shortest) {
  const auto surface = [&](Cell count) {
    return std::int64_t{count.y} * size.z + std::int64_t{count.z} * size.y;
  };
  std::optional<Cell> best;
  for (int across = 1; across <= tiles; ++across) {
    const Cell count{1, across, tiles / across};
    const auto fits = [&](int axis) {
      return count[axis] == 1 || size[axis] / count[axis] >= shortest;
    };
    if (across > 1 && std::int64_t{size.x} * (size.y / across) < least_cells_per_plane) break;
    if (tiles % across == 0 && fits(1) && fits(2) && (!best || surface(count) < surface(*best)))
      best = count;
  }
  return best;
}

/// A pass's tiles, in the axes (x, row, plane).
class Wavefronts {
 public:
  Wavefronts(const PassShape& pass, int dimensions, int reach)
      : dimensions_(dimensions),
        size_(turned(pass.size)),
        period_(turned(pass.period)),
        tiles_(pass.tiles),
        slope_(tiles_.steps > 1 ? reach : 0),
        rows_(spans(1)),
        planes_(spans(2)),
        done_(rows_.size() * planes_.size()) {}

  void run(Callback<Box, int> advance) {
    std::array<std::vector<Tile>, 3> by_growth;
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        by_growth[(rows_[row].grows() ? 1U : 0U) + (planes_[plane].grows() ? 1U : 0U)].push_back(
            {row, plane});
      }
    }
    std::vector<Tile>& growing = by_growth[1];
    growing.insert(growing.end(), by_growth[2].begin(), by_growth[2].end());

    // A thread has the same shrinking tiles in each pass, as they may still be in its cache.
    std::atomic<std::size_t> next{0};
    const auto take_tiles = [&](std::int64_t first, std::int64_t last) {
      if (first == last) return;
      for (; first < last; ++first) take(by_growth[0][static_cast<std::size_t>(first)], advance);
      for (std::size_t k = 0; (k = next++) < growing.size();) take(growing[k], advance);
    };
    share_among_new_threads(std::ssize(by_growth[0]), Share(take_tiles));
  }

 private:
  struct Tile {
    std::size_t row;
    std::size_t plane;
  };

  [[nodiscard]] Cell turned(Cell cell) const { return dimensions_ == 3 ? cell : marching<2>(cell); }

  /// A periodic axis that is too short to shrink is taken whole, step by step.
  [[nodiscard]] bool whole(int axis) const {
    return period_[axis] != 0 && size_[axis] < 2 * slope_ * tiles_.steps;
  }

  [[nodiscard]] std::vector<Span> spans(int axis) const {
    return spans_of(size_[axis], tiles_.count[axis], period_[axis] != 0 && !whole(axis), slope_);
  }

  std::atomic<int>& done(std::size_t row, std::size_t plane) {
    return done_[plane % planes_.size() * rows_.size() + row % rows_.size()];
  }

  void take(Tile tile, Callback<Box, int> advance) {
    const auto [row, plane] = tile;
    if (rows_[row].grows()) {
      for (const std::size_t side : {row + 1, row + rows_.size() - 1}) done(side, plane).wait(0);
    }
    if (planes_[plane].grows()) {
      for (const std::size_t side : {plane + 1, plane + planes_.size() - 1})
        done(row, side).wait(0);
    }
    march(rows_[row], planes_[plane], advance);
    done(row, plane) = 1;
    done(row, plane).notify_all();
  }

  void march(Span rows, Span planes, Callback<Box, int> advance) const {
    const int steps = tiles_.steps;
    const int lag = whole(2) ? size_.z : slope_;
    const int top = rows.front_end(steps, slope_);
    const bool one_strip = whole(1) || size_.y <= tiles_.rows;
    const int strips = one_strip ? 1 : (top - rows.begin - 1) / tiles_.rows + 1;
    const int height = (top - rows.begin - 1) / strips + 1;
    for (int strip = rows.begin; strip < top; strip += height) {
      for (int front = planes.begin; front < planes.front_end(steps, lag); ++front) {
        for (int step = 0; step < steps; ++step) {
          const int z = front - step * lag;
          if (z < planes.begin_at(step) || z >= planes.end_at(step)) continue;
          const int begin = std::max(strip - step * slope_, rows.begin_at(step));
          const int end = std::min(strip + height - step * slope_, rows.end_at(step));
          const auto take_rows = [&](int first, int last) {
            const Cell corner = wrapped({0, first, z}, period_);
            if (first < last)
              advance({turned(corner), turned(corner + Cell{size_.x, last - first, 1})}, step);
          };
          take_rows(begin, std::min(end, 0));
          take_rows(std::max(begin, 0), end);
        }
      }
    }
  }

  int dimensions_;
  Cell size_;
  Cell period_;
  Tiles tiles_;
  int slope_;
  std::vector<Span> rows_;
  std::vector<Span> planes_;
  std::vector<std::atomic<int>> done_;
};

}  // namespace

Tiles choose_cpu_tiles(const TileRequest& request, std::size_t cell_bytes, int reach) {
  const Geometry& geometry = request.geometry;
  const bool several_steps = request.several_steps;
  constexpr int most_steps = 25;  // by then, memory no longer limits the speed
  const Cell size = geometry.dimensions == 3 ? geometry.size : marching<2>(geometry.size);
  const std::int64_t bytes = geometry.interior().count() * static_cast<std::int64_t>(cell_bytes);
  const auto threads =
      static_cast<int>(std::clamp<std::int64_t>(bytes / least_bytes_per_thread, 1, thread_count()));

  // Within one array, vectors cannot overlap to take a row's last cells. Only memory is slower.
  const bool one_array =
      request.one_array && several_steps && (size.x % 8 == 0 || exceeds_caches(2 * bytes));
  // A front holds `reach` planes of a strip for each step, and one more, in each array.
  const Caches& caches = cpu_caches();
  const std::int64_t room = caches.per_core + caches.shared / std::max(2 * threads, 3);
  const std::int64_t rows_in_cache =
      room / (static_cast<std::int64_t>(cell_bytes) * (one_array ? 1 : 2) * size.x * reach);
  // A strip's edges come from memory at each step, so it should be higher than the pass is long.
  const auto affordable =
      std::max(static_cast<std::int64_t>(std::sqrt(0.5 * static_cast<double>(rows_in_cache))),
               rows_in_cache / size.y);
  // An odd number, so that a pass ends in the other array, as it does on the GPU.
  const int fewest_steps = several_steps ? 3 : 1;
  const int best_steps =
      several_steps ? static_cast<int>(std::clamp<std::int64_t>(affordable, 3, most_steps)) | 1 : 1;

  // With few tiles, there would be too few that grow to keep all threads busy.
  for (int tiles = several_steps && threads < 4 ? threads * threads : threads;; --tiles) {
    for (int steps = best_steps; steps >= fewest_steps; steps -= 2) {
      if (const auto count = cut_into(tiles, size, 2 * reach * steps)) {
        const auto rows =
            static_cast<int>(std::clamp<std::int64_t>(rows_in_cache / (steps + 1), 1, size.y));
        return {.steps = steps, .rows = rows, .count = *count, .one_array = one_array};
      }
    }
  }
}

bool suits_one_array(const LinkMap& map, Cell size) {
  constexpr int shortest_mean_run = 24;
  const std::int64_t rows = std::int64_t{size.y} * size.z;
  std::atomic<std::int64_t> runs{rows};
  std::atomic<bool> open{false};
  parallel_for(StreamView<Cpu>{}, map.words == nullptr ? 0 : rows, [&](std::int64_t row) {
    const std::uint32_t* const words = map.words + row * size.x;
    int breaks = 0;
    for (int x = 0; x < size.x; ++x) {
      breaks += x > 0 && words[x] == LinkMap::solid && words[x - 1] != LinkMap::solid ? 1 : 0;
      if (!LinkMap::has_record(words[x])) continue;
      const LinkMap::Row* const record = map.record(words[x]);
      for (int link = 1; link <= set_bits(record->head.links); ++link) {
        if (record[link].item.kernel == 0) open = true;
      }
    }
    if (breaks > 0) runs += breaks;
  });
  return !open && runs * shortest_mean_run <= rows * size.x;
}

void for_each_tile(const PassShape& pass, int dimensions, int reach, Callback<Box, int> advance) {
  Wavefronts(pass, dimensions, reach).run(advance);
}

}  // namespace limen::detail
