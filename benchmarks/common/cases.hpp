// What the cases on grids share: their back end, their sizes and their constants.
#pragma once

#include <string>
#include <type_traits>

#include "peer.hpp"
#include "report.hpp"

namespace limen::benchmark {

/// Where the GPU cases run. A build without a GPU runs them on the CPU, as a check of their logic.
using Device = std::conditional_t<has_gpu, Gpu, Cpu>;

inline constexpr double omega = 1.6;
inline constexpr double alpha = 0.1;

template <class Backend>
double share_of_copy(double bytes, double seconds) {
  return bytes / seconds / ValueLoops<Backend>::copy_bandwidth();
}

inline double mlups(Extent extent, double seconds_per_step) {
  return static_cast<double>(Box{{}, extent.size}.count()) / seconds_per_step * 1e-6;
}

/// From the seconds per step, 0 for no peer. A single step reads and writes each number at least
/// once.
template <class Number, class Backend>
Result speed_result(Extent extent, Stencil lattice, double ours, double peer) {
  const double cells = static_cast<double>(Box{{}, extent.size}.count());
  const double bytes = 2 * cells * sizeof(Number) * larger(lattice.size, 1);
  return {.unit = "MLUPS",
          .ours = mlups(extent, ours),
          .peer = peer > 0 ? mlups(extent, peer) : 0,
          .share = share_of_copy<Backend>(bytes, ours)};
}

/// Adds the row "`name` `extent`", measured by `measure(extent)`. The programs of a dry run
/// shrink every axis.
template <class Backend = Device, class Measure>
void add_row(Report& report, const char* id, std::string name, Extent extent, Target target,
             const Measure& measure) {
  for (int axis = 0; axis < extent.dimensions; ++axis) {
    int& cells = extent.size[axis];
    cells = larger(cells / LIMEN_BENCHMARK_SHRINK, smaller(cells, 16));
    name.append(axis == 0 ? " " : "x").append(std::to_string(cells));
  }
  report.row(id, name, device_name<Backend>(), target, [&] { return measure(extent); });
}

/// A row with a peer must be no slower, within the noise of a short run.
template <class Backend, class Measure>
void survey(Report& report, const std::string& name, Extent extent, const Measure& measure) {
  add_row<Backend>(report, "survey", on<Backend> + name, extent, {0.95}, measure);
}

/// A cube or a square that outgrows the caches: on the CPU, it is half as wide.
template <class Backend>
Extent usual(int side, int dimensions = 3) {
  const int n = std::is_same_v<Backend, Gpu> ? side : side / 2;
  return dimensions == 3 ? Extent{n, n, n} : Extent{n, n};
}

}  // namespace limen::benchmark
