// Applies a kernel for the sake of its sums, minima and maxima, and stores nothing.
#pragma once

#include <cstdint>

#include <limen/device/bits.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen::detail {

/// Reads across a periodic seam from the other side, and so needs no current ghost layers.
template <class Kernel, class Number>
struct WrappingSite : SiteBase<Kernel, Number> {
  Cell period;

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    Cell at = this->cell;
    if constexpr (X != 0 || Y != 0 || Z != 0) at = wrapped(at + Cell{X, Y, Z}, period);
    return static_cast<Real<Stored<Kernel, Number, Slot>>>(
        *this->job.template address<Number, Slot, C>(at));
  }
};

template <class Kernel, class Number>
using Terms = Array<Real<Number>, traits_of<Kernel>.sums>;

template <class Kernel, class Number>
struct MeasuringListSite : WrappingSite<Kernel, Number> {
  Terms<Kernel, Number> sums{};
  Cell known{};  ///< Its global cell, worked out before the branch on the direction.

  LIMEN_INLINE void turn_to(int direction) {
    using Base = SiteBase<Kernel, Number>;
    constexpr Stencil stencil = traits_of<Kernel>.stencil;
    this->link = stencil.offset(direction);
    known = {Base::template global<0>(), Base::template global<1>(), Base::template global<2>()};
  }
  template <int Axis>
  [[nodiscard]] LIMEN_INLINE int global() const {
    return known[Axis];
  }
};

/// Lies `Row` rows from `first`, so that several rows share the arithmetic of one address. Reads
/// ghost cells as the sweep does.
template <class Kernel, class Number, bool UnitStride, int Row>
struct MeasuringSweepSite : SiteBase<Kernel, Number> {
  Cell first;
  Terms<Kernel, Number> sums{};

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    return static_cast<Real<Stored<Kernel, Number, Slot>>>(
        *this->job.template address<Number, Slot, C, UnitStride>(first, {X, Y + Row, Z}));
  }
};

template <class Kernel, class Number, bool UnitStride = false, int Row = 0>
LIMEN_INLINE Terms<Kernel, Number> terms_of_cell(const Job<Kernel>& job, Cell first,
                                                 const ConstantsOf<Kernel, Number>& k) {
  MeasuringSweepSite<Kernel, Number, UnitStride, Row> site{{job, first + Cell{0, Row, 0}}, first};
  Kernel::template measure<Real<Number>>(site, k);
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
  MeasuringListSite<Kernel, Number> site{
      {entry_site<Kernel, Number>(job, list, entry), tally.period}};
  const auto take = [&](int direction) LIMEN_INLINED {
    // A link that several lists have counts where its domain cell is an interior one.
    if (has_ghost_links && !Box{{}, job.size}.contains(site.cell)) return;
    for_each_reduction<Kernel>([&](int i, Reduce how)
                                   LIMEN_INLINED { site.sums[i] = neutral<Real<Number>>(how); });
    site.turn_to(direction);
    if constexpr (is_cell_list<Kernel>) {
      Kernel::template measure<Real<Number>>(site, k);
    } else {
      with_bit<directions_of<Kernel>>(direction, [&](auto d) LIMEN_INLINED {
        Kernel::template measure<decltype(d)::value, Real<Number>>(site, k);
      });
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
