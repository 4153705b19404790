// A block's share of a list of global cells.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <limen/execute/any_boundary.hpp>

namespace limen::detail {

/// Those of some global cells that lie in a block.
struct OwnCells {
  /// Throws if a cell lies outside the grid or comes twice, or if the payloads do not fit them.
  OwnCells(const Facts& facts, const Geometry& geometry, std::span<const Cell> cells,
           const PayloadSource& given);

  [[nodiscard]] Records records() const;

  std::vector<Array<std::int32_t, 4>> words;
  PayloadSource payload;
};

}  // namespace limen::detail
