// What kernels read beyond their block, and so what an exchange has to bring.
#pragma once

#include <string>
#include <vector>

#include <limen/grid/cell.hpp>

namespace limen {

/// A component that is read at an offset from each interior cell, and from the cells up to `margin`
/// layers around those.
struct HaloRead {
  std::string field;
  int component = 0;
  Cell offset{};
  int margin = 0;
  bool wraps = false;  ///< The reader finds the images along a block's own periodic axes by itself.
  /// For schemes: in place of those cells, the ghost cells beyond the grid that border on the halo.
  bool beyond_grid = false;

  bool operator==(const HaloRead&) const = default;
};

using Halo = std::vector<HaloRead>;

}  // namespace limen
