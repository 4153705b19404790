// The Taylor-Green vortex: in a periodic box of side 2 pi, one smooth mode decays into turbulence.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include "Read.hpp"
#include "Start.hpp"
#include "Vortex.hpp"
#include "common/flow.hpp"
#include "common/plane.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;
using limen::Cell;

constexpr double sample_time = 0.1;

struct Settings {
  int size = 64;
  double reynolds = 1600;
  double time = 10;
  std::string picture = "taylor_green.png";
};

/// A function of a coordinate in [-pi, pi), tabulated: 512^3 cells would take billions of calls.
template <class Function>
auto along_axis(int n, Function function) {
  std::vector<double> values;
  values.reserve(static_cast<std::size_t>(n));
  for (int i = 0; i < n; ++i) values.push_back(function(std::numbers::pi * (2.0 * i / n - 1)));
  return [values](int i) { return values[static_cast<std::size_t>(i)]; };
}

/// The flow at the start, whose greatest speed is `u0`.
template <class Real, class Backend>
void fill_mode(const limen::Domain<Backend>& domain, const limen::Field<Real>& pressure,
               const limen::Field<Real>& velocity, double u0) {
  const int n = domain.grid().x;
  const auto sin = along_axis(n, [](double x) { return std::sin(x); });
  const auto cos = along_axis(n, [](double x) { return std::cos(x); });
  const auto cos2 = along_axis(n, [](double x) { return std::cos(2 * x); });
  limen::fill(domain, velocity, [&](Cell c, int axis) {
    if (axis == 2) return 0.0;
    return u0 * (axis == 0 ? sin(c.x) * cos(c.y) : -cos(c.x) * sin(c.y)) * cos(c.z);
  });
  limen::fill(domain, pressure,
              [&](Cell c) { return u0 * u0 * (cos2(c.x) + cos2(c.y)) * (cos2(c.z) + 2) / 16; });
}

/// The dissipation is the loss of energy between two samples, so it includes the grid's own.
Report decay(const std::vector<double>& samples) {
  std::vector<double> times;
  std::vector<double> energy;
  std::vector<double> dissipation;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    times.push_back((static_cast<double>(i) - 0.5) * sample_time);
    energy.push_back((samples[i - 1] + samples[i]) / 2);
    dissipation.push_back((samples[i - 1] - samples[i]) / sample_time);
  }
  Report report;
  if (const auto peak = std::ranges::max_element(dissipation); peak != dissipation.end()) {
    report.update({{"peak", *peak},
                   {"peak_time", times[static_cast<std::size_t>(peak - dissipation.begin())]}});
  }
  report.update({{"t", times}, {"dissipation", dissipation}, {"energy", energy}});
  return report;
}

template <class Real, class Backend>
Report simulate(const Simulation& simulation, const Settings& settings) {
  simulation.check_picture(settings.picture);
  // Lattice units: the greatest speed is about 0.1, or less where the viscosity would exceed 0.1.
  const int n = settings.size;
  const double length = n / (2 * std::numbers::pi);
  const double speed_limit = 0.1 * std::min(1.0, settings.reynolds / length);
  const std::int64_t sample_steps = even_steps(sample_time * length / speed_limit);
  const double u0 = sample_time * length / static_cast<double>(sample_steps);
  const double omega = omega_of(u0 * length / settings.reynolds);

  auto domain = simulation.domain<Backend>({n, n, n}, {.periodic = {true, true, true}});
  const auto f = domain.template add<Real>("f", {.lattice = limen::D3Q19});
  const auto pressure = domain.template add<Real>("pressure");
  const auto velocity = domain.template add<Real>("velocity", {.components = 3});
  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  flags.set(fluid);

  fill_mode(domain, pressure, velocity, u0);
  Start<Real, Backend>({.f = f, .pressure = pressure, .velocity = velocity, .omega = omega})
      .run(domain);

  Step<Real, Backend> step({.f = f, .omega = omega});
  Read<Real, Backend> read({.f = f, .pressure = pressure, .velocity = velocity});
  const auto measure_energy = [&] {
    return read.measure(domain).energy / (std::pow(n, 3) * u0 * u0);
  };

  TimeLoop loop(simulation, Vortex<Real, Backend>(step), domain, f, flags, fluid,
                std::llround(settings.time / sample_time) * sample_steps);
  std::vector<double>& samples = loop.memory("energy");
  if (samples.empty()) samples.push_back(measure_energy());
  while (loop.next_sample(sample_steps)) samples.push_back(measure_energy());
  Report report = loop.finish();

  read.run(domain);
  simulation.write_output(domain, {velocity, pressure}, flags, fluid);
  draw_plane(simulation, settings.picture, {n, n, Colours::diverging}, domain, velocity,
             {0, 0, n / 8}, vorticity<limen::HostField<Real>>);
  report.update(decay(samples));
  report["picture"] = settings.picture;
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation example("The decay of the Taylor-Green vortex, and its dissipation over time",
                     "by default those up to --time");
  example.option("--size", settings.size, "Cells along each side", {.min = 4, .max = 4096});
  example.option("--re", settings.reynolds, "One over the viscosity", {.min = 1e-3, .max = 1e9});
  example.option("--time", settings.time, "When to stop; at Re 1600 the dissipation peaks at 9",
                 {.min = 0.1, .max = 1e4});
  example.may_change("--time");
  example.option("--picture", settings.picture, "Where the vorticity in a plane goes, as PNG");
  return example.main(argc, argv, [&]<class Real, class Backend>() {
    return simulate<Real, Backend>(example, settings);
  });
}
