// What the facts of a sweep and its boundaries allow to be fused.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <limen/execute/facts.hpp>

namespace limen::detail {

/// The field that a sweep takes from one step to the next.
struct Evolution {
  enum class Form : std::uint8_t { none, streaming, stencil };

  Form form = Form::none;
  int slot = 0;        ///< The next slot is its `.next`.
  int components = 0;  ///< Complex numbers count twice.
  Stencil lattice;
  bool alone = true;  ///< The sweep writes nothing else.
};

/// A tile keeps 2 reach planes of each component in registers, for each of its steps.
inline constexpr int stencil_budget = 4;

constexpr Evolution evolution_of(const Facts& sweep) {
  if (sweep.traits.faces != 0) return {};  // a pass visits no ghost cell
  const auto written = std::ranges::count(sweep.slots, true, &SlotFacts::written);
  for (std::size_t slot = 0; slot + 1 < sweep.slots.size(); ++slot) {
    const SlotFacts& current = sweep.slots[slot];
    const SlotUse& next = sweep.slots[slot + 1].use;
    const int components = next.components * current.element->parts;
    if (!next.next || std::string_view(next.name) != current.use.name || current.written ||
        std::ranges::count(sweep.writes, static_cast<int>(slot + 1), &Access::slot) != components) {
      continue;
    }
    Evolution found{Evolution::Form::streaming, static_cast<int>(slot), components, next.lattice,
                    written == 1};
    if (next.lattice != Stencil{} && current.pulls_only) return found;
    found.form = Evolution::Form::stencil;
    if (next.lattice == Stencil{} && found.alone && current.element->bytes == sweep.real_bytes &&
        std::string_view(current.element->name) != "int32" && current.reach > 0 &&
        current.reach * components <= stencil_budget) {
      return found;
    }
  }
  return {};
}

/// How a boundary can be applied by the cell at the inside end of its links.
struct LinkUse {
  int slot = -1;         ///< Of the populations; -1 if it cannot.
  bool in_place = true;  ///< It reads nothing that another cell overwrites in the same step.
  bool in_tile = true;   ///< It reads only planes that a tile still holds.
  bool reflects = true;  ///< It needs nothing but the population that left along the link.
  /// By direction: the neighbours that it reads without asking whether they are domain cells.
  Array<std::uint32_t, most_directions> assumed{};
};

/// False if the read rules out fusing.
constexpr bool note_read(LinkUse& use, const Traits& traits, const Access& read, int direction) {
  const Stencil lattice = traits.stencil;
  const bool leaving = read.offset == Cell{} && read.component == direction;
  const int march = lattice.dimensions - 1;
  use.reflects &= leaving;
  use.in_place &= leaving || is_pulled(read, lattice);
  use.in_tile &=
      read.offset[march] == 0 || read.offset[march] == -lattice.offset(read.component)[march];
  if (read.offset == Cell{}) return true;
  if (reach_of(read.offset) > 1 || read.offset == lattice.offset(direction)) return false;
  if (traits.tests_domain) return true;
  for (int d = 1; d < lattice.size; ++d) {
    if (lattice.offset(d) != read.offset) continue;
    use.assumed[direction] |= 1U << d;
    return true;
  }
  return false;
}

constexpr LinkUse link_use_of(const Facts& boundary, Stencil lattice) {
  const Traits& traits = boundary.traits;
  if (traits.kind != Kind::link || traits.stencil != lattice || boundary.writes.empty()) return {};
  LinkUse use{boundary.writes[0].slot};
  if (boundary.slots[static_cast<std::size_t>(use.slot)].use.lattice != lattice) return {};
  use.reflects = boundary.slots.size() == 1 && traits.payloads == 0 && !traits.tests_domain;
  for (int d = 1; d < lattice.size; ++d) {
    const auto used = [&](const Access& access) {
      return has_bit(access.directions & traits.directions, d);
    };
    for (const Access& write : boundary.writes) {
      const bool returns = write.slot == use.slot && write.offset == lattice.offset(d) &&
                           write.component == lattice.opposite(d);
      if (used(write) && !returns) return {};
    }
    for (const Access& read : boundary.reads) {
      if (used(read) && read.slot == use.slot && !note_read(use, traits, read, d)) return {};
    }
  }
  return use;
}

/// Whether the values that a stencil's boundary gives its cells change from step to step.
constexpr bool sets_anew(const Traits& boundary) {
  return boundary.kind == Kind::mean || (boundary.kind == Kind::cell && boundary.timed);
}

/// The slot in which a boundary sets all components of its cells from nothing in that slot but the
/// inside ends of their links; -1 if it does anything else.
constexpr int set_slot_of(const Facts& boundary, int components) {
  const Traits& traits = boundary.traits;
  if (traits.kind == Kind::link || boundary.writes.empty()) return -1;
  const int slot = boundary.writes[0].slot;
  const int per_direction =
      traits.kind == Kind::cell ? 1 : std::popcount(traits.directions & traits.stencil.moving());
  const bool sets =
      std::ssize(boundary.writes) == std::ptrdiff_t{components} * per_direction &&
      std::ranges::all_of(boundary.writes, [&](const Access& write) { return write.slot == slot; });
  const bool from_inside = std::ranges::all_of(boundary.reads, [&](const Access& read) {
    return read.slot != slot || (traits.kind == Kind::mean && read.offset == Cell{});
  });
  return sets && from_inside ? slot : -1;
}

}  // namespace limen::detail
