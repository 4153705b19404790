// Heat conduction: a finned heat sink, or one Fourier mode whose decay is known exactly.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "InAir.hpp"
#include "InBox.hpp"
#include "common/cells.hpp"
#include "common/plane.hpp"
#include "common/time_loop.hpp"

namespace {

using limen::Cell;
using limen::example::Report;
using limen::example::Simulation;

struct Settings {
  std::string name = "sink";
  int size = 128;
  double alpha = 0.15;
  std::string picture = "heat.png";
};

/// A domain whose metal cells conduct heat, next to cells that are held at a temperature.
template <class Real, class Backend>
struct Conductor {
  Conductor(const Simulation& simulation, Cell size) : domain(simulation.domain<Backend>(size)) {}

  /// Takes the steps of a scheme, which may have `more` boundaries, and reports on them.
  template <template <class, class> class Scheme, class... More>
  Report run(const Simulation& simulation, const Settings& settings, std::int64_t usual_steps,
             Real temperature, const More&... more) {
    heat::Conduct<Real, Backend> conduct({.u = u, .alpha = settings.alpha});
    heat::Hold<Real, Backend> hold({.u = u});
    hold.bind(domain, flags, {.boundary = held, .domain = metal}, temperature);

    limen::example::TimeLoop loop(simulation, Scheme<Real, Backend>(conduct, hold, more...), domain,
                                  u, flags, metal, usual_steps);
    loop.advance_to(loop.last_step());
    Report report = loop.finish();
    simulation.write_output(domain, {u}, flags, metal);
    return report;
  }

  limen::Domain<Backend> domain;
  limen::Field<Real> u = domain.template add<Real>("u", {.next = true});
  limen::DomainFlags<Backend> flags{domain};
  limen::Flag metal = flags.add("metal");
  limen::Flag held = flags.add("held");
};

/// A base plate with fins that stand in y and run along z, on a chip in the middle of its
/// underside.
class Sink {
 public:
  static constexpr int least_width = 32;

  explicit Sink(int width) : size_{width, width / 2, width / 4}, fin_width_(width / 32) {}

  [[nodiscard]] Cell size() const { return size_; }
  [[nodiscard]] int fin_width() const { return fin_width_; }

  [[nodiscard]] bool is_metal(Cell cell) const {
    if (!limen::Box{{}, size_}.contains(cell)) return false;
    const int from_nearer_end = std::min(cell.x, size_.x - 1 - cell.x);
    const bool in_fin = from_nearer_end % (3 * fin_width_) < fin_width_ &&
                        from_nearer_end < size_.x / 2 - 1;  // no gap of one cell in the middle
    return in_fin || cell.y < 2 * fin_width_;
  }

  [[nodiscard]] limen::Box chip() const {
    return {{size_.x / 3, -1, size_.z / 4}, {size_.x - size_.x / 3, 0, size_.z - size_.z / 4}};
  }

 private:
  Cell size_;
  int fin_width_;
};

template <class Real, class Backend>
Report cool_sink(const Simulation& simulation, const Settings& settings) {
  constexpr Real chip_celsius = 85;
  constexpr Real air_celsius = 25;
  constexpr double biot = 0.002;  // of a fin's width
  if (settings.size < Sink::least_width) {
    throw limen::example::BadArgument("--size: the sink needs at least " +
                                      std::to_string(Sink::least_width) + " cells");
  }
  simulation.check_picture(settings.picture);
  const Sink sink(settings.size);
  const auto is_metal = [&](Cell cell) { return sink.is_metal(cell); };

  Conductor<Real, Backend> conductor(simulation, sink.size());
  auto& [domain, u, flags, metal, chip] = conductor;
  const limen::Flag air = flags.add("air");
  flags.set(air, limen::example::with_walls(domain));
  flags.set(metal, is_metal);
  flags.set(chip, sink.chip());
  limen::fill(domain, u, air_celsius);

  heat::Cool<Real, Backend> cool({.u = u, .h = biot / sink.fin_width()});
  cool.bind(domain, flags, {.boundary = air, .domain = metal}, air_celsius);

  // Long enough, at the default alpha, for the heat to reach the tips of the fins.
  const std::int64_t usual_steps = std::int64_t{settings.size} * settings.size;
  Report report =
      conductor.template run<heat::InAir>(simulation, settings, usual_steps, chip_celsius, cool);

  double hottest = std::numeric_limits<double>::lowest();
  double coldest = std::numeric_limits<double>::max();
  limen::example::for_each_own_value(domain, u, [&](Cell cell, double celsius) {
    if (!is_metal(cell)) return;
    hottest = std::max(hottest, celsius);
    coldest = std::min(coldest, celsius);
  });
  hottest = domain.ranks().maximum(hottest);
  coldest = domain.ranks().minimum(coldest);
  const Cell size = sink.size();
  draw_plane(simulation, settings.picture, {size.x, size.y, limen::example::Colours::heat}, domain,
             u, {0, 0, size.z / 2}, [&](const auto& celsius, Cell cell) {
               return is_metal(cell) ? celsius(cell) : limen::example::solid;
             });
  report.update({{"hottest", hottest}, {"coldest", coldest}, {"picture", settings.picture}});
  return report;
}

template <class Real, class Backend>
Report decay_mode(const Simulation& simulation, const Settings& settings) {
  const int n = settings.size;
  Conductor<Real, Backend> conductor(simulation, {n, n, n});
  auto& [domain, u, flags, metal, cold] = conductor;
  flags.set(cold, limen::example::with_walls(domain));
  flags.set(metal);

  const auto wave = [n](int i) { return std::sin(std::numbers::pi * (i + 1) / (n + 1)); };
  limen::fill(domain, u, [&](Cell cell) { return wave(cell.x) * wave(cell.y) * wave(cell.z); });

  constexpr std::int64_t usual_steps = 1000;
  Report report = conductor.template run<heat::InBox>(simulation, settings, usual_steps, 0);

  const auto values = limen::gather(domain, u, {{0, n / 2, n / 2}, {n, n / 2 + 1, n / 2 + 1}});
  report["centre"] = values({n / 2, n / 2, n / 2});
  for (int x = 0; x < n; ++x) report["line"].push_back(values({x, n / 2, n / 2}));
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation example("Heat conduction, with generated sweep and boundaries",
                     "by default size^2 for the sink, 1000 for the mode");
  example.option("--case", settings.name,
                 "A finned heat sink on a hot chip, or a sine mode in a cube with cold walls",
                 {"sink", "mode"});
  example.option("--size", settings.size, "Cells along x", {.min = 1, .max = 1 << 16});
  example.option("--alpha", settings.alpha, "Diffusivity * time step / spacing^2; stable up to 1/6",
                 {.min = 0});
  example.option("--picture", settings.picture, "Where the sink's cross-section goes, as PNG");
  return example.main(argc, argv, [&]<class Real, class Backend>() {
    return settings.name == "sink" ? cool_sink<Real, Backend>(example, settings)
                                   : decay_mode<Real, Backend>(example, settings);
  });
}
