// The tunnel around a voxel file, and its wind, in lattice units.
#pragma once

#include <cstddef>
#include <string>

#include <limen/io/voxels.hpp>
#include <limen/io/vtkhdf.hpp>

namespace wind_tunnel {

struct Settings {
  std::string geometry;
  double reynolds = 100;
  double length = 0;  ///< In the geometry's unit, as is `area`; 0 takes it from the file.
  double area = 0;
  double margin = 4;
  double time = 0;  ///< 0 chooses it.
  std::string up = "z";
  std::string picture = "wind_tunnel.png";
};

struct Layout {
  /// Throws BadArgument for a file or a case that cannot be run.
  Layout(const Settings& settings, const limen::Ranks& ranks);

  /// Throws BadArgument if a rank's share of the cells would take more than `available` bytes.
  void require_memory(std::size_t bytes_per_cell, int ranks, double available) const;

  [[nodiscard]] double passage() const { return length / speed; }  ///< The unit of time, in steps.
  [[nodiscard]] double unit_force() const { return speed * speed * area / 2; }
  /// Puts the output where the mesh is.
  [[nodiscard]] limen::ImageOptions image() const;

  limen::VoxelHeader file;
  limen::Cell grid;
  limen::Cell at;  ///< Of the file's first cell.
  int up;
  int side;
  double length;
  double area;
  double speed;
  double gust;  ///< Across the wind at the start, or a symmetric wake would stay so.
  double viscosity;
  double time;         ///< In passages.
  double smagorinsky;  ///< 0 where the grid resolves the flow.
};

}  // namespace wind_tunnel
