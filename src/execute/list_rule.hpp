// What a boundary's accesses mean for its lists.
#pragma once

#include <algorithm>

#include <limen/execute/facts.hpp>
#include <limen/grid/block_state.hpp>

namespace limen::detail {

/// Whether another entry writes the value that a link reads, should it lie in a boundary cell.
inline bool may_race(const Facts& facts, const Access& read, int direction) {
  const Traits& traits = facts.traits;
  const bool at_outside = read.offset == traits.stencil.offset(direction);
  if (read.offset == Cell{} || (at_outside ? traits.kind == Kind::mean : traits.tests_domain))
    return false;
  const auto same_value = [&](const Access& write) {
    return write.slot == read.slot && write.component == read.component;
  };
  // What a link itself writes there belongs to it alone, or to its chain.
  const bool own = at_outside && std::ranges::any_of(facts.writes, [&](const Access& write) {
                     return same_value(write) && write.offset == read.offset &&
                            has_bit(write.directions, direction);
                   });
  return !own && std::ranges::any_of(facts.writes, same_value);
}

inline ListRule list_rule(const Facts& facts, FieldNames fields, const BlockState& block) {
  const Traits& traits = facts.traits;
  ListRule rule;
  rule.kind = traits.kind;
  rule.stencil = traits.stencil;
  rule.directions = traits.directions & traits.stencil.moving();
  rule.reach = std::max(facts.reach, 1);
  rule.from_ghosts = lists_ghost_links(traits);
  rule.chained = traits.adds;
  rule.tests_domain = traits.tests_domain;
  // A sweep can read as deep into a wall, or across a seam, as the field has ghost layers.
  rule.depth = traits.kind == Kind::link ? 1 : most_ghost_layers;
  for (std::size_t s = 0; s < fields.size() && traits.kind != Kind::link; ++s) {
    const StoredField& field = block.find(*fields[s], *facts.slots[s].element);
    rule.depth = std::min(rule.depth, std::max(field.ghost - field.halo, 1));
    if (traits.kind == Kind::mean)
      rule.depth = std::min(rule.depth, field.ghost - 1 - facts.slots[s].reach);
  }
  if (traits.stencil == Stencil{}) rule.depth = 0;
  for (int d = 1; d < traits.stencil.size && traits.kind != Kind::cell; ++d) {
    for (const Access& read : facts.reads) {
      if (has_bit(read.directions & rule.directions, d) && may_race(facts, read, d)) {
        rule.hazards.push_back({d, read.offset});
      }
    }
  }
  return rule;
}

/// How many layers of a block the outer entries touch.
inline int outer_depth(const Facts& facts) {
  // A shared cell is outer if one of its links is, and the others come from further in.
  const bool shares = facts.traits.kind == Kind::mean || facts.traits.adds == End::outside;
  return std::max(facts.reach, 1) + facts.reach + (shares ? 2 : 0);
}

}  // namespace limen::detail
