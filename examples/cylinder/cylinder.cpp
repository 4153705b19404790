// Flow past a cylinder in a channel: the benchmarks 2D-1 and 2D-2 of Schäfer and Turek (1996).
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "Channel.hpp"
#include "Read.hpp"
#include "Start.hpp"
#include "common/flow.hpp"
#include "common/picture.hpp"
#include "common/time_loop.hpp"

namespace {

using namespace limen::example;
using limen::Cell;
using limen::Link;
using limen::lbm::Point;

struct Settings {
  std::string name = "2D-2";
  int resolution = 40;
  limen::Schedule schedule = limen::Schedule::automatic;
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
  std::vector<double> time, drag, lift;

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
};

template <class Real, class Backend>
Report simulate(const Settings& settings) {
  const Benchmark setup{settings.resolution, settings.name == "2D-2"};
  const auto to_walls = [&](Point p) { return setup.to_walls(p); };
  const auto in_wall = limen::lbm::solid_cells(to_walls);

  limen::Block<Backend> block({22 * setup.diameter, static_cast<int>(std::ceil(setup.height))});
  const auto f = block.template add<Real>("f", {.lattice = limen::D2Q9});
  const auto pressure = block.template add<Real>("pressure");
  const auto velocity = block.template add<Real>("velocity", {.components = 2});

  limen::Flags flags(block);
  const limen::Flag fluid = flags.add("fluid");
  const limen::Flag in = flags.add("inlet");
  const limen::Flag out = flags.add("outlet");
  const limen::Flag wall = flags.add("wall");
  flags.set(fluid);
  flags.set(in, limen::Side::west);
  flags.set(out, limen::Side::east);
  flags.set(wall, in_wall);

  const double omega = omega_of(setup.viscosity);
  Step<Real, Backend> step({.f = f, .omega_bulk = omega, .omega = omega});
  Inlet<Real, Backend> inlet({.f = f});
  Outlet<Real, Backend> outlet({.f = f});
  Wall<Real, Backend> walls({.f = f});
  Read<Real, Backend> read({.f = f, .pressure = pressure, .velocity = velocity});
  inlet.bind(block, flags, {.boundary = in, .domain = fluid},
             [&](Link link) { return setup.inflow(link.midpoint()[1]); });
  outlet.bind(block, flags, {.boundary = out, .domain = fluid},
              [&](Link link) { return setup.inflow(link.cell.y); });
  walls.bind(block, flags, {.boundary = wall, .domain = fluid},
             [&](Link link) { return limen::lbm::wall_distance(link, to_walls); });
  constexpr int channel = 0;
  constexpr int cylinder = 1;
  walls.label(block, [&](Link link) {
    return setup.to_cylinder(limen::lbm::centre_of(link.cell)) <= 0 ? cylinder : channel;
  });

  limen::fill(block, velocity, [&](Cell cell, int axis) {
    return setup.at_start(limen::lbm::centre_of(cell), axis);
  });
  Start<Real, Backend>({.f = f, .velocity = velocity}).run(block);

  History history;
  const auto record = [&] {
    const auto force = walls.measure_each(block).at(cylinder).force;
    const double unit = setup.mean_speed * setup.mean_speed * setup.diameter / 2;
    history.time.push_back(static_cast<double>(block.step()) / setup.passage);
    history.drag.push_back(force[0] / unit);
    history.lift.push_back(force[1] / unit);
  };

  // The start has died away after 60 passages. A period of the shedding takes 3.3 more.
  TimeLoop loop(Channel<Real, Backend>(step, inlet, outlet, walls), settings.schedule, block, f,
                flags, fluid, even_steps((setup.sheds ? 75 : 60) * setup.passage));
  // A large bulk viscosity damps the sound that the start leaves between the walls. It would also
  // distort the pressure on the cylinder, so it goes halfway.
  for (const double omega_bulk : {0.7, omega}) {
    step.arguments().omega_bulk = omega_bulk;
    loop.advance(even_steps(30 * setup.passage));
  }
  record();
  while (!loop.done() && !history.is_complete()) {
    loop.advance(even_steps(0.03 * setup.passage));
    record();
  }
  Report report = loop.finish();

  read.run(block);
  auto u = limen::download(block, velocity);
  limen::for_each_cell(block.interior(), [&](Cell cell) {
    if (in_wall(cell)) u(cell, 0) = u(cell, 1) = 0;
  });
  const double strong = 3 / setup.passage;
  write_picture(settings.picture,
                {block.size().x - 2, block.size().y - 2, Colours::diverging, -strong, strong},
                [&](int x, int y) {
                  const Cell cell{x + 1, y + 1};
                  return in_wall(cell) ? solid : vorticity(u, cell);
                });
  report.update({{"drag", std::ranges::max(history.drag)},
                 {"lift", std::ranges::max(history.lift)},
                 {"pressure_drop", setup.pressure_drop(limen::download(block, pressure))},
                 {"strouhal", history.frequency()},
                 {"history", {{"t", history.time}, {"drag", history.drag}, {"lift", history.lift}}},
                 {"picture", settings.picture}});
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Example example("Flow past a cylinder in a channel, as Schäfer and Turek define it");
  example.option("--case", settings.name, "Steady flow at Re 20, or a vortex street at Re 100",
                 {"2D-1", "2D-2"});
  example.option("--resolution", settings.resolution, "Cells across the cylinder",
                 {.min = 4, .max = 2000});
  example.option("--picture", settings.picture, "Where the vorticity goes, as PNG");
  add_schedule_option(example, settings.schedule);
  return example.main(
      argc, argv, [&]<class Real, class Backend>() { return simulate<Real, Backend>(settings); });
}
