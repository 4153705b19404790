// A block: a box of cells, its fields and its step count.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <limen/grid/block_state.hpp>

namespace limen {

/// A block's cells per axis: two numbers make it 2D.
struct Extent {
  Extent(int nx, int ny) : size{nx, ny, 1}, dimensions(2) {}
  Extent(int nx, int ny, int nz) : size{nx, ny, nz}, dimensions(3) {}
  Extent(Cell cells) : size(cells), dimensions(3) {}

  Cell size;
  int dimensions;
};

struct BlockOptions {
  Cell origin{};  ///< The global coordinates of the first cell.
  Cell grid{};    ///< The whole grid's size; by default it ends with this block.
  std::array<bool, 3> periodic{};
};

template <class T>
struct AdoptOptions {
  T* next = nullptr;  ///< The origin of a second array of the same shape.
  Stencil lattice{};
  Streaming streaming = Streaming::pull;
};

/// A handle: copies refer to the same block.
template <class Backend>
class Block {
 public:
  explicit Block(Extent extent, const BlockOptions& options = {});

  /// Allocates a field of zeros.
  template <class T>
  Field<T> add(const std::string& name, const FieldOptions& options = {}) {
    allocate(name, element_of<T>, options);
    return Field<T>(name);
  }

  /// Uses memory that the caller owns and keeps alive. Adopt again when it has moved.
  template <class T>
  Field<T> adopt(const std::string& name, FieldView<T> view, const AdoptOptions<T>& options = {}) {
    borrow({.name = name,
            .element = &element_of<T>,
            .ghost = view.ghost,
            .halo = 0,
            .components = view.components,
            .stride = view.stride,
            .lattice = options.lattice,
            .streaming = options.streaming,
            .origins = {reinterpret_cast<std::byte*>(view.origin),
                        reinterpret_cast<std::byte*>(options.next)},
            .memory = {}},
           view.size);
    return Field<T>(name);
  }

  /// The field's current array, in the back end's memory. Take it anew after `end_step`.
  template <class T>
  [[nodiscard]] FieldView<T> view(const Field<T>& field) const {
    const StoredField& stored = state_->find(field.name(), element_of<T>);
    return {reinterpret_cast<T*>(stored.origin(state_->odd)), size(), stored.ghost,
            stored.components, stored.stride};
  }

  /// Swaps every field that has a `.next` with it, and counts the step.
  void end_step() const { limen::end_step(state_); }
  [[nodiscard]] std::int64_t step() const { return state_->step; }
  /// For restarts. Swaps nothing.
  void set_step(std::int64_t step) const { limen::set_step(*state_, step); }

  [[nodiscard]] Cell size() const { return geometry().size; }
  [[nodiscard]] Box interior() const { return geometry().interior(); }
  [[nodiscard]] const Geometry& geometry() const { return state_->geometry; }
  [[nodiscard]] const std::shared_ptr<BlockState>& state() const { return state_; }
  /// The block that `state()->wide` describes.
  [[nodiscard]] Block wide() const {
    Block other = *this;
    other.state_ = state_->wide;
    return other;
  }

 private:
  void allocate(const std::string& name, const Element& element, const FieldOptions& options);
  void borrow(StoredField field, Cell size);

  std::shared_ptr<BlockState> state_;
};

/// Many blocks, such as a `std::vector` of them.
template <class Backend>
using Blocks = std::span<const Block<Backend>>;

}  // namespace limen
