// Applies a kernel for the sake of its sums, minima and maxima, and stores nothing.
#pragma once

#include <cstdint>

#include <limen/device/bits.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen::detail {

template <class Kernel, class Number>
struct MeasuringSite : SiteBase<Kernel, Number> {
  Cell period;

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    constexpr Cell offset{X, Y, Z};
    const Cell at = offset == Cell{} ? this->cell : wrapped(this->cell + offset, period);
    return static_cast<Real<Stored<Kernel, Number, Slot>>>(
        *this->job.template address<Number, Slot, C>(at));
  }
  template <int Slot, int X, int Y, int Z, int C, class Value>
  LIMEN_INLINE void store(Value /*value*/) {}
};

/// Lies `Row` rows from `first`, so that several rows share the arithmetic of one address. Reads
/// ghost cells as the sweep does.
template <class Kernel, class Number, bool UnitStride, int Row>
struct MeasuringSweepSite : SiteBase<Kernel, Number> {
  Cell first;

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    return static_cast<Real<Stored<Kernel, Number, Slot>>>(
        *this->job.template address<Number, Slot, C, UnitStride>(first, {X, Y + Row, Z}));
  }
  template <int Slot, int X, int Y, int Z, int C, class Value>
  LIMEN_INLINE void store(Value /*value*/) {}
};

template <class Kernel, class Number, bool UnitStride = false, int Row = 0>
LIMEN_INLINE auto terms_of_cell(const Job<Kernel>& job, Cell first,
                                const ConstantsOf<Kernel, Number>& k) {
  MeasuringSweepSite<Kernel, Number, UnitStride, Row> site{{job, first + Cell{0, Row, 0}}, first};
  Kernel::template apply<Real<Number>>(site, k);
  return site.sums;
}

template <class Kernel, class Number>
LIMEN_INLINE void measure_entry(const Job<Kernel>& job, const ListRange& list, std::uint32_t entry,
                                const Tally& tally, std::uint32_t copy,
                                const ConstantsOf<Kernel, Number>& k) {
  constexpr Traits traits = traits_of<Kernel>;
  constexpr bool has_ghost_links = lists_ghost_links(traits);
  const std::int64_t body = tally.bodies == nullptr ? 0 : tally.bodies[entry];
  Total* const totals = tally.totals + (std::int64_t{copy} * tally.body_count + body) * traits.sums;
  MeasuringSite<Kernel, Number> site{entry_site<Kernel, Number>(job, list, entry), tally.period};
  const auto take = [&]([[maybe_unused]] int direction) LIMEN_INLINED {
    // A link that several lists have counts where its domain cell is an interior one.
    if (has_ghost_links && !Box{{}, job.size}.contains(site.cell)) return;
    for_each_reduction<Kernel>([&](int i, Reduce how)
                                   LIMEN_INLINED { site.sums[i] = neutral<Real<Number>>(how); });
    if constexpr (is_cell_list<Kernel>) {
      Kernel::template apply<Real<Number>>(site, k);
    } else {
      apply_link<Kernel>(site, direction, k);
    }
    for_each_reduction<Kernel>([&](int i, Reduce how)
                                   LIMEN_INLINED { totals[i].add(how, site.sums[i]); });
  };
  if constexpr (traits_of<Kernel>.kind == Kind::mean) {
    const Cell outside = site.cell;
    for (std::uint32_t rest = list.entries.links(Kind::mean, entry); rest != 0; rest &= rest - 1) {
      site.cell = outside - traits.stencil.offset(lowest_set_bit(rest));
      take(lowest_set_bit(rest));
    }
  } else {
    take(list.entries.direction(entry));
  }
}

}  // namespace limen::detail
