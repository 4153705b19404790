// Natural convection in a square cavity: hot at x = 0, cold at x = 1, and insulated elsewhere.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "Convection.hpp"
#include "Read.hpp"
#include "common/flow.hpp"
#include "common/plane.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;

constexpr double prandtl = 0.71;

struct Settings {
  int size = 128;
  double rayleigh = 1e4;
  std::string picture = "convection.png";
};

/// For walls at ±1/2. The speed of free fall is √(lift n), and the fastest flow a quarter of it.
struct LatticeUnits {
  double diffusivity;
  double viscosity;
  double lift;

  /// Weak convection falls more slowly, so that the mean free path stays below a cell.
  LatticeUnits(double n, double rayleigh)
      : diffusivity(std::min(0.2 * n / std::sqrt(rayleigh * prandtl), 0.25)),
        viscosity(prandtl * diffusivity),
        lift(rayleigh * viscosity * diffusivity / (n * n * n)) {}
};

template <class Real, class Backend>
Report convect(const Simulation& simulation, const Settings& settings) {
  simulation.check_picture(settings.picture);
  const int n = settings.size;
  const LatticeUnits units(n, settings.rayleigh);

  auto domain = simulation.domain<Backend>({n, n});
  const auto f = domain.template add<Real>("f", {.lattice = limen::D2Q9});
  const auto g = domain.template add<Real>("g", {.lattice = limen::D2Q5});
  const auto temperature = domain.template add<Real>("temperature");
  const auto velocity = domain.template add<Real>("velocity", {.components = 2});

  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag held = flags.add("held");
  const limen::Flag insulated = flags.add("insulated");
  flags.set(fluid);
  for (const auto side : {limen::Side::west, limen::Side::east}) flags.set(held, side);
  for (const auto side : {limen::Side::south, limen::Side::north}) flags.set(insulated, side);

  Step<Real, Backend> step({.f = f,
                            .g = g,
                            .omega = omega_of(units.viscosity),
                            .diffusivity = units.diffusivity,
                            .lift = units.lift});
  Held<Real, Backend> sides({.g = g});
  Insulated<Real, Backend> lids({.g = g});
  Wall<Real, Backend> walls({.f = f});
  Read<Real, Backend> read(
      {.f = f, .g = g, .temperature = temperature, .velocity = velocity, .lift = units.lift});
  sides.bind(domain, flags, {.boundary = held, .domain = fluid},
             [](limen::Link link) { return link.cell.x < 0 ? Real(0.5) : Real(-0.5); });
  lids.bind(domain, flags, {.boundary = insulated, .domain = fluid});
  walls.bind(domain, flags, {.boundary = {held, insulated}, .domain = fluid});
  sides.label(domain, [](limen::Link link) { return link.cell.x < 0 ? 0 : 1; });

  // The heat flux along x over that of conduction alone: its mean, and that at the hot wall.
  const auto nusselt = [&] {
    return std::vector{1 + read.measure(domain).carried / (n * units.diffusivity),
                       sides.measure_each(domain)[0].inflow / units.diffusivity};
  };

  // A hundredth of the time in which heat diffuses across the cavity.
  const std::int64_t interval = even_steps(0.01 * n * n / units.diffusivity);
  TimeLoop loop(simulation, Convection<Real, Backend>(step, sides, lids, walls), domain,
                std::vector{f, g}, flags, fluid, 200 * interval);
  Report report;
  if (const std::optional<bool> steady = settle(loop, interval, 1e-4, nusselt)) {
    report["steady"] = *steady;
  }
  report.update(loop.finish());

  const std::vector<double> numbers = nusselt();
  read.run(domain);
  simulation.write_output(domain, {temperature, velocity}, flags, fluid);
  draw_plane(simulation, settings.picture, {n, n, Colours::diverging, -0.5, 0.5}, domain,
             temperature, {}, [](const auto& heat, limen::Cell cell) { return heat(cell); });
  report.update(
      {{"nusselt", numbers[0]}, {"nusselt_hot_wall", numbers[1]}, {"picture", settings.picture}});
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation simulation("Air in a square cavity with a hot and a cold side",
                        "by default until the flow is steady");
  simulation.option("--size", settings.size, "Cells along each side", {.min = 2, .max = 16384});
  simulation.option("--ra", settings.rayleigh, "The Rayleigh number", {.min = 0, .max = 1e10});
  simulation.option("--picture", settings.picture, "Where the temperature goes, as PNG");
  return simulation.main(argc, argv, [&]<class Real, class Backend>() {
    return convect<Real, Backend>(simulation, settings);
  });
}
