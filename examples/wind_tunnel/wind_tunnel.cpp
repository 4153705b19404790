// Flow along x around the bodies of a voxel file, with their drag and lift.
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <limen/device/device.hpp>
#include <limen/io/voxels.hpp>

#include "Read.hpp"
#include "Start.hpp"
#include "Tunnel.hpp"
#include "common/flow.hpp"
#include "common/time_loop.hpp"
#include "forces.hpp"
#include "layout.hpp"

namespace {

using namespace limen::example;
using limen::Cell;
using limen::Link;
using wind_tunnel::Layout;
using wind_tunnel::Settings;

template <class Backend>
double memory_bytes() {
  if constexpr (std::is_same_v<Backend, limen::Gpu>) {
    return static_cast<double>(limen::gpu_properties().memory_bytes);
  } else {
    return static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  }
}

/// The speed in the upright plane through the middle of the geometry.
template <class Real, class Backend>
void draw(const Simulation& simulation, const Settings& settings, const Layout& layout,
          const limen::Domain<Backend>& domain, const limen::Field<Real>& velocity) {
  limen::Box plane{{}, layout.grid};
  plane.begin[layout.side] = layout.grid[layout.side] / 2;
  plane.end[layout.side] = plane.begin[layout.side] + 1;
  const auto u = limen::gather(domain, velocity, plane);
  // The plane passes through other ranks' parts of the file. Only the rank that draws reads it.
  const limen::Block<limen::Cpu> slice(plane.size(), {.origin = plane.begin, .grid = layout.grid});
  limen::Flags flags(slice);
  std::optional<limen::Voxels> bodies;
  const Picture picture{layout.grid.x, layout.grid[layout.up], Colours::speed, 0,
                        1.3 * layout.speed};
  simulation.draw(settings.picture, picture, [&](int x, int height) {
    if (!bodies) bodies.emplace(settings.geometry, flags, limen::Placement{.at = layout.at});
    Cell cell = plane.begin;
    cell.x = x;
    cell[layout.up] = height;
    return bodies->body_at(cell) == limen::Voxels::no_body ? speed(u, cell) : solid;
  });
}

template <class Real, class Backend>
Report simulate(const Simulation& simulation, const Settings& settings) {
  simulation.protect("--geometry", settings.geometry);
  const Layout layout(settings, simulation.ranks());
  simulation.check_picture(settings.picture);
  // Two sets of populations, pressure and velocity; a flag and a word of the link map.
  layout.require_memory((2 * 19 + 4) * sizeof(Real) + 5, simulation.ranks().size(),
                        memory_bytes<Backend>());

  auto domain = simulation.domain<Backend>(layout.grid);
  const auto f = domain.template add<Real>("f", {.lattice = limen::D3Q19});
  const auto pressure = domain.template add<Real>("pressure");
  const auto velocity = domain.template add<Real>("velocity", {.components = 3});

  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag far = flags.add("far field");
  const limen::Flag body = flags.add("body");
  for (int side = 0; side < 6; ++side) flags.set(far, static_cast<limen::Side>(side));
  flags.set(fluid);
  const limen::Voxels voxels = [&] {
    try {
      return limen::Voxels(settings.geometry, domain, flags, {.at = layout.at, .flag = body});
    } catch (const limen::Error& refusal) {
      throw BadArgument(refusal.what());
    }
  }();

  Step<Real, Backend> step(
      {.f = f, .omega = omega_of(layout.viscosity), .smagorinsky = layout.smagorinsky});
  FarField<Real, Backend> far_field({.f = f, .speed = layout.speed});
  Surface<Real, Backend> surface({.f = f});
  far_field.bind(domain, flags, {.boundary = far, .domain = fluid});
  surface.bind(domain, flags, {.boundary = body, .domain = fluid},
               [&](Link link) { return voxels.distance(link); });
  surface.label(domain, [&](Link link) { return voxels.body_at(link.cell); });
  Start<Real, Backend>({.f = f, .speed = layout.speed, .gust = layout.gust}).run(domain);

  TimeLoop loop(simulation, Tunnel<Real, Backend>(step, far_field, surface), domain, f, flags,
                fluid, even_steps(layout.time * layout.passage()));
  std::vector<double>& steps = loop.memory("steps");
  std::vector<double>& forces = loop.memory("forces");
  std::string note;
  const auto sample = [&] {
    auto sums = surface.measure_each(domain);
    sums.resize(layout.file.bodies.size());  // The last bodies may touch no fluid.
    steps.push_back(static_cast<double>(loop.step()));
    double drag = 0;
    for (const auto& sum : sums) {
      forces.insert(forces.end(), {sum.force[0], sum.force[1], sum.force[2]});
      drag += sum.force[0] / layout.unit_force();
    }
    note = "drag " + std::to_string(drag);
  };
  // Whole tiled passes. The count is odd, so that what alternates from step to step, as fluid in a
  // narrow pocket does after the start, cancels in the mean.
  const std::int64_t interval = 3 * (even_steps(layout.passage() / 15) + 1);
  while (loop.next_sample(interval, 0, note)) sample();
  Report report = loop.finish();
  if (steps.empty()) sample();

  Read<Real, Backend>({.f = f, .pressure = pressure, .velocity = velocity}).run(domain);
  simulation.write_output(domain, {pressure, velocity}, flags, fluid, layout.image());
  draw(simulation, settings, layout, domain, velocity);
  const double h = layout.file.spacing;
  report.update({{"grid", {layout.grid.x, layout.grid.y, layout.grid.z}},
                 {"reynolds", settings.reynolds},
                 {"length", layout.length * h},
                 {"area", layout.area * h * h},
                 {"speed", layout.speed},
                 {"eddy_model", layout.smagorinsky > 0 ? "smagorinsky" : "none"}});
  report.update(wind_tunnel::coefficients(layout, steps, forces));
  report["picture"] = settings.picture;
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation example("Drag and lift of the bodies in a voxel file, in a wind along x",
                     "by default those of --time");
  example.option("--geometry", settings.geometry, "A file that `limen voxelize` wrote");
  example.option("--re", settings.reynolds, "The Reynolds number, of the wind's speed and --length",
                 {.min = 1, .max = 1e9});
  example.option("--length", settings.length,
                 "The reference length in the mesh's unit; by default its longest side",
                 {.min = 1e-30});
  example.option("--area", settings.area,
                 "The coefficients' area in the mesh's unit; by default the frontal area",
                 {.min = 1e-30});
  example.option("--margin", settings.margin,
                 "Frontal diameters of room ahead and on each side; twice that behind",
                 {.min = 0.5, .max = 100});
  example.option("--time", settings.time,
                 "How many reference lengths the wind travels; by default 15, or 45 above Re 200",
                 {.min = 0.01, .max = 1e6});
  example.may_change("--time");
  example.option("--up", settings.up, "The axis of the lift and of the picture", {"y", "z"});
  example.may_change("--up");
  example.option("--picture", settings.picture, "Where the speed in the middle plane goes, as PNG");
  return example.main(argc, argv, [&]<class Real, class Backend>() {
    return simulate<Real, Backend>(example, settings);
  });
}
