// How a kernel can do the slowest part of an exchange itself.
#pragma once

#include <cstdint>

#include <limen/device/backend.hpp>

namespace limen::detail {

/// The cells at the ends of a block's rows whose images lie in blocks of the same rank. A copy
/// would have to fetch them from memory a sector at a time, whereas their kernel has them at hand.
struct RowEnds {
  int west_end = 0;
  int east_begin = INT32_MAX;
  std::int64_t west = 0;  ///< Bytes from a value to its image.
  std::int64_t east = 0;

  /// 0 for a cell that has no image.
  [[nodiscard]] LIMEN_INLINE std::int64_t to_image(int x) const {
    return x < west_end ? west : x >= east_begin ? east : 0;
  }

  [[nodiscard]] RowEnds moved(int x) const {
    return {west_end + x, east == 0 ? east_begin : east_begin + x, west, east};
  }
};

}  // namespace limen::detail
