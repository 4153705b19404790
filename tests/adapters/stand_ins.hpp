// Types with the members that the adapters use of waLBerla's classes.
#pragma once

#include <algorithm>
#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/caller_array.hpp"

namespace limen::test::stand_in {

// NOLINTBEGIN(readability-identifier-naming): these are waLBerla's names

/// A `GhostLayerField` on the CPU, and a `GPUField` on the GPU.
template <class T, class Backend>
class GhostLayerField {
 public:
  using value_type = T;

  explicit GhostLayerField(Cell size, int components = 1, int ghost = 1,
                           Layout layout = Layout::planar)
      : array_(Geometry{.size = size, .origin = {}, .grid = size, .period = {}}, components, ghost,
               layout) {}

  T* dataAt(int x, int y, int z, int f) { return &array_.view()({x, y, z}, f); }
  const T* dataAt(int x, int y, int z, int f) const { return &array_.view()({x, y, z}, f); }
  std::size_t xSize() const { return static_cast<std::size_t>(array_.view().size.x); }
  std::size_t ySize() const { return static_cast<std::size_t>(array_.view().size.y); }
  std::size_t zSize() const { return static_cast<std::size_t>(array_.view().size.z); }
  std::size_t fSize() const { return static_cast<std::size_t>(array_.view().components); }
  std::size_t nrOfGhostLayers() const { return static_cast<std::size_t>(array_.view().ghost); }
  std::int64_t xStride() const { return array_.view().stride.x; }
  std::int64_t yStride() const { return array_.view().stride.y; }
  std::int64_t zStride() const { return array_.view().stride.z; }
  std::int64_t fStride() const { return array_.view().stride.component; }
  void swapDataPointers(GhostLayerField& other) { std::swap(array_, other.array_); }

  const CallerArray<T, Backend>& array() const { return array_; }

 private:
  CallerArray<T, Backend> array_;
};

struct FlagUID {
  FlagUID(std::string identifier) : name(std::move(identifier)) {}

  std::string name;

  const std::string& getIdentifier() const { return name; }
};

class FlagField {
 public:
  using flag_t = std::uint16_t;

  FlagField(Cell size, int ghost, std::vector<std::string> names)
      : size_(size),
        ghost_(ghost),
        names_(std::move(names)),
        masks_(static_cast<std::size_t>(cells().count())) {}

  Box cells() const { return Box{{}, size_}.grown({ghost_, ghost_, ghost_}); }
  void addFlag(Cell cell, const std::string& name) {
    masks_.at(static_cast<std::size_t>(cells().index_of(cell))) |= getFlag({name});
  }

  bool flagExists(const FlagUID& uid) const { return std::ranges::contains(names_, uid.name); }
  /// From bit 7 on, so that a mask cut to a byte would show.
  flag_t getFlag(const FlagUID& uid) const {
    return static_cast<flag_t>(128U << (std::ranges::find(names_, uid.name) - names_.begin()));
  }

  const flag_t* dataAt(int x, int y, int z, int /*f*/) const {
    return masks_.data() + cells().index_of({x, y, z});
  }
  int xSize() const { return size_.x; }
  int ySize() const { return size_.y; }
  int zSize() const { return size_.z; }
  static int fSize() { return 1; }
  int nrOfGhostLayers() const { return ghost_; }
  static int xStride() { return 1; }
  int yStride() const { return cells().size().x; }
  int zStride() const { return yStride() * cells().size().y; }
  static int fStride() { return 0; }

 private:
  Cell size_;
  int ghost_;
  std::vector<std::string> names_;
  std::vector<flag_t> masks_;
};

struct CellInterval {
  Box box;

  int xMin() const { return box.begin.x; }
  int yMin() const { return box.begin.y; }
  int zMin() const { return box.begin.z; }
  std::size_t xSize() const { return static_cast<std::size_t>(box.size().x); }
  std::size_t ySize() const { return static_cast<std::size_t>(box.size().y); }
  std::size_t zSize() const { return static_cast<std::size_t>(box.size().z); }
};

enum class BlockDataID : std::uint8_t { flags, values, spare, missing };

struct IBlock {
  CellInterval cells;
  std::array<std::any, 4> data{};

  template <class T, class... Arguments>
  T& add(BlockDataID id, const Arguments&... arguments) {
    data.at(static_cast<std::size_t>(id)) = std::make_shared<T>(cells.box.size(), arguments...);
    return *getData<T>(id);
  }
  template <class T>
  T* getData(const BlockDataID& id) {
    const std::any& held = data.at(static_cast<std::size_t>(id));
    return held.has_value() ? std::any_cast<std::shared_ptr<T>>(held).get() : nullptr;
  }
};

/// Blocks side by side along x.
class StructuredBlockStorage {
 public:
  StructuredBlockStorage(Cell size, int count, bool periodic_x = false)
      : all_{{{}, {count * size.x, size.y, size.z}}}, periodic_x_(periodic_x) {
    for (int k = 0; k < count; ++k) blocks_.push_back({{Box{{}, size}.moved({k * size.x, 0, 0})}});
  }

  auto begin() { return blocks_.begin(); }
  auto end() { return blocks_.end(); }
  static const CellInterval& getBlockCellBB(const IBlock& block) { return block.cells; }
  const CellInterval& getDomainCellBB(std::size_t /*level*/) const { return all_; }
  static std::size_t getLevel(const IBlock& /*block*/) { return 0; }
  bool isXPeriodic() const { return periodic_x_; }
  static bool isYPeriodic() { return false; }
  static bool isZPeriodic() { return false; }

 private:
  CellInterval all_;
  bool periodic_x_;
  std::list<IBlock> blocks_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace limen::test::stand_in
