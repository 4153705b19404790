// Memory that a solver owns, in a layout that limen would not choose.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <limen/grid/block.hpp>
#include <limen/grid/staging.hpp>

namespace limen::test {

/// Rows are pitched, start on no particular boundary, and lie among values of `padding`.
template <class T, class Backend>
class CallerArray {
 public:
  static constexpr float padding = -777;

  explicit CallerArray(const Geometry& geometry, int components = 1, int ghost = 1,
                       Layout layout = Layout::planar)
      : cells_(geometry.with_ghosts(ghost)),
        view_{.size = geometry.size, .ghost = ghost, .components = components} {
    const Cell n = cells_.size();
    const bool planar = layout == Layout::planar;
    Strides& stride = view_.stride;
    stride.x = planar ? 1 : components;
    stride.y = n.x * stride.x + 3;
    stride.z = n.y * stride.y + 1;
    stride.component = planar ? n.z * stride.z + 2 : 1;
    first_ = 1 - stride.to(cells_.begin);
    const std::int64_t count = first_ + stride.to(cells_.end, components);
    memory_ = to_backend<Backend>(
        std::vector<T>(static_cast<std::size_t>(count), static_cast<T>(padding)));
    view_.origin = memory_.data() + first_;
  }

  [[nodiscard]] FieldView<T> view() const { return view_; }

  /// The values, read without the help of any block.
  [[nodiscard]] auto values() const {
    return [host = to_host(memory_), first = first_, stride = view_.stride](Cell cell, int k = 0) {
      return host[static_cast<std::size_t>(first + stride.to(cell, k))];
    };
  }

  /// Whether all that lies between the rows is as it was.
  [[nodiscard]] bool padding_is_intact() const {
    std::vector<T> host = to_host(memory_);
    for (int k = 0; k < view_.components; ++k) {
      for_each_cell(cells_, [&](Cell cell) {
        host[static_cast<std::size_t>(first_ + view_.stride.to(cell, k))] = static_cast<T>(padding);
      });
    }
    return std::all_of(host.begin(), host.end(),
                       [](T value) { return static_cast<float>(value) == padding; });
  }

 private:
  Box cells_;
  FieldView<T> view_;
  std::int64_t first_ = 0;
  Buffer<T, Backend> memory_;
};

}  // namespace limen::test
