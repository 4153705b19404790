// Copies the periodic image of a field into its ghost layers.
#pragma once

#include <cstring>
#include <type_traits>

#include <limen/device/loops.hpp>
#include <limen/grid/wrap.hpp>

#include "values.hpp"

namespace limen::detail {

/// For the GPU: an item is one component of one ghost cell.
struct WrapCells {
  Values values;
  Cell period;
  Box whole;
  /// The last holds both ends of each row, the west one past `whole`, as they share lines of
  /// memory.
  Array<NumberedBox<3>, 5> slabs;

  LIMEN_INLINE void operator()(std::int64_t item, std::int64_t component) const {
    int s = 0;
    while (item >= slabs[s].count()) item -= slabs[s++].count();
    const auto at = slabs[s].index(item);
    Cell cell{static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])};
    if (cell.x >= whole.end.x) cell.x -= whole.size().x;
    const int k = static_cast<int>(component);
    if (values.holds(cell, k)) values.set(cell, k, values.get(wrapped(cell, period), k));
  }
};

/// For the CPU: an item is one component of one plane, whose values are `Bytes` wide.
template <std::size_t Bytes>
struct WrapPlanes {
  Values values;
  Cell period;

  void operator()(std::int64_t plane, std::int64_t component) const {
    const int k = static_cast<int>(component);
    const int z = static_cast<int>(plane);
    const Box held = values.held(k);
    if (z < held.begin.z || z >= held.end.z) return;
    const Strides step = values.byte_strides();
    std::byte* const to = values.address({0, 0, z}, k);
    const std::byte* const from = values.address({0, 0, wrapped(z, period.z)}, k);

    const int begin = period.x == 0 ? held.begin.x : 0;
    const int end = period.x == 0 ? held.end.x : period.x;
    for (int y = held.begin.y; y < held.end.y; ++y) {
      std::byte* const row = to + y * step.y;
      const std::byte* const image = from + wrapped(y, period.y) * step.y;
      if (row == image) continue;
      if (step.x == Bytes) {
        std::memcpy(row + begin * step.x, image + begin * step.x,
                    static_cast<std::size_t>(end - begin) * Bytes);
      } else {
        for (int x = begin; x < end; ++x) std::memcpy(row + x * step.x, image + x * step.x, Bytes);
      }
    }

    const auto wrap_column = [&](int x) {
      const std::byte* const image = to + wrapped(x, period.x) * step.x;
      for (int y = held.begin.y; y < held.end.y; ++y) {
        std::memcpy(to + x * step.x + y * step.y, image + y * step.y, Bytes);
      }
    };
    for (int x = held.begin.x; x < begin; ++x) wrap_column(x);
    for (int x = end; x < held.end.x; ++x) wrap_column(x);
  }
};

template <class Backend>
void wrap(const BlockState& block, const StoredField& field, StreamView<Backend> stream) {
  const Cell period = block.geometry.own_period();
  if (period == Cell{}) return;
  const Values values(block.geometry, field, block.odd);
  const Box whole = block.geometry.with_ghosts(field.ghost);

  if constexpr (std::is_same_v<Backend, Gpu>) {
    Box core = whole;
    for (int axis = 0; axis < 3; ++axis) {
      if (period[axis] == 0) continue;
      core.begin[axis] = 0;
      core.end[axis] = period[axis];
    }
    Array<Box, 6> slabs = shell(whole, core);
    slabs[5].end.x += slabs[4].size().x;
    const auto slab = [&](int s) {
      const auto [begin, end] = slabs[s];
      return NumberedBox<3>({{begin.x, begin.y, begin.z}, {end.x, end.y, end.z}});
    };
    parallel_for(stream, IndexBox<2>{.end = {whole.count() - core.count(), values.components()}},
                 WrapCells{values, period, whole, {{slab(0), slab(1), slab(2), slab(3), slab(5)}}});
  } else {
    const IndexBox<2> planes{{whole.begin.z, 0}, {whole.end.z, values.components()}};
    switch (field.element->bytes) {
      case 2:
        return parallel_for(stream, planes, WrapPlanes<2>{values, period});
      case 4:
        return parallel_for(stream, planes, WrapPlanes<4>{values, period});
      default:
        return parallel_for(stream, planes, WrapPlanes<8>{values, period});
    }
  }
}

}  // namespace limen::detail
