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

/// A thread's share of the totals of one body.
template <class Kernel>
struct Subtotals {
  static constexpr int count = traits_of<Kernel>.sums;

  Total* totals;
  Array<Subtotal, count> each{};

  LIMEN_INLINE static Subtotals of(const Tally& tally, std::uint32_t copy, int body = 0) {
    return {tally.totals + (std::int64_t{copy} * tally.body_count + body) * count};
  }

  LIMEN_INLINE void hand_over() const {
    for_each_reduction<Kernel>([&](int i, Reduce how)
                                   LIMEN_INLINED { each[i].hand_over(how, totals[i]); });
  }
};

/// Adds the entry at a place in the tally's order to `own`, which it first hands over and replaces
/// if the entry is of another body.
template <class Kernel, class Number>
LIMEN_INLINE void measure_entry(const Job<Kernel>& job, const ListRange& list, std::uint32_t place,
                                const Tally& tally, std::uint32_t copy, Subtotals<Kernel>& own,
                                const ConstantsOf<Kernel, Number>& k) {
  constexpr Traits traits = traits_of<Kernel>;
  constexpr bool has_ghost_links = lists_ghost_links(traits);
  const Labelled labelled = tally.bodies == nullptr ? Labelled{place, 0} : tally.bodies[place];
  const std::uint32_t entry = labelled.entry;
  Total* const totals = Subtotals<Kernel>::of(tally, copy, labelled.body).totals;
  if (totals != own.totals) {
    own.hand_over();
    own = {totals};
  }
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
    for_each_reduction<Kernel>(
        [&](int i, Reduce how) LIMEN_INLINED { own.each[i].add(how, site.sums[i], totals[i]); });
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
