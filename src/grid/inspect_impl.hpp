// Checksums, and the search for values that are not finite.
#pragma once

#include <limen/device/device.hpp>
#include <limen/device/loops.hpp>
#include <limen/grid/inspect.hpp>

#include "values.hpp"

namespace limen::detail {

/// The output function of SplitMix64 (Steele, Lea and Flood 2014).
LIMEN_INLINE std::uint64_t mixed(std::uint64_t word) {
  word += 0x9e3779b97f4a7c15U;
  word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27U)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31U);
}

/// Combines `term(cell)` over the domain's cells, after all work on the device.
template <class Backend, class Term, class Combine>
std::uint64_t reduce_cells(const Geometry& geometry, CellSet domain, std::uint64_t identity,
                           Term term, Combine combine) {
  synchronize<Backend>();
  const Cell n = geometry.size;
  return parallel_reduce(
      StreamView<Backend>{}, IndexBox<3>{.end = {n.x, n.y, n.z}}, identity,
      [=] LIMEN_HOST_DEVICE(std::int64_t x, std::int64_t y, std::int64_t z) {
        const Cell cell{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
        return domain.contains(cell) ? term(cell) : identity;
      },
      combine);
}

template <class Backend>
std::uint64_t Inspect<Backend>::checksum(const BlockState& block, const StoredField& field,
                                         CellSet domain) {
  const Values values(block.geometry, field, block.odd);
  const Box grid{{}, block.geometry.grid};
  const Cell origin = block.geometry.origin;
  const auto hash = [=] LIMEN_HOST_DEVICE(Cell cell) {
    auto index = static_cast<std::uint64_t>(grid.index_of(origin + cell) * values.components());
    std::uint64_t sum = 0;
    for (int k = 0; k < values.components(); ++k)
      sum += mixed(mixed(index++) ^ values.get(cell, k));
    return sum;
  };
  return reduce_cells<Backend>(block.geometry, domain, 0, hash, Plus{});
}

/// Whether any cell's value, in the domain or not, has all these bits. Quick, as it goes by rows.
template <class Word>
bool any_on_cpu(const Values& values, Cell size, std::uint64_t bits) {
  const auto mask = static_cast<Word>(bits);
  const std::int64_t step = values.byte_strides().x;
  const auto in_row = [&](std::int64_t y, std::int64_t k, std::int64_t z) {
    const std::byte* const row =
        values.address({0, static_cast<int>(y), static_cast<int>(z)}, static_cast<int>(k));
    const auto scan = [&](std::int64_t stride) {
      int found = 0;
      for (int x = 0; x < size.x; ++x)
        found |= (Values::read_as<Word>(row + x * stride) & mask) == mask;
      return found;
    };
    return step == sizeof(Word) ? scan(sizeof(Word)) : scan(step);
  };
  return parallel_reduce(StreamView<Cpu>{},
                         IndexBox<3>{.end = {size.y, values.components(), size.z}}, 0, in_row,
                         Maximum{}) != 0;
}

template <class Backend>
void Inspect<Backend>::check_finite(const BlockState& block, const StoredField& field,
                                    CellSet domain) {
  if (field.element == &element_of<std::int32_t>) return;
  const Values values(block.geometry, field, block.odd);
  const Box interior = block.geometry.interior();
  const int bytes = field.element->bytes;
  const std::uint64_t exponent = bytes == 2 ? 0x7c00U : bytes == 4 ? 0x7f800000U : 0x7ffULL << 52U;
  if constexpr (std::is_same_v<Backend, Cpu>) {
    const auto any = bytes == 2   ? any_on_cpu<std::uint16_t>
                     : bytes == 4 ? any_on_cpu<std::uint32_t>
                                  : any_on_cpu<std::uint64_t>;
    if (!any(values, block.geometry.size, exponent)) return;
  }
  const auto index_if_bad = [=] LIMEN_HOST_DEVICE(Cell cell) {
    bool bad = false;
    for (int k = 0; k < values.components(); ++k)
      bad |= (values.get(cell, k) & exponent) == exponent;
    return bad ? static_cast<std::uint64_t>(interior.index_of(cell)) : UINT64_MAX;
  };
  const std::uint64_t first =
      reduce_cells<Backend>(block.geometry, domain, UINT64_MAX, index_if_bad, Minimum{});
  if (first == UINT64_MAX) return;
  const Cell cell = block.geometry.global(interior.cell_at(static_cast<std::int64_t>(first)));
  block.refuse(field.name, "is not finite at step " + std::to_string(block.step) +
                               ", first in cell " + to_string(cell));
}

}  // namespace limen::detail
