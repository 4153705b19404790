// Reads and checks the file format that docs/geometry.md describes.
#include "voxel_file.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <limen/device/error.hpp>

#include "attributes.hpp"

namespace limen::detail {

namespace {

constexpr int version = 1;
constexpr hsize_t longest_side = 8192;
constexpr std::size_t longest_name = 1024;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error("it is damaged: " + otherwise);
}

hdf5::Handle open_voxels(const std::filesystem::path& path) {
  hdf5::Handle file = hdf5::open(path);
  if (hdf5::check(H5Aexists(file, "format"), "it is damaged") == 0 ||
      hdf5::text(file, "format") != "limen voxels") {
    throw Error("it is an HDF5 file, but not one of `limen voxelize`");
  }
  hdf5::require_version(hdf5::integers(file, "version", 1)[0], version);
  return file;
}

hdf5::Handle dataset(hid_t file, const std::string& name, std::size_t axes = 1) {
  hdf5::Handle found(H5Dopen2(file, name.c_str(), H5P_DEFAULT),
                     "it is damaged: cannot open " + name);
  require(hdf5::shape_of(found).size() == axes, name + " has the wrong number of axes");
  return found;
}

hsize_t length_of(hid_t list) { return hdf5::shape_of(list)[0]; }

template <class T>
std::vector<T> slice(hid_t list, hid_t type, hsize_t first, hsize_t count) {
  std::vector<T> values(count);
  if (count > 0) hdf5::read(list, {first}, {count}, type, values.data());
  return values;
}

std::vector<hsize_t> slowest_first(Cell cell) {
  return {static_cast<hsize_t>(cell.z), static_cast<hsize_t>(cell.y), static_cast<hsize_t>(cell.x)};
}

std::array<double, 3> triple(hid_t file, const char* name) {
  const std::vector<double> values = hdf5::reals(file, name, 3);
  require(std::isfinite(values[0] + values[1] + values[2]), std::string(name) + " is not finite");
  return {values[0], values[1], values[2]};
}

std::vector<VoxelHeader::Body> bodies_of(hid_t file) {
  const hdf5::Handle names = dataset(file, "bodies/name");
  const hdf5::Handle cells = dataset(file, "bodies/cells");
  const hsize_t count = length_of(names);
  require(count >= 1 && count <= 255 && count == length_of(cells),
          "it has no list of 1 to 255 bodies");

  const std::string what = "cannot describe a name";
  const hdf5::Handle text(H5Tcopy(H5T_C_S1), what);
  hdf5::check(H5Tset_size(text, longest_name), what);
  hdf5::check(H5Tset_cset(text, H5T_CSET_UTF8), what);
  const auto letters = slice<std::array<char, longest_name>>(names, text, 0, count);
  const auto sizes = slice<std::int64_t>(cells, H5T_NATIVE_INT64, 0, count);
  std::vector<VoxelHeader::Body> bodies(count);
  for (std::size_t i = 0; i < count; ++i) bodies[i] = {letters[i].data(), sizes[i]};
  return bodies;
}

}  // namespace

VoxelFile::VoxelFile(const std::filesystem::path& path)
    : file_(open_voxels(path)), flags_(dataset(file_, "flags", 3)) {
  const std::vector<hsize_t> shape = hdf5::shape_of(flags_);
  for (int axis = 0; axis < 3; ++axis) {
    const hsize_t side = shape[static_cast<std::size_t>(2 - axis)];
    require(side >= 1 && side <= longest_side,
            "it has " + std::to_string(side) + " cells along an axis");
    header_.shape[axis] = static_cast<int>(side);
  }
  header_.spacing = hdf5::reals(file_, "spacing", 1)[0];
  require(header_.spacing > 0 && std::isfinite(header_.spacing), "spacing is not positive");
  header_.origin = triple(file_, "origin");
  header_.silhouette = triple(file_, "silhouette");
  header_.bodies = bodies_of(file_);
  header_.has_distances = hdf5::check(H5Lexists(file_, "walls", H5P_DEFAULT), "it is damaged") > 0;
  if (!header_.has_distances) return;
  const Walls& walls =
      walls_.emplace(Walls{dataset(file_, "walls/start"), dataset(file_, "walls/link"),
                           dataset(file_, "walls/distance")});
  require(length_of(walls.start) == static_cast<hsize_t>(bricks_of(header_.shape).count()) + 1 &&
              length_of(walls.link) == length_of(walls.distance),
          "the lists in walls have the wrong lengths");
}

VoxelBrick VoxelFile::read(Cell brick) const {
  VoxelBrick result;
  read_flags(brick, result);
  if (walls_ && !result.flags.empty()) read_walls(*walls_, brick, result);
  return result;
}

void VoxelFile::read_flags(Cell brick, VoxelBrick& into) const {
  const Cell first = VoxelBrick::side * brick;
  Box present = brick_cells;
  for (int axis = 0; axis < 3; ++axis) {
    present.end[axis] = std::min(present.end[axis], header_.shape[axis] - first[axis]);
  }
  std::vector<std::uint8_t> dense(static_cast<std::size_t>(present.count()));
  hdf5::read(flags_, slowest_first(first), slowest_first(present.end), H5T_NATIVE_UINT8,
             dense.data());
  const std::uint8_t highest = std::ranges::max(dense);
  require(highest <= header_.bodies.size(), "the flag " + std::to_string(highest) + " has no body");
  if (highest == 0) return;
  into.flags.resize(static_cast<std::size_t>(brick_cells.count()));
  auto next = dense.begin();
  for_each_cell(present, [&](Cell cell) {
    into.flags[static_cast<std::size_t>(brick_cells.index_of(cell))] = *next++;
  });
}

void VoxelFile::read_walls(const Walls& walls, Cell brick, VoxelBrick& into) const {
  const auto index = static_cast<hsize_t>(bricks_of(header_.shape).index_of(brick));
  const auto range = slice<std::uint64_t>(walls.start, H5T_NATIVE_UINT64, index, 2);
  const hsize_t count = range[1] - range[0];
  require(
      range[0] <= range[1] && range[1] <= length_of(walls.link) && count <= 27 * into.flags.size(),
      "walls/start points outside the links");
  into.links = slice<std::uint32_t>(walls.link, H5T_NATIVE_UINT32, range[0], count);
  into.distances = slice<float>(walls.distance, H5T_NATIVE_FLOAT, range[0], count);
  require(std::ranges::adjacent_find(into.links, std::greater_equal{}) == into.links.end(),
          "the links are out of order");
  require(std::ranges::all_of(into.links,
                              [&](std::uint32_t link) {
                                return link / 27 < into.flags.size() && into.flags[link / 27] != 0;
                              }),
          "a link leads into no body");
  require(std::ranges::all_of(into.distances, [](float share) { return share >= 0 && share <= 1; }),
          "a wall distance is not from 0 to 1");
}

}  // namespace limen::detail
