// Fills a block's ghost layers from its own periodic image.
#pragma once

#include <limen/device/stream.hpp>
#include <limen/grid/block.hpp>

namespace limen {

namespace detail {

template <class Backend>
void wrap(const BlockState& block, const StoredField& field, StreamView<Backend> stream);

}  // namespace detail

/// One launch, for the periodic axes that the block spans. It comes before a step's boundaries.
template <class T, class Backend>
void wrap(const Block<Backend>& block, const Field<T>& field,
          std::type_identity_t<StreamView<Backend>> stream = {}) {
  detail::wrap(*block.state(), block.state()->find(field.name(), element_of<T>), stream);
}

}  // namespace limen
