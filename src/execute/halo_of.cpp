// Turns kernels' reads into a halo.
#include <limen/execute/halo_of.hpp>

#include <algorithm>

namespace limen::detail {

namespace {

/// How far beyond the block a kernel's own cell may lie, and still matter to a sweep of that reach.
int margin_of(const Facts& facts, int sweep_reach) {
  const Kind kind = facts.traits.kind;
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
  for (const auto& [facts, fields] : kernels) {
    for (const Access& access : facts->reads) {
      const auto slot = static_cast<std::size_t>(access.slot);
      const HaloRead read{fields[slot], access.component / facts->slots[slot].element->parts,
                          access.offset, margin_of(*facts, sweep_reach)};
      if (std::ranges::find(halo, read) == halo.end()) halo.push_back(read);
    }
  }
  return halo;
}

}  // namespace limen::detail
