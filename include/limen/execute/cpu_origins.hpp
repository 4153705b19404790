// The addresses of a sweep's loads and stores on the CPU: an origin for each, plus a cell's place.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <limen/execute/cpu_caches.hpp>
#include <limen/execute/job.hpp>
#include <limen/execute/unrolled.hpp>

namespace limen::detail {

/// True if an access is the first to come to each cell of its array.
consteval bool leads(const auto& accesses, const Access& access) {
  for (const Access& other : accesses) {
    const Cell by = other.offset - access.offset;
    const bool earlier = by.z > 0 || (by.z == 0 && (by.y > 0 || (by.y == 0 && by.x > 0)));
    if (earlier && other.slot == access.slot && other.component == access.component) return false;
  }
  return true;
}

/// How far a cell lies from cell (0, 0, 0), in each slot.
template <class Kernel>
using Places = Array<std::int64_t, slot_count<Kernel>>;

/// Where each of a kernel's reads, or each of its writes, goes for cell (0, 0, 0).
template <class Kernel, class Number, bool Writes>
struct Origins {
  static constexpr const auto& accesses =
      *std::get<Writes>(std::pair(&Kernel::reads, &Kernel::writes));

  Array<void*, accesses.size()> each;

  static Origins of(const Job<Kernel>& job) {
    Origins found{};
    unrolled<accesses.size()>([&](auto i) LIMEN_INLINED {
      constexpr Access access = accesses[decltype(i)::value];
      found.each[i.value] =
          job.template address<Number, access.slot, access.component>({}, access.offset);
    });
    return found;
  }

  /// Calls `visit(i, address)` for each access to a field of halves.
  template <class Visit>
  LIMEN_INLINE void for_each_of_halves(const Places<Kernel>& at, const Visit& visit) const {
    unrolled<std::is_same_v<Number, Half> ? accesses.size() : 0>([&](auto i) LIMEN_INLINED {
      constexpr int slot = accesses[decltype(i)::value].slot;
      if constexpr (std::is_same_v<Stored<Kernel, Number, slot>, Half>)
        visit(i.value, static_cast<Half*>(each[i.value]) + at[slot]);
    });
  }

  /// For the cell that lies `ahead` further along a contiguous row.
  LIMEN_INLINE void prefetch(const Places<Kernel>& at, int ahead) const {
    unrolled<accesses.size()>([&](auto i) LIMEN_INLINED {
      constexpr Access access = accesses[decltype(i)::value];
      const void* const address = static_cast<Stored<Kernel, Number, access.slot>*>(each[i.value]) +
                                  at[access.slot] +
                                  std::int64_t{ahead} * parts_of<Kernel, Number, access.slot>;
      if constexpr (Writes) {
        prefetch_to_write(address);
      } else if constexpr (leads(accesses, access)) {
        __builtin_prefetch(address);
      }
    });
  }
};

}  // namespace limen::detail
