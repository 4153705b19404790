// Boxes of cells as the indices of a parallel loop.
#pragma once

#include <limen/device/loops.hpp>
#include <limen/grid/cell.hpp>

namespace limen::benchmark {

inline IndexBox<3> indices_of(Box box) {
  return {{box.begin.x, box.begin.y, box.begin.z}, {box.end.x, box.end.y, box.end.z}};
}

LIMEN_INLINE Cell cell_of(std::int64_t x, std::int64_t y, std::int64_t z) {
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

}  // namespace limen::benchmark
