// Reads and checks the file format that docs/geometry.md describes.
#pragma once

#include <filesystem>
#include <optional>

#include <limen/io/voxels.hpp>

#include "hdf5.hpp"

namespace limen::detail {

/// Its errors give the cause without the path.
class VoxelFile {
 public:
  explicit VoxelFile(const std::filesystem::path& path);

  [[nodiscard]] const VoxelHeader& header() const { return header_; }
  /// `brick` counts bricks along each axis.
  [[nodiscard]] VoxelBrick read(Cell brick) const;

 private:
  struct Walls {
    hdf5::Handle start;
    hdf5::Handle link;
    hdf5::Handle distance;
  };

  void read_flags(Cell brick, VoxelBrick& into) const;
  void read_walls(const Walls& walls, Cell brick, VoxelBrick& into) const;

  hdf5::Quiet quiet_;
  hdf5::Handle file_;
  hdf5::Handle flags_;
  std::optional<Walls> walls_;
  VoxelHeader header_;
};

inline constexpr Box brick_cells{{}, {VoxelBrick::side, VoxelBrick::side, VoxelBrick::side}};

constexpr Cell brick_of(Cell cell) {
  return {cell.x / VoxelBrick::side, cell.y / VoxelBrick::side, cell.z / VoxelBrick::side};
}

constexpr Box bricks_of(Cell shape) {
  return {{}, brick_of(shape - Cell{1, 1, 1}) + Cell{1, 1, 1}};
}

}  // namespace limen::detail
