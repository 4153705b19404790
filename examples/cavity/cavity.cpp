// The lid-driven cavity: a unit square or cube whose side y = 1 moves along x.
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "Cavity.hpp"
#include "CavityD3Q19.hpp"
#include "Read.hpp"
#include "ReadOutD3Q19.hpp"
#include "common/cells.hpp"
#include "common/flow.hpp"
#include "common/plane.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;

struct Settings {
  int size = 0;
  double reynolds = 100;
  int dimensions = 2;
  std::string picture = "cavity.png";
};

template <class Real, class Backend>
struct Square {
  using Step = ::Step<Real, Backend>;
  using Wall = ::Wall<Real, Backend>;
  using Lid = ::Lid<Real, Backend>;
  using Read = ::Read<Real, Backend>;
  using Scheme = Cavity<Real, Backend>;
  static constexpr limen::Stencil lattice = limen::D2Q9;
  static limen::Extent extent(int n) { return {n, n}; }
  static limen::Parameter<2> along_x(double u) { return {u, 0}; }
};

template <class Real, class Backend>
struct Cube {
  using Step = limen::library::TrtD3Q19<Real, Backend>;
  using Wall = limen::library::NoSlipD3Q19<Real, Backend>;
  using Lid = limen::library::MovingWallD3Q19<Real, Backend>;
  using Read = limen::library::ReadOutD3Q19<Real, Backend>;
  using Scheme = limen::library::CavityD3Q19<Real, Backend>;
  static constexpr limen::Stencil lattice = limen::D3Q19;
  static limen::Extent extent(int n) { return {n, n, n}; }
  static limen::Parameter<3> along_x(double u) { return {u, 0, 0}; }
};

/// Each from wall to wall, for a unit box and lid speed.
struct CentreLines {
  std::vector<double> position{0};
  std::vector<double> u{0};  ///< On x = 1/2, along y.
  std::vector<double> v{0};  ///< On y = 1/2, along x.

  template <class Real, class Backend>
  CentreLines(const limen::Domain<Backend>& domain, const limen::Field<Real>& velocity,
              double lid_speed) {
    const limen::Cell size = domain.grid();
    const int low = (size.x - 1) / 2;
    const int high = size.x / 2 + 1;
    const int back = (size.z - 1) / 2;
    const int front = size.z / 2 + 1;
    const auto upright = limen::gather(domain, velocity, {{low, 0, back}, {high, size.y, front}});
    const auto level = limen::gather(domain, velocity, {{0, low, back}, {size.x, high, front}});
    const double middle = (size.x - 1) / 2.0;
    const double depth = (size.z - 1) / 2.0;
    for (int i = 0; i < size.x; ++i) {
      const double here = i;
      position.push_back((here + 0.5) / size.x);
      u.push_back(interpolate(upright, {{middle, here, depth}}, 0) / lid_speed);
      v.push_back(interpolate(level, {{here, middle, depth}}, 1) / lid_speed);
    }
    position.push_back(1);
    u.push_back(1);
    v.push_back(0);
  }
};

template <class Real, class Backend, class Shape>
Report drive(const Simulation& simulation, const Settings& settings) {
  simulation.check_picture(settings.picture);
  const int n = settings.size;
  // Lattice units. A slow flow gets a slower lid, so that the mean free path stays below a cell.
  const double viscosity = std::min(0.1 * n / settings.reynolds, 0.25);
  const double lid_speed = viscosity * settings.reynolds / n;

  auto domain = simulation.domain<Backend>(Shape::extent(n));
  const auto f = domain.template add<Real>("f", {.lattice = Shape::lattice});
  const auto density = domain.template add<Real>("density");
  const auto velocity = domain.template add<Real>("velocity", {.components = settings.dimensions});

  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag wall = flags.add("wall");
  const limen::Flag lid = flags.add("lid");
  flags.set(wall, with_walls(domain));
  // The walls own the lid's edges. Were those to move, the vortex would be 4% weak at Re 1000.
  flags.set(lid, limen::Box{{0, n, 0}, {n, n + 1, domain.grid().z}});
  flags.set(fluid);

  typename Shape::Step step({.f = f, .omega = omega_of(viscosity)});
  typename Shape::Wall walls({.f = f});
  typename Shape::Lid top({.f = f, .velocity = Shape::along_x(lid_speed)});
  typename Shape::Read read({.f = f, .density = density, .velocity = velocity});
  walls.bind(domain, flags, {.boundary = wall, .domain = fluid});
  top.bind(domain, flags, {.boundary = lid, .domain = fluid});
  const auto centre_lines = [&] {
    read.run(domain);
    return CentreLines(domain, velocity, lid_speed);
  };

  // The lid's passage, or the time in which viscosity damps the main vortex if that is shorter.
  const std::int64_t interval = even_steps(n * std::min(1 / lid_speed, n / (50 * viscosity)));
  TimeLoop loop(simulation, typename Shape::Scheme(step, walls, top), domain, f, flags, fluid,
                1000 * interval);
  const auto steady = settle(loop, interval, 1e-5, [&] {
    CentreLines lines = centre_lines();
    lines.u.append_range(lines.v);
    return lines.u;
  });
  Report report = loop.finish();
  if (steady) report["steady"] = *steady;

  const CentreLines lines = centre_lines();
  simulation.write_output(domain, {velocity, density}, flags, fluid);
  draw_plane(simulation, settings.picture, {n, n, Colours::speed, 0, lid_speed}, domain, velocity,
             {0, 0, domain.grid().z / 2}, speed<Real>);
  report.update({{"u_min", std::ranges::min(lines.u)},
                 {"v_max", std::ranges::max(lines.v)},
                 {"v_min", std::ranges::min(lines.v)},
                 {"y", lines.position},
                 {"u", lines.u},
                 {"x", lines.position},
                 {"v", lines.v},
                 {"picture", settings.picture}});
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation example("Flow in a box whose lid moves", "by default until the flow is steady");
  example.option("--size", settings.size, "Cells along each side; by default 128, or 48 in 3D",
                 {.min = 2, .max = 65536});
  example.option("--re", settings.reynolds, "Lid speed * side / viscosity",
                 {.min = 1e-6, .max = 1e9});
  example.option("--dim", settings.dimensions, "A square or a cube", {.min = 2, .max = 3});
  example.option("--picture", settings.picture, "Where the speed in the middle plane goes, as PNG");
  return example.main(argc, argv, [&]<class Real, class Backend>() {
    if (settings.size == 0) settings.size = settings.dimensions == 2 ? 128 : 48;
    return settings.dimensions == 2 ? drive<Real, Backend, Square<Real, Backend>>(example, settings)
                                    : drive<Real, Backend, Cube<Real, Backend>>(example, settings);
  });
}
