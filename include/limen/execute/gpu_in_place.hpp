// A sweep that streams in place on the GPU, whose rows mostly start in the middle of a line.
#pragma once

#include <algorithm>
#include <cstddef>

#include <limen/device/cache.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen::detail {

template <class Kernel>
inline constexpr bool may_stream_in_place =
    loads_neighbours && is_sweep<Kernel> &&
    std::ranges::any_of(Kernel::slots,
                        [](const SlotUse& slot) { return slot.next && slot.lattice.size > 0; });

template <class Kernel>
bool streams_in_place(const Job<Kernel>& job) {
  for (std::size_t slot = 1; slot < slot_count<Kernel>; ++slot) {
    if (Kernel::slots[slot].next && job.slots[slot].origin == job.slots[slot - 1].origin)
      return true;
  }
  return false;
}

/// Gains 3% in place, and would lose 1% between two arrays.
template <class Kernel, class Number>
struct InPlaceSite : MemorySite<Kernel, Number> {
  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    const auto* at = this->job.template address<Number, Slot, C>(this->cell, {X, Y, Z});
    return static_cast<Real<Stored<Kernel, Number, Slot>>>(load_with_neighbours(at));
  }
};

}  // namespace limen::detail
