// Blocks and fields as files see them: free of element types and back ends.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <limen/domain/domain.hpp>

namespace limen {

/// A Field of any element type.
struct AnyField {
  template <class T>
  AnyField(const Field<T>& field) : name(field.name()), element(&element_of<T>) {}

  std::string name;
  const Element* element;
};

/// A Block, or this rank's share of a Domain, for the length of one call.
struct AnyBlocks {
  template <class Backend>
  AnyBlocks(const Block<Backend>& block)
      : blocks{block.state().get()},
        on_gpu(std::is_same_v<Backend, Gpu>),
        region(block.interior().moved(block.geometry().origin)) {}

  template <class Backend>
  AnyBlocks(const Domain<Backend>& domain)
      : ranks(domain.ranks()), on_gpu(std::is_same_v<Backend, Gpu>), region{{}, domain.grid()} {
    for (const Block<Backend>& block : domain.blocks()) blocks.push_back(block.state().get());
  }

  /// For what all blocks share: the grid, the step and the kinds of fields.
  [[nodiscard]] const BlockState& first() const { return *blocks.front(); }

  Ranks ranks;
  std::vector<BlockState*> blocks;
  bool on_gpu;
  Box region;  ///< The global cells of all ranks' blocks, with those that were left out.
};

}  // namespace limen
