// A domain's cells, as the examples set them up and evaluate them.
#pragma once

#include <limen/domain/fields.hpp>

namespace limen::example {

/// The grid and one layer of cells around it.
template <class Backend>
Box with_walls(const Domain<Backend>& domain) {
  return Box{{}, domain.grid()}.grown(domain.blocks().front().geometry().layers(1));
}

/// Calls `visit(global cell, first component)` for the cells of this rank's blocks.
template <class T, class Backend, class Visit>
void for_each_own_value(const Domain<Backend>& domain, const Field<T>& field, Visit visit) {
  for (const Block<Backend>& block : domain.blocks()) {
    const HostField<T> values = download(block, field);
    for_each_cell(block.interior(),
                  [&](Cell cell) { visit(block.geometry().global(cell), values(cell)); });
  }
}

}  // namespace limen::example
