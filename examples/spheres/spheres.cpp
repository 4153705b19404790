// Stokes flow through a simple cubic array of spheres: one sphere in a periodic box.
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include <limen/grid/wrap.hpp>

#include "Packing.hpp"
#include "Read.hpp"
#include "common/flow.hpp"
#include "common/picture.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;
using limen::Cell;
using std::numbers::pi;

struct Settings {
  int size = 48;
  double solid_fraction = 0.125;
  limen::Schedule schedule = limen::Schedule::automatic;
  std::string picture = "spheres.png";
};

template <class Real, class Backend>
Report simulate(const Settings& settings) {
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

  limen::Block<Backend> block({n, n, n}, {.periodic = {true, true, true}});
  const auto f = block.template add<Real>("f", {.lattice = limen::D3Q19});
  const auto velocity = block.template add<Real>("velocity", {.components = 3});

  limen::Flags flags(block);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag body = flags.add("sphere");
  flags.set(fluid);
  flags.set(body, in_sphere);

  Step<Real, Backend> step({.f = f, .omega = omega_of(viscosity), .force = force});
  Read<Real, Backend> read({.f = f, .velocity = velocity, .force = force});
  Sphere<Real, Backend> sphere({.f = f});
  sphere.bind(block, flags, {.boundary = body, .domain = fluid},
              [&](limen::Link link) { return limen::lbm::wall_distance(link, to_sphere); });

  // Zick and Homsy drive the flow by a pressure gradient, which also acts on the sphere's volume.
  const auto drag = [&] {
    limen::wrap(block, f);
    double total = sphere.measure(block).force[0];
    read.run(block);
    const auto u = limen::download(block, velocity);
    double mean_speed = 0;
    limen::for_each_cell(block.interior(), [&](Cell cell) {
      if (in_sphere(cell)) {
        total += force;
      } else {
        mean_speed += u(cell, 0) / volume;
      }
    });
    return total / (stokes_drag * mean_speed);
  };

  // About the time in which the sphere would stop the flow.
  const std::int64_t interval = even_steps(volume / stokes_drag / 2);
  TimeLoop loop(Packing<Real, Backend>(step, sphere), settings.schedule, block, f, flags, fluid,
                50 * interval);
  Report report{{"steady", settle(loop, interval, 1e-4, [&] { return std::vector{drag()}; })}};
  report.update(loop.finish());
  report.update({{"drag", drag()}, {"picture", settings.picture}});

  const auto u = limen::download(block, velocity);
  write_picture(settings.picture, {n, n}, [&](int x, int y) {
    const Cell cell{x, y, n / 2};
    return in_sphere(cell) ? solid : speed(u, cell);
  });
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Example example("The drag on a cubic array of spheres in slow flow, over that on a lone sphere");
  example.option("--size", settings.size, "Cells from one sphere's centre to the next",
                 {.min = 4, .max = 4096});
  example.option("--solid-fraction", settings.solid_fraction,
                 "The spheres' share of the volume; they touch at 0.5236",
                 {.min = 0, .max = 0.5236});
  example.option("--picture", settings.picture, "Where the speed in the middle plane goes, as PNG");
  add_schedule_option(example, settings.schedule);
  return example.main(
      argc, argv, [&]<class Real, class Backend>() { return simulate<Real, Backend>(settings); });
}
