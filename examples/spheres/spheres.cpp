// Stokes flow through a simple cubic array of spheres: one sphere in a periodic box.
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include <limen/execute/exact_sum.hpp>

#include "Packing.hpp"
#include "Read.hpp"
#include "common/cells.hpp"
#include "common/flow.hpp"
#include "common/plane.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;
using limen::Cell;
using std::numbers::pi;

struct Settings {
  int size = 48;
  double solid_fraction = 0.125;
  std::string picture = "spheres.png";
};

/// Sums over the fluid's cells on all ranks.
struct Flow {
  double cells;
  double along_x;
};

template <class Solid, class Real, class Backend>
Flow flow_outside(const Solid& is_solid, const limen::Domain<Backend>& domain,
                  const limen::Field<Real>& velocity) {
  limen::ExactSum along_x;
  std::uint64_t cells = 0;
  for_each_own_value(domain, velocity, [&](Cell cell, double speed) {
    if (is_solid(cell)) return;
    along_x.add(speed);
    ++cells;
  });
  limen::total(domain.ranks(), std::span(&along_x, 1));
  return {static_cast<double>(domain.ranks().sum(cells)), along_x.value()};
}

template <class Real, class Backend>
Report simulate(const Simulation& simulation, const Settings& settings) {
  simulation.check_picture(settings.picture);
  const int n = settings.size;
  const double volume = std::pow(n, 3);
  const double radius = std::cbrt(settings.solid_fraction * volume * 3 / (4 * pi));
  if (radius < 1) throw BadArgument("the sphere's radius is below one cell: raise --size");
  const auto to_sphere = [&](limen::lbm::Point p) {
    const auto off_centre = [n](double x) { return std::remainder(x - (n - 1) / 2.0, n); };
    return std::hypot(off_centre(p[0]), off_centre(p[1]), off_centre(p[2])) - radius;
  };
  const auto in_sphere = limen::lbm::solid_cells(to_sphere);

  // Lattice units. Momentum spreads about as fast as sound, and the Reynolds number is below 0.01.
  const double viscosity = n / 64.0;
  const double stokes_drag = 6 * pi * viscosity * radius;  // on a lone sphere at speed 1
  const double force = 1e-4 * stokes_drag / volume;

  auto domain =
      simulation.domain<Backend>({n, n, n}, {.periodic = {true, true, true}, .solid = in_sphere});
  const auto f = domain.template add<Real>("f", {.lattice = limen::D3Q19});
  const auto velocity = domain.template add<Real>("velocity", {.components = 3});

  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag body = flags.add("sphere");
  flags.set(fluid);
  flags.set(body, in_sphere);

  Step<Real, Backend> step({.f = f, .omega = omega_of(viscosity), .force = force});
  Read<Real, Backend> read({.f = f, .velocity = velocity, .force = force});
  Sphere<Real, Backend> sphere({.f = f});
  sphere.bind(domain, flags, {.boundary = body, .domain = fluid},
              [&](limen::Link link) { return limen::lbm::wall_distance(link, to_sphere); });

  // Zick and Homsy drive the flow by a pressure gradient, which also acts on the sphere's volume.
  const auto drag = [&] {
    const double on_surface = sphere.measure(domain).force[0];
    read.run(domain);
    const Flow flow = flow_outside(in_sphere, domain, velocity);
    return (on_surface + force * (volume - flow.cells)) / (stokes_drag * flow.along_x / volume);
  };

  // About the time in which the sphere would stop the flow.
  const std::int64_t interval = even_steps(volume / stokes_drag / 2);
  TimeLoop loop(simulation, Packing<Real, Backend>(step, sphere), domain, f, flags, fluid,
                50 * interval);
  const auto steady = settle(loop, interval, 1e-4, [&] { return std::vector{drag()}; });
  Report report = loop.finish();
  if (steady) report["steady"] = *steady;
  report.update({{"drag", drag()}, {"picture", settings.picture}});

  simulation.write_output(domain, {velocity}, flags, fluid);
  draw_plane(simulation, settings.picture, {n, n}, domain, velocity, {0, 0, n / 2},
             [&](const auto& u, Cell cell) { return in_sphere(cell) ? solid : speed(u, cell); });
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation example(
      "The drag on a cubic array of spheres in slow flow, over that on a lone sphere",
      "by default until the flow is steady");
  example.option("--size", settings.size, "Cells from one sphere's centre to the next",
                 {.min = 4, .max = 4096});
  example.option("--solid-fraction", settings.solid_fraction,
                 "The spheres' share of the volume; they touch at 0.5236",
                 {.min = 0, .max = 0.5236});
  example.option("--picture", settings.picture, "Where the speed in the middle plane goes, as PNG");
  return example.main(argc, argv, [&]<class Real, class Backend>() {
    return simulate<Real, Backend>(example, settings);
  });
}
