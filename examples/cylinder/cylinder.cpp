// Flow past a cylinder in a channel: the benchmarks 2D-1 and 2D-2 of Schäfer and Turek (1996).
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "Channel.hpp"
#include "Read.hpp"
#include "Start.hpp"
#include "common/flow.hpp"
#include "common/plane.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;
using limen::Cell;
using limen::Link;
using limen::lbm::Point;

struct Settings {
  std::string name = "2D-2";
  int resolution = 40;
  std::string picture = "cylinder.png";
};

/// The benchmark in lattice units. The inlet and the lower wall lie half a cell before cell 0.
struct Benchmark {
  int diameter;
  bool sheds;  ///< 2D-2 sheds vortices; 2D-1 is steady.

  double reynolds = sheds ? 100 : 20;
  double metres_a_second = sheds ? 1 : 0.2;  ///< The mean speed as the paper has it.
  // The lift's peak has an error of about 12 mean_speed^2, so speed shrinks with the spacing.
  double mean_speed = (sheds ? 2.0 : 4.0) / std::max(diameter, 40);
  double viscosity = mean_speed * diameter / reynolds;
  double passage = diameter / mean_speed;  ///< The unit of time, in steps.
  double height = 41 * diameter / 10.0;
  double centre = 2 * diameter - 0.5;  ///< Of the cylinder, on both axes.

  [[nodiscard]] double to_cylinder(Point p) const {
    return std::hypot(p[0] - centre, p[1] - centre) - diameter / 2.0;
  }
  [[nodiscard]] double to_walls(Point p) const {
    return std::min({to_cylinder(p), p[1] + 0.5, height - 0.5 - p[1]});
  }
  [[nodiscard]] double inflow(double y) const {
    const double share = (y + 0.5) / height;
    return 6 * mean_speed * share * (1 - share);
  }

  /// The inflow, slowed near the cylinder. A sideways push behind it hastens the shedding.
  [[nodiscard]] double at_start(Point p, int axis) const {
    if (axis == 0) return inflow(p[1]) * std::clamp(4 * to_cylinder(p) / diameter, 0.0, 1.0);
    const double away = std::hypot(p[0] - centre - 1.5 * diameter, p[1] - centre) / diameter;
    return sheds ? 0.5 * mean_speed * std::max(1 - away * away, 0.0) : 0;
  }

  /// The cells that `pressure_drop` reads.
  [[nodiscard]] limen::Box probes() const {
    const int middle = 2 * diameter;
    const int reach = (diameter + 1) / 2 + 3;
    return {{middle - reach, middle - 1, 0}, {middle + reach, middle + 1, 1}};
  }

  /// From the front of the cylinder to its back, in pascals.
  template <class Real>
  [[nodiscard]] double pressure_drop(const limen::HostField<Real>& pressure) const {
    const auto drop = [&](double cells_off) {
      const double radius = diameter / 2.0 + cells_off;
      return interpolate(pressure, {{centre - radius, centre, 0}}) -
             interpolate(pressure, {{centre + radius, centre, 0}});
    };
    const double on_surface = (15 * drop(0.5) - 10 * drop(1.5) + 3 * drop(2.5)) / 8;  // a parabola
    return on_surface * std::pow(metres_a_second / mean_speed, 2);
  }
};

/// The force coefficients, at times in diameters over the mean speed.
struct History {
  std::vector<double>& time;
  std::vector<double>& drag;
  std::vector<double>& lift;

  /// A step that is the last one recorded is not recorded again.
  void record(const Benchmark& setup, std::int64_t step, limen::Array<double, 2> force) {
    const double now = static_cast<double>(step) / setup.passage;
    if (!time.empty() && time.back() == now) return;
    const double unit = setup.mean_speed * setup.mean_speed * setup.diameter / 2;
    time.push_back(now);
    drag.push_back(force[0] / unit);
    lift.push_back(force[1] / unit);
  }

  /// The times of the lift's peaks, from a parabola through the samples around each.
  [[nodiscard]] std::vector<double> peaks() const {
    std::vector<double> times;
    for (std::size_t i = 1; i + 1 < lift.size(); ++i) {
      const double rise = lift[i] - lift[i - 1];
      const double fall = lift[i] - lift[i + 1];
      if (lift[i] > 0 && rise > 0 && fall >= 0) {
        times.push_back(std::lerp(time[i], time[i + 1], (rise - fall) / (rise + fall) / 2));
      }
    }
    return times;
  }

  /// 0 if the lift does not swing.
  [[nodiscard]] double frequency() const {
    const std::vector<double> times = peaks();
    if (times.size() < 2) return 0;
    return static_cast<double>(times.size() - 1) / (times.back() - times.front());
  }

  /// Half a period after the third peak, which is when the paper takes the pressure.
  [[nodiscard]] bool is_complete() const {
    const std::vector<double> times = peaks();
    return times.size() >= 3 && (time.back() - times[2]) * frequency() >= 0.5;
  }

  [[nodiscard]] Report report(double pressure_drop) const {
    return {{"drag", std::ranges::max(drag)},
            {"lift", std::ranges::max(lift)},
            {"pressure_drop", pressure_drop},
            {"strouhal", frequency()},
            {"history", {{"t", time}, {"drag", drag}, {"lift", lift}}}};
  }
};

