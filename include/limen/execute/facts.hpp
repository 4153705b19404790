// What the host needs to know of a kernel, as plain data, so that its checks are compiled once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <limen/execute/traits.hpp>

namespace limen::detail {

struct SlotFacts {
  SlotUse use;
  const Element* element = nullptr;
  bool read = false;
  bool written = false;
  bool at_outside = false;  ///< Touched in a link's boundary cell.
  int reach = 0;            ///< Of the other accesses.
  int reach_in_place = 0;   ///< In memory, under a pattern that shifts populations.
  bool pulls_only = true;   ///< Every read is of a population on its way to the kernel's cell.
};

struct Facts {
  Traits traits;
  std::span<const SlotFacts> slots;
  std::span<const ParameterUse> parameters;
  std::span<const Access> reads;
  std::span<const Access> writes;
  int reach = 0;
  int real_bytes = 0;

  /// Of a cell, in all slots.
  [[nodiscard]] constexpr std::int64_t cell_bytes() const {
    std::int64_t bytes = 0;
    for (const SlotFacts& slot : slots)
      bytes += std::int64_t{slot.element->bytes} * slot.element->parts * slot.use.components;
    return bytes;
  }
};

consteval std::size_t position_in(const auto& accesses, const Access& wanted) {
  std::size_t k = 0;
  for (const Access* at = accesses.data();
       at->slot != wanted.slot || at->component != wanted.component || at->offset != wanted.offset;
       ++at) {
    ++k;
  }
  return k;
}

template <class Kernel, int Slot, int X, int Y, int Z, int C>
inline constexpr std::size_t read_index = position_in(Kernel::reads, {Slot, {X, Y, Z}, C});
template <class Kernel, int Slot, int X, int Y, int Z, int C>
inline constexpr std::size_t write_index = position_in(Kernel::writes, {Slot, {X, Y, Z}, C});

/// Calls `visit(offset)` for an access, and again as each interior cell sees it being made for a
/// face that a ghost cell stores.
template <class Visit>
constexpr void for_each_offset(const Access& access, const Traits& traits, const Visit& visit) {
  visit(access.offset);
  for (int d = 1; d < most_directions && traits.kind == Kind::sweep; ++d) {
    if (has_bit(access.directions & traits.faces, d)) visit(access.offset - D3Q27.offset(d));
  }
}

/// Whether a population is on its way to the kernel's cell.
constexpr bool is_pulled(const Access& access, Stencil lattice) {
  return lattice != Stencil{} && access.offset == -lattice.offset(access.component);
}

/// Whether every direction that makes an access finds its boundary cell there.
constexpr bool is_at_outside(const Access& access, const Traits& traits) {
  if (traits.kind == Kind::sweep) return false;
  if (traits.kind == Kind::cell) return access.offset == Cell{};
  for (int d = 1; d < traits.stencil.size; ++d) {
    if (has_bit(access.directions & traits.directions, d) &&
        access.offset != traits.stencil.offset(d)) {
      return false;
    }
  }
  return true;
}

template <class Kernel>
constexpr SlotFacts describe_slot(std::size_t slot, const Element& element) {
  SlotFacts facts{Kernel::slots[slot], &element};
  const Stencil lattice = facts.use.lattice;
  const auto cover = [&](const Access& access) {
    const bool outside = is_at_outside(access, Kernel::traits);
    facts.at_outside |= outside;
    for_each_offset(access, Kernel::traits, [&](Cell offset) {
      if (!outside) facts.reach = std::max(facts.reach, reach_of(offset));
      if (lattice == Stencil{}) return;
      facts.reach_in_place =
          std::max(facts.reach_in_place, reach_of(offset + lattice.offset(access.component)));
    });
  };
  for (const Access& read : Kernel::reads) {
    if (std::cmp_not_equal(read.slot, slot)) continue;
    cover(read);
    facts.read = true;
    facts.pulls_only &= is_pulled(read, lattice);
  }
  for (const Access& write : Kernel::writes) {
    if (std::cmp_not_equal(write.slot, slot)) continue;
    cover(write);
    facts.written = true;
  }
  return facts;
}

template <class Kernel, class Number, std::size_t... Slots>
constexpr auto describe_slots(std::index_sequence<Slots...> /*slots*/) {
  return std::array{
      describe_slot<Kernel>(Slots, element_of<SlotElement<Kernel, Number, Slots>>)...};
}

template <class Kernel, class Number>
inline constexpr auto slot_facts =
    describe_slots<Kernel, Number>(std::make_index_sequence<slot_count<Kernel>>{});

template <class Kernel, class Number>
inline constexpr Facts facts_of{
    Kernel::traits, slot_facts<Kernel, Number>,       Kernel::parameters,  Kernel::reads,
    Kernel::writes, reach_of(reach_per_axis<Kernel>), sizeof(Real<Number>)};

template <class Kernel>
inline constexpr std::size_t parameter_count = Kernel::parameters.size();

/// The name of the field in each slot.
using FieldNames = std::span<const std::string* const>;

}  // namespace limen::detail
