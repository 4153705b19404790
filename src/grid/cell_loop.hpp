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

/// For a GPU thread: one cell in each of some rows.
template <class Body>
struct InRows {
  Body body;
  Box box;
  int rows;

  LIMEN_INLINE void operator()(std::int64_t x, std::int64_t part, std::int64_t z) const {
    Cell cell =
        box.begin + Cell{static_cast<int>(x), static_cast<int>(part) * rows, static_cast<int>(z)};
    for (const int end = smaller(cell.y + rows, box.end.y); cell.y < end; ++cell.y) body(cell);
  }
};

/// Calls `body(cell)`.
template <class Backend, class Body>
void for_cells(StreamView<Backend> stream, Box box, Body body) {
  if constexpr (std::is_same_v<Backend, Gpu>) {
    // A million threads fill a GPU, and more take longer to start than a short body to run.
    const auto rows = static_cast<int>(std::clamp<std::int64_t>(box.count() >> 20, 1, 16));
    const Cell n = box.size();
    parallel_for(stream, IndexBox<3>{.end = {n.x, pieces(n.y, rows), n.z}},
                 InRows<Body>{body, box, rows});
  } else {
    for_runs(box, [&](Cell first, int count) {
      const Body own = body;  // a copy, so that the compiler knows that no store changes it
      for (int x = first.x; x < first.x + count; ++x) own(Cell{x, first.y, first.z});
    });
  }
}

}  // namespace limen::detail
