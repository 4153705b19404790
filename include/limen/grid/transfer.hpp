// Moves a field's values between a block and the host.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include <limen/device/threads.hpp>
#include <limen/grid/block.hpp>

namespace limen {

/// A field's values on the host, ghost layers included, whatever its layout or streaming pattern.
template <class T>
class HostField {
 public:
  HostField(Box cells, int components)
      : cells_(cells),
        components_(components),
        values_(static_cast<std::size_t>(cells.count() * components)) {}

  /// Cells are the block's own, so (0, 0, 0) is its first interior cell.
  T& operator()(Cell cell, int component = 0) { return values_[index(cell, component)]; }
  const T& operator()(Cell cell, int component = 0) const {
    return values_[index(cell, component)];
  }

  [[nodiscard]] Box cells() const { return cells_; }
  [[nodiscard]] int components() const { return components_; }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }

 private:
  [[nodiscard]] std::size_t index(Cell cell, int component) const {
    return static_cast<std::size_t>(component * cells_.count() + cells_.index_of(cell));
  }

  Box cells_;
  int components_;
  std::vector<T> values_;
};

namespace detail {

template <class Backend>
struct Transfer {
  static void download(const BlockState& block, const StoredField& field, void* host);
  static void upload(const BlockState& block, const StoredField& field, const void* host);
  static void fill(const BlockState& block, const StoredField& field, const void* value);
  /// `write(cells, component, to)` gives the values of one slab after the other.
  static void fill(const BlockState& block, const StoredField& field,
                   Callback<Box, int, void*> write);
};

}  // namespace detail

/// Waits for all work on the device, then copies the field.
template <class T, class Backend>
HostField<T> download(const Block<Backend>& block, const Field<T>& field) {
  const StoredField& stored = block.state()->find(field.name(), element_of<T>);
  HostField<T> values(block.geometry().with_ghosts(stored.ghost), stored.components);
  detail::Transfer<Backend>::download(*block.state(), stored, values.data());
  return values;
}

/// Sets the field and its `.next`, so that values held in ghost cells outlast a swap.
template <class T, class Backend>
void upload(const Block<Backend>& block, const Field<T>& field, const HostField<T>& values) {
  const StoredField& stored = block.state()->find(field.name(), element_of<T>);
  const Box cells = block.geometry().with_ghosts(stored.ghost);
  if (values.cells().begin != cells.begin || values.cells().end != cells.end ||
      values.components() != stored.components) {
    block.state()->refuse(field.name(), "differs in shape from the values to upload");
  }
  detail::Transfer<Backend>::upload(*block.state(), stored, values.data());
}

/// Uploads a value, `value(cell)` or `value(cell, component)` to every cell, ghost cells included.
/// Cells are global, and wrapped along periodic axes.
template <class T, class Backend, class Value>
void fill(const Block<Backend>& block, const Field<T>& field, Value value) {
  const StoredField& stored = block.state()->find(field.name(), element_of<T>);
  if constexpr (std::is_invocable_v<Value, Cell, int> || std::is_invocable_v<Value, Cell>) {
    const Geometry geometry = block.geometry();
    const auto write = [&](Box cells, [[maybe_unused]] int component, void* to) {
      T* next = static_cast<T*>(to);
      for_each_cell(cells, [&](Cell cell) {
        if constexpr (std::is_invocable_v<Value, Cell, int>) {
          *next++ = static_cast<T>(value(geometry.global(cell), component));
        } else {
          *next++ = static_cast<T>(value(geometry.global(cell)));
        }
      });
    };
    detail::Transfer<Backend>::fill(*block.state(), stored,
                                    detail::Callback<Box, int, void*>(write));
  } else {
    const auto one = static_cast<T>(value);
    detail::Transfer<Backend>::fill(*block.state(), stored, &one);
  }
}

}  // namespace limen
