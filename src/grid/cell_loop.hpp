// parallel_for over a box of cells.
#pragma once

#include <cstdint>
#include <type_traits>

#include <limen/device/loops.hpp>
#include <limen/grid/cell.hpp>

namespace limen::detail {

/// Calls `body(cell)`. A CPU thread takes a run of cells, and so divides only once for it.
template <class Backend, class Body>
void for_cells(StreamView<Backend> stream, Box box, Body body) {
  constexpr int run = std::is_same_v<Backend, Gpu> ? 1 : 256;
  const std::int64_t count = box.count();
  parallel_for(stream, (count + run - 1) / run, [=] LIMEN_HOST_DEVICE(std::int64_t item) {
    Cell cell = box.cell_at(item * run);
    for (int k = 0; k < run && cell.z < box.end.z; ++k) {
      body(cell);
      if (++cell.x < box.end.x) continue;
      cell.x = box.begin.x;
      if (++cell.y < box.end.y) continue;
      cell.y = box.begin.y;
      ++cell.z;
    }
  });
}

}  // namespace limen::detail
