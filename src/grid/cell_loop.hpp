// parallel_for over a box of cells.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <limen/device/loops.hpp>
#include <limen/grid/cell.hpp>

namespace limen::detail {

inline constexpr std::int64_t longest_run = 1024;

/// Calls `body(first, count)` for the runs along x of so many cells of a box, from `cell` on.
template <class Body>
void walk_runs(Box box, Cell cell, int cells, const Body& body) {
  while (cells > 0) {
    const int run = std::min(cells, box.end.x - cell.x);
    body(cell, run);
    cells -= run;
    cell = cell.y + 1 < box.end.y ? Cell{box.begin.x, cell.y + 1, cell.z}
                                  : Cell{box.begin.x, box.begin.y, cell.z + 1};
  }
}

/// The same for a whole box, on the CPU's threads.
template <class Body>
void for_runs(Box box, const Body& body) {
  const std::int64_t count = box.count();
  parallel_for(StreamView<Cpu>{}, (count + longest_run - 1) / longest_run, [&](std::int64_t item) {
    const std::int64_t first = item * longest_run;
    walk_runs(box, box.cell_at(first), static_cast<int>(std::min(longest_run, count - first)),
              body);
  });
}

template <class Body>
struct AtCell {
  Body body;

  LIMEN_INLINE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    body(Cell{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)});
  }
};

/// Calls `body(cell)`.
template <class Backend, class Body>
void for_cells(StreamView<Backend> stream, Box box, Body body) {
  if constexpr (std::is_same_v<Backend, Gpu>) {
    parallel_for(
        stream,
        IndexBox<3>{{box.begin.x, box.begin.y, box.begin.z}, {box.end.x, box.end.y, box.end.z}},
        AtCell<Body>{body});
  } else {
    for_runs(box, [&](Cell first, int count) {
      const Body own = body;  // a copy, so that the compiler knows that no store changes it
      for (int x = first.x; x < first.x + count; ++x) own(Cell{x, first.y, first.z});
    });
  }
}

}  // namespace limen::detail
