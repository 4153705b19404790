// The tunnel around a voxel file, and its wind, in lattice units.
#include "layout.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <system_error>

#include <limen/device/error.hpp>

#include "common/example.hpp"

namespace wind_tunnel {

namespace {

using limen::example::BadArgument;

constexpr double usual_speed = 0.08;           // Mach 0.14
constexpr double highest_viscosity = 1.0 / 6;  // ω = 1; beyond it walls slip
constexpr double lowest_viscosity = 1e-6;      // keeps ω below 2 in f32
constexpr double resolved_reynolds = 20;       // for one cell
constexpr int fewest_cells = 4;

limen::VoxelHeader header_of(const std::string& path, const limen::Ranks& ranks) {
  const std::string advice = "`limen voxelize body.stl --cells 24 -o body.h5` makes one";
  if (path.empty()) throw BadArgument("--geometry must name a voxel file; " + advice);
  try {
    return limen::read_voxel_header(path, ranks);
  } catch (const limen::Error& refusal) {
    throw BadArgument(refusal.what() + ("; " + advice));
  }
}

}  // namespace

Layout::Layout(const Settings& settings, const limen::Ranks& ranks)
    : file(header_of(settings.geometry, ranks)), up(settings.up == "y" ? 1 : 2), side(3 - up) {
  if (std::error_code missing;
      std::filesystem::equivalent(settings.geometry, settings.picture, missing)) {
    throw BadArgument("--geometry would be overwritten: " + settings.geometry);
  }
  const double longest = limen::reach_of(file.shape);
  length = settings.length > 0 ? settings.length / file.spacing : longest;
  area = settings.area > 0 ? settings.area / file.spacing / file.spacing : file.silhouette[0];
  if (length < fewest_cells || length > 100 * longest) {
    throw BadArgument(
        "the reference length is " + std::to_string(length) + " cells, but must be from " +
        std::to_string(fewest_cells) +
        " cells to 100 times the geometry: voxelize with more --cells, or change --length");
  }
  if (!(area > 0)) throw BadArgument("the geometry has no frontal area: give --area");

  speed = std::min(usual_speed, settings.reynolds * highest_viscosity / length);
  viscosity = std::max(speed * length / settings.reynolds, lowest_viscosity);
  const bool may_shed = settings.reynolds > 200;
  const double usual_time = may_shed ? 45 : 15;
  time = settings.time > 0 ? settings.time : usual_time;
  gust = may_shed ? 0.05 * speed : 0;
  smagorinsky = settings.reynolds > resolved_reynolds * length ? 0.12 : 0;

  // A slender body disturbs the wind further out than its frontal area suggests.
  const double diameter =
      std::max(2 * std::sqrt(file.silhouette[0] / std::numbers::pi), longest / 4);
  const int gap = std::max(static_cast<int>(std::lround(settings.margin * diameter)), fewest_cells);
  at = {gap, gap, gap};
  grid = file.shape + 2 * at + limen::Cell{gap, 0, 0};
}

void Layout::require_memory(std::size_t bytes_per_cell, int ranks, double available) const {
  const double needed = static_cast<double>(bytes_per_cell) * grid.x * grid.y * grid.z / ranks;
  if (needed <= available) return;
  const auto gigabytes = [](double bytes) {
    return std::to_string(std::llround(bytes / 1e9)) + " GB";
  };
  throw BadArgument("a tunnel of " + to_string(grid) + " cells takes " + gigabytes(needed) +
                    " a rank, and there are " + gigabytes(available) +
                    ": voxelize with fewer --cells, or lower --margin");
}

limen::ImageOptions Layout::image() const {
  const double h = file.spacing;
  return {
      .origin = {file.origin[0] - h * at.x, file.origin[1] - h * at.y, file.origin[2] - h * at.z},
      .spacing = h};
}

}  // namespace wind_tunnel
