// The geometries for which no list gives the right result, and their messages.
#pragma once

#include <cstdint>
#include <string>

#include <limen/device/error.hpp>
#include <limen/grid/link.hpp>

namespace limen::detail {

/// Whether a boundary cell has domain on opposite faces which no path through the `open` cells
/// around it joins. Its one value would then carry flux from one side to the other.
LIMEN_INLINE bool separates_domain(Stencil stencil, std::uint32_t links, std::uint32_t open) {
  constexpr std::uint32_t west = 0x1249249;   // the neighbour bits with x = -1
  constexpr std::uint32_t south = 0x01c0e07;  // and with y = -1
  for (int d = 1; d < stencil.axial(); d += 2) {
    if (!has_bit(links, d) || !has_bit(links, d + 1)) continue;
    std::uint32_t reached = 1U << neighbour_bit(stencil.offset(d));
    for (std::uint32_t before = 0; reached != before;) {
      before = reached;
      reached |= open & ((before & ~west) >> 1U | (before << 1U & ~west) | (before & ~south) >> 3U |
                         (before << 3U & ~south) | before >> 9U | before << 9U);
    }
    if (!has_bit(reached, neighbour_bit(stencil.offset(d + 1)))) return true;
  }
  return false;
}

[[noreturn]] inline void refuse_thin_wall(Cell cell) {
  throw Error("cell " + to_string(cell) +
              " is in a wall one cell thick with domain on both sides, and its one value would "
              "leak between them; make the wall two cells thick, or write the condition in flux "
              "form, with one value per link");
}

[[noreturn]] inline void refuse_hazard(Cell cell) {
  throw Error("the link of cell " + to_string(cell) +
              " reads another cell of the same boundary, which the same launch writes; widen the "
              "gap, or test link.in_domain in the spec");
}

}  // namespace limen::detail
