// How a kernel can do most of an exchange between a rank's own blocks itself.
#pragma once

#include <cstdint>

#include <limen/device/array.hpp>
#include <limen/grid/block_state.hpp>

namespace limen::detail {

/// Where the cells at a block's faces have their images in other blocks. A copy has to fetch those
/// cells from memory again, and across x a sector at a time, whereas their kernel has them at hand.
struct FaceImages {
  Box inner{{},
            {most_cells_per_axis, most_cells_per_axis,
             most_cells_per_axis}};  ///< The cells that have none.
  Array<std::int64_t, 3> low{};  ///< Along each axis, bytes from a value to its image; 0 for none.
  Array<std::int64_t, 3> high{};

  /// 0 if a cell at this coordinate has no image along the axis.
  [[nodiscard]] LIMEN_INLINE std::int64_t to_image(int axis, int at) const {
    return at < inner.begin[axis] ? low[axis] : at >= inner.end[axis] ? high[axis] : 0;
  }

  [[nodiscard]] FaceImages moved(Cell by) const { return {inner.moved(by), low, high}; }
};

}  // namespace limen::detail
