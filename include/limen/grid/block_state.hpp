// What a block knows, free of element types and back ends.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <limen/grid/field.hpp>

namespace limen {

/// Where a block lies in its grid.
struct Geometry {
  Cell size;
  int dimensions = 3;
  Cell origin;  ///< The global coordinates of the block's first cell.
  Cell grid;
  Cell period;  ///< The grid's size along periodic axes, else 0.

  [[nodiscard]] LIMEN_INLINE Box interior() const { return {{}, size}; }
  /// `width` along each axis that the block has.
  [[nodiscard]] LIMEN_INLINE Cell layers(int width) const {
    return {width, width, dimensions == 3 ? width : 0};
  }
  [[nodiscard]] LIMEN_INLINE Box with_ghosts(int width) const {
    return interior().grown(layers(width));
  }
  /// A caller's box, whose z means nothing in 2D.
  [[nodiscard]] Box flattened(Box box) const {
    return dimensions == 3 ? box : Box{{box.begin.x, box.begin.y, 0}, {box.end.x, box.end.y, 1}};
  }
  [[nodiscard]] LIMEN_INLINE Cell global(Cell local) const {
    return wrapped(origin + local, period);
  }
  /// The period along the axes on which the block is its own neighbour, else 0.
  [[nodiscard]] LIMEN_INLINE Cell own_period() const {
    return {size.x == period.x ? size.x : 0, size.y == period.y ? size.y : 0,
            size.z == period.z ? size.z : 0};
  }
};

struct StoredField {
  std::string name;
  const Element* element = nullptr;
  int ghost = 0;
  int halo = 0;  ///< How many of those layers a domain has added, for passes of several steps.
  int components = 1;
  Strides stride;
  Stencil lattice;
  Streaming streaming = Streaming::pull;
  /// The origins at even and at odd steps. In-place streaming has one array under both; a field
  /// without `.next` lacks the second.
  std::array<std::byte*, 2> origins{};
  std::shared_ptr<void> memory;  ///< Empty where the caller owns it.

  [[nodiscard]] bool has_next() const { return origins[1] != nullptr; }
  [[nodiscard]] std::byte* origin(bool odd) const { return origins[odd && has_next() ? 1 : 0]; }
  [[nodiscard]] Place place(int component, bool odd) const {
    return place_of(component, lattice, streaming, odd);
  }
  [[nodiscard]] int element_bytes() const { return element->bytes * element->parts; }
};

/// Cells along one axis of a block, and ghost layers, at most.
inline constexpr int most_cells_per_axis = 1 << 30;
inline constexpr int most_ghost_layers = 64;

struct BlockState {
  Geometry geometry;
  std::vector<StoredField> fields;
  std::int64_t step = 0;
  bool odd = false;            ///< Whether an odd number of steps has ended.
  std::uint64_t revision = 0;  ///< Counts the changes that outdate a prepared launch.
  int outer_depth = 0;         ///< How many layers the outer entries of its boundaries touch.
  /// In a domain: the same memory, with up to `halo` layers of the blocks around as its interior.
  std::shared_ptr<BlockState> wide;
  int halo = 0;

  /// Throws unless the block has that field.
  [[nodiscard]] const StoredField& find(const std::string& name) const;
  /// The same, with that element type.
  [[nodiscard]] const StoredField& find(const std::string& name, const Element& element) const;
  /// Adds a field, or replaces an adopted one of that name. `field.origins` is {current, next}.
  void insert(StoredField field);
  /// "block 64x64x32 at (0, 0, 32)", for messages.
  [[nodiscard]] std::string label() const;
  [[noreturn]] void refuse(std::string_view field, const std::string& cause) const;
};

/// Sets the count, and swaps nothing.
void set_step(BlockState& block, std::int64_t step);

/// Swaps each field with its `.next` and counts; under graph capture, at each replay too.
void end_step(const std::shared_ptr<BlockState>& block);

}  // namespace limen
