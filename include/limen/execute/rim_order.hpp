// The order in which a GPU takes the units of a sweep that writes faces.
#pragma once

#include <cstdint>

#include <limen/execute/rim_site.hpp>

namespace limen::detail {

/// Spreads `count` units evenly among the `among` units before them, and leaves later ones alone.
class Weave {
 public:
  Weave() = default;
  Weave(std::uint32_t among, std::uint32_t count)
      : among_(among), count_(count), period_(count == 0 ? 1 : among / count + 1) {}

  /// The unit whose turn it is.
  [[nodiscard]] LIMEN_INLINE std::uint32_t operator()(std::uint32_t turn) const {
    if (turn >= among_ + count_) return turn;
    const Divider::Result round = period_.divide(turn);
    if (round.quotient >= count_) return turn - count_;
    return round.remainder == 0 ? among_ + round.quotient : turn - round.quotient - 1;
  }

 private:
  std::uint32_t among_ = 0;
  std::uint32_t count_ = 0;
  Divider period_;
};

/// Other kernels, and launches for many blocks, take their units as they are numbered.
template <class Source>
struct UnitOrder {
  explicit UnitOrder(const Source& /*source*/) {}
  [[nodiscard]] LIMEN_INLINE std::uint32_t operator()(std::uint32_t turn) const { return turn; }
};

/// The rim's rows are bound by arithmetic, and its column by scattered sectors. Both cost less
/// beside the interior than after it.
template <class Kernel>
  requires has_rim<Kernel>
struct UnitOrder<OneBlock<Kernel>> {
  explicit UnitOrder(const OneBlock<Kernel>& source) {
    // The interior's slabs come first, then the rows, then the column.
    std::uint32_t interior = 0;
    std::uint32_t with_rows = 0;
    for (const Slab& slab : source.works) {
      if (with_rows == source.units || slab.box.begin.x >= source.only_job.size.x) break;
      with_rows += slab.units;
      if (!is_rim(source.only_job, slab)) interior = with_rows;
    }
    rows = {interior, with_rows - interior};
    column = {with_rows, source.units - with_rows};
  }

  [[nodiscard]] LIMEN_INLINE std::uint32_t operator()(std::uint32_t turn) const {
    return rows(column(turn));
  }

  Weave rows;
  Weave column;
};

}  // namespace limen::detail
