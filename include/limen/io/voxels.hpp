// Loads the files of `limen voxelize`: flags of bodies, and wall distances.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <limen/device/device.hpp>
#include <limen/domain/domain.hpp>
#include <limen/grid/link.hpp>

namespace limen {

struct VoxelHeader {
  struct Body {
    std::string name;
    std::int64_t cells = 0;
  };

  Cell shape;
  double spacing = 1;                  ///< A cell's size, in the unit of the input.
  std::array<double, 3> origin{};      ///< The centre of the first cell, in that unit.
  std::array<double, 3> silhouette{};  ///< The area of the shadow along each axis, in cells.
  std::vector<Body> bodies;
  bool has_distances = false;
};

VoxelHeader read_voxel_header(const std::filesystem::path& path, const Ranks& ranks = {});

struct Placement {
  Cell at{};                   ///< The cell of the grid that gets the file's first.
  std::optional<Flag> flag{};  ///< One that exists, for all bodies, in place of a new one for each.
  bool clip = false;           ///< Whether the file may reach beyond the grid.
};

namespace detail {

/// A cube of cells, which a file stores as one.
struct VoxelBrick {
  static constexpr int side = 32;

  std::vector<std::uint8_t> flags;   ///< Of the whole cube; none if all are fluid.
  std::vector<std::uint32_t> links;  ///< Ascending: 27 × the solid cell + neighbour_bit(Link::c).
  std::vector<float> distances;
};

}  // namespace detail

/// The part of a voxel file that this rank's blocks and their ghost layers cover. Cells are global,
/// and one beyond that part throws.
class Voxels {
 public:
  static constexpr int no_body = -1;

  /// Sets the bodies' cells, and leaves all others. A file that is refused changes no flag.
  template <class Backend>
  Voxels(const std::filesystem::path& path, Flags<Backend>& flags, const Placement& placement = {})
      : Voxels(path, Ranks{}, std::vector{&flags}, placement) {}

  template <class Backend>
  Voxels(const std::filesystem::path& path, const Domain<Backend>& domain,
         DomainFlags<Backend>& flags, const Placement& placement = {})
      : Voxels(path, domain.ranks(), each_of(flags, domain.blocks().size()), placement) {}

  [[nodiscard]] const VoxelHeader& header() const { return header_; }
  /// Of each body. A new flag's name is "body " and the body's.
  [[nodiscard]] const std::vector<Flag>& flags() const { return flags_; }

  /// An index into `header().bodies`, or `no_body`.
  [[nodiscard]] int body_at(Cell cell) const;
  /// The payload of a curved wall. It is 1/2 for an image, and for a link into no body.
  [[nodiscard]] double distance(const Link& link) const;

  /// How much of the file this rank has read.
  [[nodiscard]] std::size_t bricks_read() const { return bricks_.size(); }

 private:
  struct Part {
    Geometry geometry;
    FieldView<std::uint8_t> cells;
    std::vector<std::uint8_t> values;  ///< Of each body's flag.
  };

  struct Spot {
    const detail::VoxelBrick* brick;  ///< Null beyond the file, and where all is fluid.
    std::size_t cell;
  };

  template <class Backend>
  static std::vector<Flags<Backend>*> each_of(DomainFlags<Backend>& flags, std::size_t count) {
    std::vector<Flags<Backend>*> all(count);
    for (std::size_t k = 0; k < count; ++k) all[k] = &flags.of(k);
    return all;
  }

  template <class Backend>
  Voxels(const std::filesystem::path& path, const Ranks& ranks,
         const std::vector<Flags<Backend>*>& blocks, const Placement& placement) {
    std::vector<Part> parts;
    parts.reserve(blocks.size());
    for (const Flags<Backend>* flags : blocks)
      parts.push_back({flags->geometry(), flags->view(), {}});
    ranks.together([&] { read(path, parts, placement); });
    synchronize<Backend>();
    for (std::size_t k = 0; k < blocks.size(); ++k) {
      for (const Flag& flag : flags_) {
        parts[k].values.push_back(
            blocks[k]->value_of(placement.flag ? flag : blocks[k]->add(flag.name())));
      }
      paint(parts[k]);
    }
  }

  void read(const std::filesystem::path& path, const std::vector<Part>& parts,
            const Placement& placement);
  void paint(const Part& part) const;
  [[nodiscard]] Spot find(Cell cell) const;

  VoxelHeader header_;
  std::vector<Flag> flags_;
  Cell at_;
  Cell period_;
  std::unordered_map<std::int64_t, detail::VoxelBrick> bricks_;
};

}  // namespace limen
