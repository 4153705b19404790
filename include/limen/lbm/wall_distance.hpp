// Where a link crosses a surface that is given by a signed-distance function.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include <limen/device/array.hpp>
#include <limen/device/error.hpp>
#include <limen/grid/link.hpp>

namespace limen::lbm {

/// A position in cells. A cell's centre lies at its global index.
using Point = Array<double, 3>;

/// Positive in the fluid and negative in the solid. Any continuous function of that sign will do.
template <class Function>
concept SignedDistance = requires(const Function& function, Point point) {
  { function(point) } -> std::convertible_to<double>;
};

inline Point centre_of(Cell cell) {
  return {{static_cast<double>(cell.x), static_cast<double>(cell.y), static_cast<double>(cell.z)}};
}

/// The predicate, for `Flags::set`, of the cells whose centre lies in the solid or on its surface.
template <SignedDistance Surface>
auto solid_cells(Surface surface) {
  return [surface](Cell cell) { return surface(centre_of(cell)) <= 0; };
}

/// The share of a link that lies in the fluid: the payload `distance` of interpolated walls.
/// Throws unless the link leads from the fluid into the solid.
template <SignedDistance Surface>
double wall_distance(const Link& link, const Surface& surface) {
  const Point start = centre_of(link.inside());
  const auto at = [&](double share) -> double {
    return surface(Point{
        {start[0] + share * link.c.x, start[1] + share * link.c.y, start[2] + share * link.c.z}});
  };
  double wet = 0;
  double dry = 1;
  double at_wet = at(wet);
  double at_dry = at(dry);
  if (std::isnan(at_wet + at_dry) || at_wet < 0 || at_dry > 0) {
    throw Error("wall_distance: the link from " + to_string(link.inside()) + " to " +
                to_string(link.cell) + " does not lead from the fluid (distance above 0) into " +
                "the solid: the flags and the signed-distance function disagree");
  }
  // Secant steps converge in a few calls; every fourth step halves, which bounds the worst case.
  constexpr double tolerance = 1e-13;
  const double negligible = tolerance * std::min(at_wet, -at_dry);
  for (int step = 1; at_wet > 0 && at_dry < 0 && dry - wet > tolerance; ++step) {
    const double share = wet + (dry - wet) * (step % 4 == 0 ? 0.5 : at_wet / (at_wet - at_dry));
    const double value = at(share);
    if (std::abs(value) < negligible) return share;
    (value > 0 ? wet : dry) = share;
    (value > 0 ? at_wet : at_dry) = value;
  }
  return at_dry < 0 ? wet : dry;
}

}  // namespace limen::lbm