/// The vorticity, in the cells that have neighbours all round.
template <class Real, class Backend>
void draw_wake(const Simulation& simulation, const std::string& path, const Benchmark& setup,
               const limen::Domain<Backend>& domain, const limen::Field<Real>& velocity) {
  const auto in_wall = limen::lbm::solid_cells([&](Point p) { return setup.to_walls(p); });
  const auto swirl = [&](const limen::HostField<Real>& u, Cell cell) {
    const auto flow = [&](Cell at, int axis) { return in_wall(at) ? 0 : u(at, axis); };
    return in_wall(cell) ? solid : vorticity(flow, cell);
  };
  const double strong = 3 / setup.passage;
  draw_plane(simulation, path,
             {domain.grid().x - 2, domain.grid().y - 2, Colours::diverging, -strong, strong},
             domain, velocity, {1, 1}, swirl);
}

template <class Real, class Backend>
Report simulate(const Simulation& simulation, const Settings& settings) {
  simulation.check_picture(settings.picture);
  const Benchmark setup{settings.resolution, settings.name == "2D-2"};
  const auto to_walls = [&](Point p) { return setup.to_walls(p); };

  auto domain =
      simulation.domain<Backend>({22 * setup.diameter, static_cast<int>(std::ceil(setup.height))});
  const auto f = domain.template add<Real>("f", {.lattice = limen::D2Q9});
  const auto pressure = domain.template add<Real>("pressure");
  const auto velocity = domain.template add<Real>("velocity", {.components = 2});

  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag in = flags.add("inlet");
  const limen::Flag out = flags.add("outlet");
  const limen::Flag wall = flags.add("wall");
  flags.set(fluid);
  flags.set(in, limen::Side::west);
  flags.set(out, limen::Side::east);
  flags.set(wall, limen::lbm::solid_cells(to_walls));

  const double omega = omega_of(setup.viscosity);
  Step<Real, Backend> step({.f = f, .omega_bulk = omega, .omega = omega});
  Inlet<Real, Backend> inlet({.f = f});
  Outlet<Real, Backend> outlet({.f = f});
  Wall<Real, Backend> walls({.f = f});
  Read<Real, Backend> read({.f = f, .pressure = pressure, .velocity = velocity});
  inlet.bind(domain, flags, {.boundary = in, .domain = fluid},
             [&](Link link) { return setup.inflow(link.midpoint()[1]); });
  outlet.bind(domain, flags, {.boundary = out, .domain = fluid},
              [&](Link link) { return setup.inflow(link.cell.y); });
  walls.bind(domain, flags, {.boundary = wall, .domain = fluid},
             [&](Link link) { return limen::lbm::wall_distance(link, to_walls); });
  constexpr int channel = 0;
  constexpr int cylinder = 1;
  walls.label(domain, [&](Link link) {
    return setup.to_cylinder(limen::lbm::centre_of(link.cell)) <= 0 ? cylinder : channel;
  });

  limen::fill(domain, velocity, [&](Cell cell, int axis) {
    return setup.at_start(limen::lbm::centre_of(cell), axis);
  });
  Start<Real, Backend>({.f = f, .velocity = velocity}).run(domain);

  // The start has died away after 60 passages. A period of the shedding takes 3.3 more.
  const std::int64_t usual_steps = even_steps((setup.sheds ? 75 : 60) * setup.passage);
  const std::int64_t halfway = even_steps(30 * setup.passage);
  const std::int64_t settled = std::min(2 * halfway, usual_steps);
  TimeLoop loop(simulation, Channel<Real, Backend>(step, inlet, outlet, walls), domain, f, flags,
                fluid, usual_steps);

  History history{loop.memory("time"), loop.memory("drag"), loop.memory("lift")};
  const auto record = [&] {
    history.record(setup, loop.step(), walls.measure_each(domain).at(cylinder).force);
  };

  // A large bulk viscosity damps the sound that the start leaves between the walls. It would also
  // distort the pressure on the cylinder, so it goes halfway.
  step.arguments().omega_bulk = 0.7;
  loop.advance_to(halfway);
  step.arguments().omega_bulk = omega;
  while ((simulation.has_steps() || !history.is_complete()) &&
         loop.next_sample(even_steps(0.03 * setup.passage), settled)) {
    record();
  }
  Report report = loop.finish();
  record();

  read.run(domain);
  simulation.write_output(domain, {velocity, pressure}, flags, fluid);
  draw_wake(simulation, settings.picture, setup, domain, velocity);
  report.update(
      history.report(setup.pressure_drop(limen::gather(domain, pressure, setup.probes()))));
  report["picture"] = settings.picture;
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Simulation example("Flow past a cylinder in a channel, as Schäfer and Turek define it",
                     "by default as many as the benchmark needs");
  example.option("--case", settings.name, "Steady flow at Re 20, or a vortex street at Re 100",
                 {"2D-1", "2D-2"});
  example.option("--resolution", settings.resolution, "Cells across the cylinder",
                 {.min = 4, .max = 2000});
  example.option("--picture", settings.picture, "Where the vorticity goes, as PNG");
  return example.main(argc, argv, [&]<class Real, class Backend>() {
    return simulate<Real, Backend>(example, settings);
  });
}
