// Applies a boundary to a run of a list's entries on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <limen/execute/cpu_caches.hpp>
#include <limen/execute/cpu_halves.hpp>
#include <limen/execute/cpu_runs.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen::detail {

/// How far each cell of a run lies from the origin of each slot.
template <class Kernel>
struct RunPlaces {
  /// Entries between a prefetch and its use. The last place is repeated so often.
  static constexpr std::size_t ahead = 64;

  std::array<std::array<std::int64_t, EntryRun::longest + ahead>, slot_count<Kernel>> of_slot;

  RunPlaces(const Job<Kernel>& job, const Entries& entries, EntryRun run) {
    for (std::size_t slot = 0; slot < of_slot.size(); ++slot) {
      std::int64_t* const places = of_slot[slot].data();
      find_places(entries, run, job.slots[slot].stride, places);
      std::fill_n(places + run.count, ahead, places[run.count - 1]);
    }
  }
};

/// A link that reads one population waits for memory, in more arrays than a processor follows by
/// itself. One that reads many would only lose time by prefetching.
template <class Kernel, int Slot>
inline constexpr bool is_simple_wall =
    std::cmp_less(Kernel::reads.size(), Kernel::slots[Slot].lattice.size);

/// Needs no arithmetic on the entry's cell, unless the kernel asks for coordinates.
template <class Kernel, class Number>
struct PlacedSite : SiteBase<Kernel, Number> {
  const RunPlaces<Kernel>& places;
  std::size_t index;  ///< In the run.
  bool prefetches;
  Cell listed = this->cell;  ///< A mean moves `cell` from link to link.

  template <int Slot, int C>
  [[nodiscard]] LIMEN_INLINE auto* address(Cell offset, std::size_t later = 0) const {
    return this->job.template address<Number, Slot, C>({}, this->cell - listed + offset) +
           places.of_slot[Slot][index + later];
  }
  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    if (is_simple_wall<Kernel, Slot> && prefetches)
      __builtin_prefetch(address<Slot, C>({X, Y, Z}, places.ahead));
    return widened(*address<Slot, C>({X, Y, Z}));
  }
  template <int Slot, int X, int Y, int Z, int C, class Value>
  LIMEN_INLINE void store(Value value) {
    if (is_simple_wall<Kernel, Slot> && prefetches)
      prefetch_to_write(address<Slot, C>({X, Y, Z}, places.ahead));
    *address<Slot, C>({X, Y, Z}) = narrowed<Stored<Kernel, Number, Slot>>(value);
  }
};

/// `k` is a copy, so that the compiler knows that no store changes it.
template <class Kernel, class Number>
void apply_run(const Job<Kernel>& job, const ListRange& list, EntryRun run, bool prefetches,
               const ConstantsOf<Kernel, Number> k) {
  if constexpr (traits_of<Kernel>.adds != End::none) {
    for (std::uint32_t entry = run.first; entry < run.first + run.count; ++entry)
      apply_chain<Kernel, Number>(job, list, list.entries.chain_of(entry), k);
  } else {
    const RunPlaces<Kernel> places(job, list.entries, run);
    const auto site = [&](std::uint32_t index) LIMEN_INLINED {
      return PlacedSite<Kernel, Number>{entry_site<Kernel, Number>(job, list, run.first + index),
                                        places, index, prefetches};
    };
    if constexpr (traits_of<Kernel>.kind == Kind::link) {
      // A loop for each direction, whose addresses then differ by constants.
      with_bit<directions_of<Kernel>>(run.direction, [&](auto d) LIMEN_INLINED {
        for (std::uint32_t index = 0; index < run.count; ++index) {
          auto own = site(index);
          apply_link<Kernel, 1U << decltype(d)::value>(own, d.value, k);
        }
      });
    } else {
      for (std::uint32_t index = 0; index < run.count; ++index)
        apply_entry<Kernel, Number>(site(index), list, run.first + index, run.direction, k);
    }
  }
}

}  // namespace limen::detail
