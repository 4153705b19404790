// Cuts a box into parts whose values the host can hold at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <limen/grid/cell.hpp>

namespace limen::detail {

/// In the order of the cells, with the largest first. Each has whole rows, and about 4 MiB.
inline std::vector<Box> slabs_of(Box box, int bytes_per_cell) {
  constexpr std::int64_t slab_bytes = 4 << 20;
  if (box.count() == 0) return {};
  const Cell n = box.size();
  const auto rows = static_cast<int>(std::max<std::int64_t>(slab_bytes / bytes_per_cell / n.x, 1));
  const int planes = std::max(rows / n.y, 1);
  std::vector<Box> slabs;
  for (int z = box.begin.z; z < box.end.z; z += planes) {
    for (int y = box.begin.y; y < box.end.y; y += rows) {
      slabs.push_back(common(box, {{box.begin.x, y, z}, {box.end.x, y + rows, z + planes}}));
    }
  }
  return slabs;
}

}  // namespace limen::detail
