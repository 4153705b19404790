// A domain's cells, as the examples set them up and evaluate them.
#pragma once

#include <bit>
#include <cstdint>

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

/// Of all ranks' values.
inline double largest(const Ranks& ranks, double value) {
  // Doubles order as their bits do, once the sign is flipped, and the rest too if it was set.
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t most = ranks.largest(bits >= sign ? ~bits : bits + sign);
  return std::bit_cast<double>(most >= sign ? most - sign : ~most);
}

}  // namespace limen::example
