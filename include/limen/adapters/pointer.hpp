// Views of a solver's arrays, given as a pointer to their first value.
#pragma once

#include <cstdint>
#include <optional>

#include <limen/device/error.hpp>
#include <limen/grid/block.hpp>

namespace limen {

struct ArrayOptions {
  int ghost = 1;
  int components = 1;
  Layout layout = Layout::planar;
  /// In elements. By default x runs fastest, and nothing lies between the rows.
  std::optional<Strides> stride{};
};

/// `first` is component 0 of the lowest cell, which is a ghost cell if there are any. `extent`
/// counts the interior cells.
template <class T>
FieldView<T> view_of(T* first, Extent extent, const ArrayOptions& options = {}) {
  if (first == nullptr) throw Error("cannot view a null pointer as a field");
  const Cell ghosts{options.ghost, options.ghost, extent.dimensions == 3 ? options.ghost : 0};
  const Cell n = extent.size + 2 * ghosts;
  const bool planar = options.layout == Layout::planar;
  const std::int64_t x = planar ? 1 : options.components;
  const Strides dense{x, x * n.x, x * n.x * n.y, planar ? x * n.x * n.y * n.z : 1};
  Strides stride = options.stride.value_or(dense);
  if (extent.dimensions == 2) stride.z = 0;  // so a 3D block, which has ghost planes, refuses it
  return {first + stride.to(ghosts), extent.size, options.ghost, options.components, stride};
}

}  // namespace limen
