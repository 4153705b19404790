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

LIMEN_INLINE std::uint64_t hashed(std::int64_t index, std::uint64_t bits) {
  return mixed(mixed(static_cast<std::uint64_t>(index)) ^ bits);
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

/// On the CPU, the wrapping sum of `term(row, x, component, bits)` over the domain's values, where
/// `row` is the cell at x = 0.
template <class Term>
std::uint64_t sum_on_cpu(const Values& values, int bytes, Cell size, CellSet domain, Term term) {
  const std::int64_t step = values.byte_strides().x;
  const auto in_row = [&](std::int64_t y, std::int64_t component, std::int64_t z) {
    const Cell first{0, static_cast<int>(y), static_cast<int>(z)};
    const auto k = static_cast<int>(component);
    const std::byte* const row = values.address(first, k);
    const auto scan = [&]<class Word>(Word /*type*/) {
      std::uint64_t sum = 0;
      const auto add = [&](int x, std::int64_t stride) {
        sum += term(first, x, k, Values::read_as<Word>(row + x * stride));
      };
      if (step == sizeof(Word) && domain.flags.origin == nullptr) {
        for (int x = 0; x < size.x; ++x) add(x, sizeof(Word));
      } else {
        for (int x = 0; x < size.x; ++x) {
          if (domain.contains(first + Cell{x, 0, 0})) add(x, step);
        }
      }
      return sum;
    };
    return bytes == 2   ? scan(std::uint16_t{})
           : bytes == 4 ? scan(std::uint32_t{})
                        : scan(std::uint64_t{});
  };
  return parallel_reduce(StreamView<Cpu>{},
                         IndexBox<3>{.end = {size.y, values.components(), size.z}},
                         std::uint64_t{0}, in_row);
}

template <class Backend>
std::uint64_t Inspect<Backend>::checksum(const BlockState& block, const StoredField& field,
                                         CellSet domain) {
  const Values values(block.geometry, field, block.odd);
  const Box grid{{}, block.geometry.grid};
  const Cell origin = block.geometry.origin;
  const int components = values.components();
  const auto of_cell = [=] LIMEN_HOST_DEVICE(Cell cell) {
    const std::int64_t first = grid.index_of(origin + cell) * components;
    std::uint64_t sum = 0;
    for (int k = 0; k < components; ++k) sum += hashed(first + k, values.get(cell, k));
    return sum;
  };
  if constexpr (std::is_same_v<Backend, Cpu>) {
    const auto of_value = [=](Cell row, int x, int k, std::uint64_t bits) {
      return hashed((grid.index_of(origin + row) + x) * components + k, bits);
    };
    return sum_on_cpu(values, field.element->bytes, block.geometry.size, domain, of_value);
  } else {
    return reduce_cells<Backend>(block.geometry, domain, 0, of_cell, Plus{});
  }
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
    const auto is_bad = [=]<class Word>(Cell /*row*/, int /*x*/, int /*k*/, Word bits) {
      return (bits & static_cast<Word>(exponent)) == static_cast<Word>(exponent);
    };
    if (sum_on_cpu(values, bytes, block.geometry.size, {}, is_bad) == 0) return;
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
