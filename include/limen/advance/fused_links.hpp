// Boundaries applied by the cell that pulls their result, on any back end.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <limen/advance/pass.hpp>
#include <limen/execute/measuring_site.hpp>

namespace limen::detail {

/// The bit that a link map's words have for a boundary; 0 if its cells need records.
template <class Spec, class Number, std::size_t I>
inline constexpr std::uint32_t owner_bit = [] {
  constexpr auto reflects = []<std::size_t... K>(std::index_sequence<K...> /*kernels*/) {
    return std::array{
        (link_use<Spec, Number, K>.slot >= 0 && link_use<Spec, Number, K>.reflects)...};
  }(std::make_index_sequence<I + 1>{});
  const auto earlier = std::count(reflects.begin(), reflects.end() - 1, true);
  return reflects[I] && earlier < LinkMap::most_owners ? (1U << LinkMap::first_owner_bit) << earlier
                                                       : 0U;
}();

/// A link whose populations come from `Source`, and whose one store is kept.
template <class Kernel, class Number, int PopulationSlot, class ThePass, class Source>
struct FusedLinkSite : WrappingSite<Kernel, Number> {
  const ThePass& pass;
  Source source;
  Real<Number> returning{};  ///< Not yet rounded to Number.

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    if constexpr (Slot == PopulationSlot) {
      return static_cast<Real<Number>>(source.template population<X, Y, Z, C>(pass, this->cell));
    } else {
      return WrappingSite<Kernel, Number>::template load<Slot, X, Y, Z, C>();
    }
  }
  template <int Slot, int X, int Y, int Z, int C>
  LIMEN_INLINE void store(Real<Number> value) {
    returning = value;
  }
};

template <class Spec, class Number>
struct FusedLinks {
  using Sweep = KernelOf<Spec, 0>;
  using ThePass = Pass<Spec, Number>;
  static constexpr int slot = evolution<Spec, Number>.slot;
  static constexpr int dimensions = evolution<Spec, Number>.lattice.dimensions;
  static constexpr int size = evolution<Spec, Number>.lattice.size;
  static constexpr std::size_t places = places_before<Sweep, slot>;

  LIMEN_INLINE static constexpr Stencil lattice() { return {dimensions, size}; }

  /// Where a population of a cell lies before the pass, or after one step of it.
  LIMEN_INLINE static Number* address(const ThePass& pass, Cell cell, int q, bool next = false) {
    const Job<Sweep>& job = pass.template member<0>().job;
    const SlotAddress& field = job.slots[next ? slot + 1 : slot];
    return reinterpret_cast<Number*>(field.origin) + field.stride.to(cell) +
           job.places[places + static_cast<std::size_t>(next ? size + q : q)];
  }

  struct InMemory {
    template <int X, int Y, int Z, int Q>
    LIMEN_INLINE static Number population(const ThePass& pass, Cell cell) {
      if constexpr (X != 0 || Y != 0 || Z != 0) cell = neighbour(pass, cell, {X, Y, Z});
      return *address(pass, cell, Q);
    }
  };

  struct Leaving {
    Real<Number> value;

    template <int X, int Y, int Z, int Q>
    [[nodiscard]] LIMEN_INLINE Real<Number> population(const ThePass& /*pass*/,
                                                       Cell /*cell*/) const {
      return value;
    }
  };

  /// The periodic image of the cell at an offset of reach 1.
  LIMEN_INLINE static Cell neighbour(const ThePass& pass, Cell cell, Cell offset) {
    const auto along = [](int from, int by, int period) LIMEN_INLINED {
      return by < 0 && from == 0 ? period - 1 : by > 0 && from + 1 == period ? 0 : from + by;
    };
    return {along(cell.x, offset.x, pass.period.x), along(cell.y, offset.y, pass.period.y),
            along(cell.z, offset.z, pass.period.z)};
  }

  template <std::size_t I, class Source>
  LIMEN_INLINE static auto site_of(const ThePass& pass, Cell cell, const Source& source) {
    using Site =
        FusedLinkSite<KernelOf<Spec, I>, Number, link_use<Spec, Number, I>.slot, ThePass, Source>;
    return Site{{{pass.template member<I>().job, cell}, pass.period}, pass, source};
  }

  /// What comes back along link D from boundary I, which reflects, given what left along it.
  template <std::size_t I, int D>
  LIMEN_INLINE static Real<Number> unrounded(const ThePass& pass, Cell cell, Real<Number> leaving,
                                             int step) {
    using Kernel = KernelOf<Spec, I>;
    if constexpr (has_bit(directions_of<Kernel>, D)) {
      constexpr Cell link = lattice().offset(D);
      auto site = site_of<I>(pass, cell, Leaving{leaving});
      site.link = link;
      Kernel::template apply<D, Real<Number>>(site, pass.template constants_at<I>(step));
      return site.returning;
    } else {
      return leaving;
    }
  }

  /// The same, as Number holds it.
  template <std::size_t I, int D>
  LIMEN_INLINE static Real<Number> reflect(const ThePass& pass, Cell cell, Real<Number> leaving,
                                           int step) {
    const Real<Number> returning = unrounded<I, D>(pass, cell, leaving, step);
    if constexpr (std::is_same_v<Number, Half>) {
      // The compiler sees through this test, and so a plain bounce costs no conversion.
      if (__builtin_bit_cast(std::uint32_t, returning) !=
          __builtin_bit_cast(std::uint32_t, leaving))
        return static_cast<float>(Half(returning));
    }
    return returning;
  }

  /// What comes back along a link of a record. Odd steps of a pass read the other array.
  /// `Among` has the directions that it can have.
  template <bool InTile, std::uint32_t Among = UINT32_MAX, class Source>
  LIMEN_INLINE static Number returning(const ThePass& pass, Cell cell, const Source& source,
                                       int step, const LinkMap::Row* record, int link,
                                       int direction) {
    const LinkMap::Item item = record[link + 1].item;
    if (item.kernel == 0) {
      return *address(pass, neighbour(pass, cell, lattice().offset(direction)),
                      lattice().opposite(direction), step % 2 == 1);
    }
    Number value{};
    unrolled<kernel_count<Spec>>([&](auto i) LIMEN_INLINED {
      constexpr std::size_t index = decltype(i)::value;
      if constexpr (link_use<Spec, Number, index>.slot >= 0 &&
                    (directions_of<KernelOf<Spec, index>> & Among) != 0 &&
                    (!InTile || link_use<Spec, Number, index>.in_tile)) {
        if (item.kernel != index) return;
        auto site = site_of<index>(pass, cell, source);
        site.take_payload(pass.template member<index>().payloads, item.entry);
        site.neighbours = record->head.neighbours;
        apply_link<KernelOf<Spec, index>, Among>(site, direction,
                                                 pass.template constants_at<index>(step));
        value = static_cast<Number>(site.returning);
      }
    });
    return value;
  }

  /// Calls `visit(record, link, direction)` for the links of a word's record.
  template <class Visit>
  LIMEN_INLINE static void for_each_recorded(const ThePass& pass, std::uint32_t word,
                                             const Visit& visit) {
    const LinkMap::Row* const record = pass.map.record(word);
    int link = 0;
    for (std::uint32_t rest = record->head.links; rest != 0; rest &= rest - 1) {
      visit(record, link++, lowest_set_bit(rest));
    }
  }
};

}  // namespace limen::detail
