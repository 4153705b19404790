// The faces that a block's interior cells share with its ghost cells, and that the latter store.
#pragma once

#include <cstdint>

#include <limen/device/prefetch.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen::detail {

template <class Kernel>
inline constexpr bool has_rim = is_sweep<Kernel> && Kernel::traits.faces != 0;

/// Whether a slab of such a sweep consists of ghost cells.
template <class Kernel>
LIMEN_INLINE bool is_rim(const Job<Kernel>& job, const Slab& slab) {
  return !Box{{}, job.size}.contains(slab.box.begin);
}

template <class Kernel, int Slot, int X, int Y, int Z, int C>
inline constexpr std::uint32_t faces_that_load =
    Kernel::reads[read_index<Kernel, Slot, X, Y, Z, C>].directions;
template <class Kernel, int Slot, int C>
inline constexpr std::uint32_t faces_that_store =
    Kernel::writes[write_index<Kernel, Slot, 0, 0, 0, C>].directions;

template <class Kernel, class Number, int Slot>
inline constexpr bool is_read = slot_facts<Kernel, Number>[Slot].read;

/// A ghost cell. It touches memory only for its faces towards interior cells.
template <class Kernel, class Number>
struct RimSite : MemorySite<Kernel, Number> {
  std::uint32_t faces = 0;

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE Real<Stored<Kernel, Number, Slot>> load() const {
    if ((faces & faces_that_load<Kernel, Slot, X, Y, Z, C>) == 0) return 0;
    return MemorySite<Kernel, Number>::template load<Slot, X, Y, Z, C>();
  }
  template <int Slot, int X, int Y, int Z, int C, class Value>
  LIMEN_INLINE void store(Value value) {
    if ((faces & faces_that_store<Kernel, Slot, C>) == 0) return;
    // A sector that is written in part has to be read, which costs less now than at its eviction.
    if constexpr (!is_read<Kernel, Number, Slot>)
      prefetch(this->job.template address<Number, Slot, C>(this->cell));
    MemorySite<Kernel, Number>::template store<Slot, X, Y, Z, C>(value);
  }
};

/// The cell's periodic image, or its owner in another block, gives these faces the same bits.
template <class Kernel, class Number>
LIMEN_INLINE void sweep_rim_cell(const Job<Kernel>& job, Cell cell,
                                 const ConstantsOf<Kernel, Number>& k) {
  RimSite<Kernel, Number> site{{{job, cell}}};
  for_each_bit<traits_of<Kernel>.faces>([&](auto d) LIMEN_INLINED {
    constexpr Cell c = offset_of<Stencil{3, most_directions}, decltype(d)::value>;
    if (Box{{}, job.size}.contains(cell + c)) site.faces |= 1U << d.value;
  });
  if (site.faces != 0) Kernel::template apply<Real<Number>>(site, k);
}

}  // namespace limen::detail
