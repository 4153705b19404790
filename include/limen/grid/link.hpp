// Links between domain and boundary cells, and the rule by which a boundary lists them.
#pragma once

#include <cstdint>
#include <vector>

#include <limen/grid/stencil.hpp>

namespace limen {

/// What one thread of a kernel works on.
enum class Kind : std::uint8_t {
  sweep,  ///< A cell of the block.
  cell,   ///< A boundary cell; without a stencil, a cell of a plain list.
  link,   ///< One link, which writes values of its own.
  mean,   ///< A boundary cell, which gets the mean over its links.
};

/// An end of a link.
enum class End : std::uint8_t { none, inside, outside };

/// The parts of a block that `run`, `inner` and `outer` cover.
enum class Part : std::uint8_t { all, inner, outer };

/// A link from a domain cell to a boundary cell.
struct Link {
  Cell cell;          ///< The boundary cell, in global coordinates.
  int direction = 0;  ///< Towards the boundary cell; 0 where a boundary lists cells.
  Cell c;             ///< That direction's offset.

  [[nodiscard]] LIMEN_INLINE Cell inside() const { return cell - c; }
  [[nodiscard]] LIMEN_INLINE Array<double, 3> midpoint() const {
    return {{cell.x - 0.5 * c.x, cell.y - 0.5 * c.y, cell.z - 0.5 * c.z}};
  }
};

/// Which cell the records of an index vector name. `dir` points from it to the link's other end.
enum class Naming : std::uint8_t { boundary_cell, domain_cell };

/// A value that a link in `direction` reads `offset` from its domain cell, from a field that the
/// boundary also writes. Were that a cell of the same boundary, two entries would race.
struct Hazard {
  int direction = 0;
  Cell offset;
};

struct ListRule {
  Kind kind = Kind::link;
  Stencil stencil;
  std::uint32_t directions = 0;  ///< The bit mask of those that get entries.
  int reach = 1;                 ///< Entries closer than this to a face are outer.
  /// Kind::cell: how many layers next to the domain are listed. Kind::mean: in how many ghost
  /// layers cells are listed although no interior cell links to them.
  int depth = 1;
  bool tests_domain = false;
  /// Kind::link: also lists the links from ghost cells to interior cells.
  bool from_ghosts = false;
  /// Kind::link: the links that share this end form a chain, which one thread takes.
  End chained = End::none;
  std::vector<Hazard> hazards;
};

/// The bit of a neighbour in a mask of the 3×3×3 cells around a cell.
LIMEN_INLINE constexpr int neighbour_bit(Cell offset) {
  return 13 + offset.x + 3 * offset.y + 9 * offset.z;
}

}  // namespace limen
