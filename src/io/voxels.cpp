// Places a voxel file in a grid, and looks up its cells and links.
#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/io/voxels.hpp>

#include "voxel_file.hpp"

namespace limen {

namespace {

using detail::VoxelBrick;

template <class Use>
void with_file(const std::filesystem::path& path, const Use& use) {
  try {
    use(detail::VoxelFile(path));
  } catch (const Error& cause) {
    throw Error("cannot load the voxel file " + path.string() + ": " + cause.what());
  }
}

/// A file may cross a periodic seam, but must not meet itself.
void require_fit(Cell shape, Cell at, const Geometry& geometry) {
  for (int axis = 0; axis < 3; ++axis) {
    const int first = geometry.period[axis] != 0 ? 0 : at[axis];
    if (first < 0 || first > geometry.grid[axis] - shape[axis]) {
      throw Error("its " + to_string(shape) + " cells at " + to_string(at) +
                  " reach beyond the grid of " + to_string(geometry.grid) +
                  "; `.clip = true` allows that");
    }
  }
}

/// Along one axis, the file's bricks that hold a cell of `cells`, in the file's coordinates.
std::set<int> bricks_along(int axis, Box cells, Cell shape, Cell period) {
  std::set<int> bricks;
  for (int i = cells.begin[axis]; i < cells.end[axis]; ++i) {
    const int image = wrapped(i, period[axis]);
    if (image >= 0 && image < shape[axis]) bricks.insert(image / VoxelBrick::side);
  }
  return bricks;
}

}  // namespace

VoxelHeader read_voxel_header(const std::filesystem::path& path, const Ranks& ranks) {
  VoxelHeader header;
  ranks.together(
      [&] { with_file(path, [&](const detail::VoxelFile& file) { header = file.header(); }); });
  return header;
}

void Voxels::read(const std::filesystem::path& path, const std::vector<Part>& parts,
                  const Placement& placement) {
  at_ = placement.at;
  period_ = parts.front().geometry.period;
  with_file(path, [&](const detail::VoxelFile& file) {
    header_ = file.header();
    if (!placement.clip) require_fit(header_.shape, at_, parts.front().geometry);
    for (const Part& part : parts) {
      const Box cells =
          part.geometry.with_ghosts(part.cells.ghost).moved(part.geometry.origin - at_);
      const auto along = [&](int axis) {
        return bricks_along(axis, cells, header_.shape, period_);
      };
      const std::array bricks{along(0), along(1), along(2)};
      for (const auto [z, y, x] : std::views::cartesian_product(bricks[2], bricks[1], bricks[0])) {
        const auto [entry, is_new] =
            bricks_.try_emplace(detail::bricks_of(header_.shape).index_of({x, y, z}));
        if (is_new) entry->second = file.read({x, y, z});
      }
    }
  });
  for (const VoxelHeader::Body& body : header_.bodies) {
    flags_.push_back(placement.flag.value_or(Flag("body " + body.name)));
  }
}

void Voxels::paint(const Part& part) const {
  // A flag field is one dense array, in the memory of either back end.
  const Box box = part.geometry.with_ghosts(part.cells.ghost);
  std::uint8_t* const cells = part.cells.origin - box.index_of({});
  std::vector<std::uint8_t> host(static_cast<std::size_t>(box.count()));
  copy(host.data(), cells, host.size());
  auto next = host.begin();
  for_each_cell(box, [&](Cell cell) {
    const int body = body_at(part.geometry.origin + cell);
    if (body != no_body) *next = part.values[static_cast<std::size_t>(body)];
    ++next;
  });
  copy(cells, host.data(), host.size());
}

Voxels::Spot Voxels::find(Cell cell) const {
  const Cell own = wrapped(cell - at_, period_);
  if (!Box{{}, header_.shape}.contains(own)) return {nullptr, 0};
  const Cell brick = detail::brick_of(own);
  const auto found = bricks_.find(detail::bricks_of(header_.shape).index_of(brick));
  if (found == bricks_.end()) {
    throw Error("the cell " + to_string(cell) +
                " lies in a part of the voxel file that this rank has not read");
  }
  return {found->second.flags.empty() ? nullptr : &found->second,
          static_cast<std::size_t>(detail::brick_cells.index_of(own - VoxelBrick::side * brick))};
}

int Voxels::body_at(Cell cell) const {
  const Spot spot = find(cell);
  return spot.brick == nullptr ? no_body : spot.brick->flags[spot.cell] - 1;
}

double Voxels::distance(const Link& link) const {
  constexpr double halfway = 0.5;
  const Spot spot = find(link.cell);
  if (spot.brick == nullptr) return halfway;
  const auto& links = spot.brick->links;
  const auto key =
      static_cast<std::uint32_t>(27 * static_cast<int>(spot.cell) + neighbour_bit(link.c));
  const auto found = std::ranges::lower_bound(links, key);
  if (found == links.end() || *found != key) return halfway;
  return spot.brick->distances[static_cast<std::size_t>(found - links.begin())];
}

}  // namespace limen
