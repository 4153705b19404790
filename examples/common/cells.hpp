// A domain's cells, as the examples set them up and evaluate them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <limen/domain/fields.hpp>

namespace limen::example {

/// The grid and one layer of cells around it.
template <class Backend>
Box with_walls(const Domain<Backend>& domain) {
  return Box{{}, domain.grid()}.grown(domain.blocks().front().geometry().layers(1));
}

template <class T, class Backend>
HostField<T> gather_plane(const Domain<Backend>& domain, const Field<T>& field, int z) {
  return gather(domain, field, {{0, 0, z}, {domain.grid().x, domain.grid().y, z + 1}});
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

/// Of all ranks' values.
inline double largest(const Ranks& ranks, double value) {
  std::vector<std::uint64_t> all(static_cast<std::size_t>(ranks.size()));
  all[static_cast<std::size_t>(ranks.rank())] = std::bit_cast<std::uint64_t>(value);
  ranks.add(all);
  for (const std::uint64_t bits : all) value = std::max(value, std::bit_cast<double>(bits));
  return value;
}

}  // namespace limen::example
