// Decides from facts and field names what can be fused and tiled.
#include "analysis.hpp"

#include <algorithm>

namespace limen::detail {

namespace {

bool is_written(const Participants& kernels, const std::string& field) {
  return std::ranges::any_of(kernels, [&](const Participant& kernel) {
    for (std::size_t s = 0; s < kernel.fields.size(); ++s) {
      if (kernel.facts->slots[s].written && kernel.fields[s] == field) return true;
    }
    return false;
  });
}

/// A field that nothing writes still changes if it has a .next to be swapped with.
bool changes(const Participants& kernels, const BlockState& block, const std::string& field) {
  return is_written(kernels, field) || block.find(field).has_next();
}

/// The first of a kernel's fields that changes, apart from `count` slots from `slot` on.
const std::string* other_changing(const Participants& kernels, const BlockState& block,
                                  const Participant& kernel, int slot, int count) {
  for (int s = 0; s < std::ssize(kernel.fields); ++s) {
    const std::string& field = kernel.fields[static_cast<std::size_t>(s)];
    if ((s < slot || s >= slot + count) && changes(kernels, block, field)) return &field;
  }
  return nullptr;
}

/// Why a boundary must run as a list; empty if it need not.
std::string why_list(const Analysis& scheme, const Participants& kernels, const BlockState& block,
                     const Participant& boundary) {
  if (boundary.idle) return {};
  const std::string name = boundary.facts->traits.name;
  const bool streams = scheme.streams();
  const LinkUse use = link_use_of(*boundary.facts, scheme.evolution.lattice);
  const int slot = streams ? use.slot : set_slot_of(*boundary.facts, scheme.evolution.components);
  if (slot < 0 || boundary.fields[static_cast<std::size_t>(slot)] != scheme.field) {
    return name +
           (streams ? " does more than return populations of '" + scheme.field + "' along its links"
                    : " does more than set cells of '" + scheme.field +
                          "' from their domain neighbours");
  }
  if (const std::string* other = other_changing(kernels, block, boundary, slot, 1)) {
    return name + " reads '" + *other + "', which changes from step to step";
  }
  if (streams && boundary.overhang.inside > 0) return name + " has links from ghost cells";
  if (scheme.in_place && !use.in_place)
    return name + " reads populations that in-place streaming overwrites";
  // Fused in place, the sweep skips boundary cells, and would leave other fields stale there.
  const Participant& sweep = kernels[0];
  const std::string* stale = nullptr;
  for (std::size_t s = 0; scheme.in_place && s < sweep.fields.size(); ++s) {
    const std::string& other = sweep.fields[s];
    if (other != scheme.field && sweep.facts->slots[s].reach > 0 && changes(kernels, block, other))
      stale = &other;
  }
  if (stale != nullptr)
    return "the sweep reads '" + *stale + "' in the cells of " + name + ", and streams in place";
  return {};
}

std::string why_no_tiles(const Analysis& scheme, const Participants& kernels,
                         const BlockState& block) {
  if (!scheme.why_lists.empty()) return scheme.why_lists;
  if (scheme.in_place)
    return "'" + scheme.field + "' streams in place, and tiles need a second array";
  if (const std::string* other =
          other_changing(kernels, block, kernels[0], scheme.evolution.slot, 2)) {
    return "tiles carry only '" + scheme.field + "' from step to step, not '" + *other + "'";
  }
  for (std::size_t k = 1; k < kernels.size(); ++k) {
    if (!kernels[k].idle && !link_use_of(*kernels[k].facts, scheme.evolution.lattice).in_tile) {
      return kernels[k].facts->traits.name +
             std::string(" reads populations that a tile no longer holds");
    }
  }
  return {};
}

}  // namespace

Analysis::Analysis(const Participants& kernels, const BlockState& block)
    : evolution(evolution_of(*kernels[0].facts)) {
  for (const Participant& kernel : kernels) {
    for (std::size_t s = 0; s < kernel.fields.size(); ++s) {
      const std::string& name = kernel.fields[s];
      auto& names = changes(kernels, block, name) ? changing : constant;
      const bool reads_ghosts =
          kernel.facts->traits.kind != Kind::sweep || kernel.facts->slots[s].reach > 0;
      if (reads_ghosts && !std::ranges::contains(names, name)) names.push_back(name);
    }
  }
  if (evolution.form == Evolution::Form::none) {
    why_not_fused = why_not_tiled =
        kernels[0].facts->traits.name +
        std::string(kernels[0].facts->traits.faces != 0
                        ? " writes faces"
                        : " neither pulls populations, nor is a stencil on one "
                          "field with reach times components up to 4");
    return;
  }

  field = kernels[0].fields[static_cast<std::size_t>(evolution.slot)];
  in_place = block.find(field).streaming != Streaming::pull;
  owned = block.find(field).memory != nullptr;
  could_be_in_place = streams();
  // Boundaries keep their order, so those before a list are lists too.
  for (std::size_t k = 1; k < kernels.size(); ++k) {
    marked |= sets_anew(kernels[k].facts->traits) && !kernels[k].idle;
    could_be_in_place &=
        kernels[k].idle || link_use_of(*kernels[k].facts, evolution.lattice).in_place;
    std::string why = why_list(*this, kernels, block, kernels[k]);
    if (why.empty()) continue;
    why_lists = std::move(why);
    first_fused = streams() ? k + 1 : kernels.size();
  }
  why_not_tiled = why_no_tiles(*this, kernels, block);
}

}  // namespace limen::detail
