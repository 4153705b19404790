// Applies a kernel to one cell or one entry, straight on its fields' memory.
#pragma once

#include <cstdint>

#include <limen/execute/constants.hpp>
#include <limen/execute/executor.hpp>
#include <limen/execute/mean_site.hpp>
#include <limen/execute/site.hpp>
#include <limen/execute/unrolled.hpp>

namespace limen::detail {

/// What a kernel knows of its place, beside its fields.
template <class Kernel, class Number>
struct SiteBase {
  using Real = limen::Real<Number>;

  const Job<Kernel>& job;
  Cell cell;
  Cell link{};  ///< From `cell` to the boundary cell.
  Array<Real, traits_of<Kernel>.payloads> payload{};
  std::uint32_t neighbours = 0;

  /// The global index along an axis; on a link, that of its boundary cell.
  template <int Axis>
  [[nodiscard]] LIMEN_INLINE int global() const {
    const int at = job.origin[Axis] + cell[Axis];
    if constexpr (is_sweep<Kernel>) {
      return near_image(at, job.period[Axis]);
    } else {
      return wrapped(at + link[Axis], job.period[Axis]);
    }
  }

  /// The same at an offset from `cell`.
  template <int Axis, int Offset>
  [[nodiscard]] LIMEN_INLINE int global_at() const {
    const int period = job.period[Axis];
    if constexpr (!is_sweep<Kernel> || Offset < -1 || Offset > 1) {
      return wrapped(job.origin[Axis] + cell[Axis] + Offset, period);
    } else if constexpr (Offset == 0) {
      return global<Axis>();
    } else {
      return near_image(global<Axis>() + Offset, period);
    }
  }

  /// A sweep's cells are at most a period from the grid, and neither a division nor a branch
  /// would vectorise.
  LIMEN_INLINE static int near_image(int i, int period) {
    return i + (period & i >> 31) - (period & (period - 1 - i) >> 31);
  }

  LIMEN_INLINE void take_payload(const PayloadArrays& payloads, std::uint32_t entry) {
    unrolled<traits_of<Kernel>.payloads>([&](auto k) LIMEN_INLINED {
      payload[k.value] = payloads.template at<Real>(entry, k.value);
    });
  }
};

template <class Kernel, class Number, bool UnitStride = false>
struct MemorySite : SiteBase<Kernel, Number> {
  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    const auto* at = this->job.template address<Number, Slot, C, UnitStride>(this->cell, {X, Y, Z});
    return static_cast<Real<Stored<Kernel, Number, Slot>>>(*at);
  }
  template <int Slot, int X, int Y, int Z, int C, class Value>
  LIMEN_INLINE void store(Value value) {
    *this->job.template address<Number, Slot, C, UnitStride>(this->cell, {X, Y, Z}) =
        static_cast<Stored<Kernel, Number, Slot>>(value);
  }
};

template <class Kernel, class Number, bool UnitStride = false>
LIMEN_INLINE void sweep_cell(const Job<Kernel>& job, Cell cell,
                             const ConstantsOf<Kernel, Number>& k) {
  MemorySite<Kernel, Number, UnitStride> site{{job, cell}};
  Kernel::template apply<Real<Number>>(site, k);
}

/// Applies a boundary that writes values of its own to the link in a direction, one of `Among`.
template <class Kernel, std::uint32_t Among = UINT32_MAX, class Site, class Constants>
LIMEN_INLINE void apply_link(Site& site, int direction, const Constants& k) {
  with_bit<directions_of<Kernel> & Among>(direction, [&](auto d) LIMEN_INLINED {
    constexpr Cell c = offset_of<traits_of<Kernel>.stencil, decltype(d)::value>;
    site.link = c;
    Kernel::template apply<decltype(d)::value, typename Site::Real>(site, k);
  });
}

/// Reads what a list holds for an entry.
template <class Kernel, class Number>
LIMEN_INLINE SiteBase<Kernel, Number> entry_site(const Job<Kernel>& job, const ListRange& list,
                                                 std::uint32_t entry) {
  SiteBase<Kernel, Number> site{job, list.entries.cell(entry)};
  site.take_payload(list.payloads, entry);
  if constexpr (traits_of<Kernel>.tests_domain) site.neighbours = list.entries.masks[entry];
  return site;
}

/// Applies a boundary to the links that add to one cell, one after the other.
template <class Kernel, class Number>
LIMEN_INLINE void apply_chain(const Job<Kernel>& job, const ListRange& list, std::uint32_t first,
                              const ConstantsOf<Kernel, Number>& k) {
  for (std::uint32_t link = first; link != no_entry; link = list.entries.next_in_chain(link)) {
    MemorySite<Kernel, Number> site{entry_site<Kernel, Number>(job, list, link)};
    apply_link<Kernel>(site, list.entries.direction(link), k);
  }
}

/// `site` lies on the entry, and `direction` is that of its segment.
template <class Kernel, class Number, class Site>
LIMEN_INLINE void apply_entry(Site site, [[maybe_unused]] const ListRange& list,
                              [[maybe_unused]] std::uint32_t entry, [[maybe_unused]] int direction,
                              const ConstantsOf<Kernel, Number>& k) {
  if constexpr (is_cell_list<Kernel>) {
    Kernel::template apply<Real<Number>>(site, k);
  } else if constexpr (traits_of<Kernel>.kind == Kind::cell) {
    Kernel::template apply<0, Real<Number>>(site, k);
  } else if constexpr (traits_of<Kernel>.adds != End::none) {
    apply_chain<Kernel, Number>(site.job, list, list.entries.chain_of(entry), k);
  } else if constexpr (traits_of<Kernel>.kind == Kind::link) {
    apply_link<Kernel>(site, direction, k);
  } else {
    MeanSite<Kernel, Number, Site> mean{site};
    mean.apply(direction == 0 ? list.entries.masks[entry] : 1U << direction, k);
  }
}

}  // namespace limen::detail
