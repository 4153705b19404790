// What the flow examples share: lattice units, values between cells, and the steady state.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <sstream>
#include <vector>

#include <limen/grid/transfer.hpp>
#include <limen/lbm/wall_distance.hpp>

namespace limen::example {

/// The relaxation rate of a viscosity in lattice units.
constexpr double omega_of(double viscosity) { return 1 / (3 * viscosity + 0.5); }

/// Rounds up to an even count, so that samples do not see what alternates from step to step.
inline std::int64_t even_steps(double steps) { return 2 * std::llround(std::ceil(steps / 2)); }

/// Linear interpolation along each axis. Reads no cell whose weight is zero.
template <class Real>
double interpolate(const HostField<Real>& field, lbm::Point point, int component = 0) {
  Box around;
  for (int axis = 0; axis < 3; ++axis) {
    around.begin[axis] = static_cast<int>(std::floor(point[static_cast<std::size_t>(axis)]));
    around.end[axis] = static_cast<int>(std::ceil(point[static_cast<std::size_t>(axis)])) + 1;
  }
  double sum = 0;
  for_each_cell(around, [&](Cell cell) {
    const auto near = [](double a, int b) { return 1 - std::abs(a - b); };
    sum += near(point[0], cell.x) * near(point[1], cell.y) * near(point[2], cell.z) *
           field(cell, component);
  });
  return sum;
}

template <class Real>
double speed(const HostField<Real>& velocity, Cell cell) {
  double sum = 0;
  for (int axis = 0; axis < velocity.components(); ++axis) sum += std::pow(velocity(cell, axis), 2);
  return std::sqrt(sum);
}

/// The component along z, by central differences of `velocity(cell, axis)`.
template <class Velocity>
double vorticity(const Velocity& velocity, Cell cell) {
  const auto across = [&](Cell step, int axis) {
    return velocity(cell + step, axis) - velocity(cell - step, axis);
  };
  return (across({1, 0, 0}, 1) - across({0, 1, 0}, 0)) / 2;
}

/// Advances a TimeLoop until, in `interval` steps, none of the numbers that `observe` returns
/// changes by more than `tolerance` times the largest. False if the loop ends first. With --steps
/// it takes those, and has no answer.
template <class Loop, class Observe>
std::optional<bool> settle(Loop& loop, std::int64_t interval, double tolerance, Observe observe) {
  const bool fixed = loop.simulation().has_steps();
  // Only a run that goes on from this one could need the samples.
  if (fixed && !loop.simulation().writes_checkpoints()) loop.advance_to(loop.last_step());

  std::vector<double>& before = loop.memory("observed");
  std::vector<double>& change = loop.memory("change");  // over the largest; none at first
  const auto steady = [&] { return !change.empty() && change[0] < tolerance; };
  std::ostringstream note;
  while ((fixed || !steady()) && loop.next_sample(interval, 0, note.str())) {
    const std::vector<double> now = observe();
    before.resize(now.size());
    double most = 0;
    double largest = std::numeric_limits<double>::min();
    for (std::size_t i = 0; i < now.size(); ++i) {
      most = std::max(most, std::abs(now[i] - before[i]));
      largest = std::max(largest, std::abs(now[i]));
    }
    before = now;
    change = {most / largest};
    note.str("");
    note.precision(2);
    note << "change " << change[0] << ", steady at " << tolerance;
  }
  return fixed ? std::nullopt : std::optional(steady());
}

}  // namespace limen::example
