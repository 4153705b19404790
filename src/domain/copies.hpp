// Any number of strided copies as one launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <limen/device/divider.hpp>
#include <limen/device/memory.hpp>
#include <limen/grid/block_state.hpp>

#include "../grid/values.hpp"

namespace limen::detail {

/// An array from its first element on, with strides in bytes.
struct ByteArray {
  std::byte* first = nullptr;
  Strides stride;
};

inline ByteArray dense_array(std::byte* first, Cell size, std::int64_t element) {
  return {first, {element, element * size.x, element * size.x * size.y}};
}

/// One component of a field at a parity of the step, from a cell on.
inline ByteArray field_array(const BlockState& block, const std::string& name, bool odd,
                             int component, Cell cell) {
  const Values values(block.geometry, block.find(name), odd);
  return {values.address(cell, component * values.parts()), values.byte_strides()};
}

struct Copy {
  ByteArray to;
  ByteArray from;
  Cell size;
  int element = 0;  ///< 2, 4, 8 or 16 bytes.
};

/// A copy of fewer than 2^31 elements, in units of work.
struct CutCopy : Copy {
  Divider row;
  Divider rows;
  std::uint32_t count = 0;
  std::uint32_t unit = 0;  ///< Elements in each.
  std::uint32_t first_unit = 0;
};

template <class Backend>
class Copies {
 public:
  Copies() = default;
  /// No copy may write what another reads or writes.
  explicit Copies(const std::vector<Copy>& copies);

  void run(StreamView<Backend> stream) const;

 private:
  Buffer<CutCopy, Backend> copies_;
  Buffer<std::uint32_t, Backend> owners_;  ///< Of each unit.
};

}  // namespace limen::detail
