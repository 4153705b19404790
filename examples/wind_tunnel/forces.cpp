// Turns samples of the force on each body into the report's coefficients.
#include "forces.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

namespace wind_tunnel {

namespace {

/// With as many odd steps as even ones.
std::span<const double> last_third(const std::vector<double>& series) {
  return std::span(series).last(std::min(series.size(), (series.size() + 5) / 6 * 2));
}

double mean(const std::vector<double>& series) {
  const auto late = last_third(series);
  return std::ranges::fold_left(late, 0.0, std::plus{}) / static_cast<double>(late.size());
}

}  // namespace

limen::example::Report coefficients(const Layout& layout, const std::vector<double>& steps,
                                    const std::vector<double>& forces) {
  using limen::example::Report;
  const std::size_t bodies = layout.file.bodies.size();
  Report report;
  Report each = Report::array();
  for (const auto& body : layout.file.bodies) each.push_back({{"name", body.name}});
  Report history{{"t", Report::array()}};
  for (const double step : steps) history["t"].push_back(step / layout.passage());

  for (const auto& [name, axis] :
       {std::pair{"drag", 0}, {"lift", layout.up}, {"side_force", layout.side}}) {
    std::vector<double> total(steps.size());
    std::vector<double> own(steps.size());
    for (std::size_t body = 0; body < bodies; ++body) {
      for (std::size_t i = 0; i < steps.size(); ++i) {
        own[i] = forces.at(3 * (i * bodies + body) + static_cast<std::size_t>(axis)) /
                 layout.unit_force();
        total[i] += own[i];
      }
      each[body][name] = mean(own);
    }
    report[name] = mean(total);
    const auto [least, most] = std::ranges::minmax(last_third(total));
    report[name + std::string("_range")] = most - least;
    history[name] = total;
  }
  report["bodies"] = each;
  report["history"] = history;
  return report;
}

}  // namespace wind_tunnel
