// The geometries of the benchmarks, and their link lists in the peers' form.
#pragma once

#include <cmath>
#include <cstdint>
#include <limen/grid/inspect.hpp>
#include <limen/grid/link.hpp>

namespace limen::benchmark {

enum class Shape {
  open,      ///< No boundaries.
  box,       ///< Walls on all sides.
  channel,   ///< Walls along x.
  spheres,   ///< A box with a sphere of radius 8 every 20 cells: 26% solid.
  cavity,    ///< A box whose north wall moves.
  obstacle,  ///< A channel with an inflow, an outflow and one sphere.
};

struct Sphere {
  Array<double, 3> centre;
  double radius;

  /// Off the cells' centres, so that no link only touches it.
  static Sphere obstacle_in(Cell size) {
    return {{size.x / 4.0 + 0.13, size.y / 2.0 + 0.21, size.z / 2.0 + 0.37}, size.y / 6.0};
  }

  [[nodiscard]] LIMEN_INLINE double power(Cell cell) const {
    const double x = cell.x - centre[0], y = cell.y - centre[1], z = cell.z - centre[2];
    return x * x + y * y + z * z - radius * radius;
  }

  /// The share of a link that lies outside: where the power, a parabola along it, is zero.
  [[nodiscard]] LIMEN_INLINE double distance(const Link& link) const {
    const double a = link.c.x * link.c.x + link.c.y * link.c.y + link.c.z * link.c.z;
    const double c = power(link.inside());
    const double b = power(link.cell) - a - c;
    return (-b - sqrt(b * b - 4 * a * c)) / (2 * a);
  }
};

/// What both sides hold in a Dirichlet cell, where cells have values of their own.
LIMEN_INLINE float wall_value(Cell cell) {
  return 1 + 0.125F * static_cast<float>((cell.x + 3 * cell.y + 5 * cell.z + 9) % 7);
}

enum class Record {
  link,         ///< The domain cell and the direction: 16 bytes in 3D.
  curved_link,  ///< The same, and the distance to the obstacle.
  cell,         ///< The boundary cell, a direction and its wall_value: 20 bytes.
  cell_of_one,  ///< The same, with the value 1.
};

/// In the order of the peers' own builder: by z, y, x and direction.
template <class Backend>
struct PeerList {
  Buffer<std::int32_t, Backend> words;
  std::int64_t count = 0;
};

template <class Backend>
class Scene {
 public:
  Scene(const Block<Backend>& block, Shape shape);

  [[nodiscard]] Selection links_to(const Flag& boundary) const { return {boundary, fluid}; }
  [[nodiscard]] detail::CellSet domain() const { return {flags.view(), flags.values_of(fluid)}; }
  /// Shares no code with the lists that are measured.
  [[nodiscard]] PeerList<Backend> peer_list(const Flag& boundary, Stencil stencil,
                                            Record record = Record::link) const;

  Flags<Backend> flags;
  Flag fluid = flags.add("fluid");
  Flag wall = flags.add("wall");
  Flag moving = flags.add("moving");  ///< The lid, or the inflow.
  Flag outflow = flags.add("outflow");
  Flag body = flags.add("body");
};

}  // namespace limen::benchmark
