// Turns kernels' reads into a halo.
#include <limen/execute/halo_of.hpp>

#include <algorithm>

namespace limen::detail {

namespace {

/// How far beyond the block a kernel's own cell may lie, and still matter to a sweep of that reach.
int margin_of(const Facts& facts, int sweep_reach) {
  const Kind kind = facts.traits.kind;
  if (facts.traits.stencil == Stencil{}) return 0;
  return kind == Kind::cell ? sweep_reach : kind == Kind::mean ? sweep_reach + 1 : 0;
}

}  // namespace

Halo halo_of(std::span<const FieldUse> kernels) {
  int sweep_reach = 1;
  for (const FieldUse& kernel : kernels) {
    if (kernel.facts->traits.kind == Kind::sweep)
      sweep_reach = std::max(sweep_reach, kernel.facts->reach);
  }
  Halo halo;
  for (const FieldUse& kernel : kernels) {
    const Facts* const facts = kernel.facts;
    const std::vector<std::string>& fields = kernel.fields;
    for (const Access& access : facts->reads) {
      const auto slot = static_cast<std::size_t>(access.slot);
      const auto add = [&](Cell offset) {
        const HaloRead read{fields[slot], access.component / facts->slots[slot].element->parts,
                            offset, margin_of(*facts, sweep_reach)};
        if (!std::ranges::contains(halo, read)) halo.push_back(read);
      };
      const Traits& traits = facts->traits;
      for_each_offset(access, traits, add);
      // A link from a ghost cell, as its interior boundary cell sees the read.
      for (int d = 1; traits.kind == Kind::link && d < traits.stencil.size; ++d) {
        if (lists_ghost_links(traits) && has_bit(access.directions, d))
          add(access.offset - traits.stencil.offset(d));
      }
    }
  }
  return halo;
}

}  // namespace limen::detail
