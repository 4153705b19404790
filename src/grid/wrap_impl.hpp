// Copies the periodic image of a field into its ghost layers.
#pragma once

#include <limen/device/loops.hpp>
#include <limen/grid/wrap.hpp>

#include "values.hpp"

namespace limen::detail {

/// One item is a run of ghost cells of one component.
struct WrapRuns {
  struct Slab {
    Box box;
    int along = 0;  ///< The axis of its runs.
    Box runs;       ///< The box with that axis counted in runs.
    std::int64_t end = 0;
  };

  Values values;
  Cell period;
  int run = 1;
  Array<Slab, 6> slabs{};

  LIMEN_INLINE void operator()(std::int64_t item, std::int64_t component) const {
    int s = 0;
    while (item >= slabs[s].end) ++s;
    const Slab& slab = slabs[s];
    const Cell step{slab.along == 0 ? 1 : 0, slab.along == 1 ? 1 : 0, 0};
    Cell cell = slab.runs.cell_at(item - (slab.end - slab.runs.count()));
    cell = slab.box.begin + cell + (run - 1) * Cell{step.x * cell.x, step.y * cell.y, 0};
    const int k = static_cast<int>(component);
    for (int n = 0; n < run && slab.box.contains(cell); ++n, cell = cell + step) {
      const Cell image = wrapped(cell, period);
      if (values.holds(cell, k)) values.set(cell, k, values.get(image, k));
    }
  }
};

template <class Backend>
void wrap(const BlockState& block, const StoredField& field, StreamView<Backend> stream) {
  const Geometry& geometry = block.geometry;
  WrapRuns runs{Values(geometry, field, block.odd), geometry.own_period(),
                std::is_same_v<Backend, Gpu> ? 1 : 128};
  const Box whole = geometry.with_ghosts(field.ghost);
  Box core = whole;
  for (int axis = 0; axis < 3; ++axis) {
    if (runs.period[axis] == 0) continue;
    core.begin[axis] = 0;
    core.end[axis] = runs.period[axis];
  }
  std::int64_t items = 0;
  auto* slab = runs.slabs.begin();
  for (const Box& box : shell(whole, core)) {
    Cell counts = box.size();
    const int along = counts.x > field.ghost ? 0 : 1;
    counts[along] = (counts[along] + runs.run - 1) / runs.run;
    items += Box{{}, counts}.count();
    *slab++ = {box, along, {{}, counts}, items};
  }
  parallel_for(stream, IndexBox<2>{.end = {items, runs.values.components()}}, runs);
}

}  // namespace limen::detail
