// The order in which a GPU takes the units of a sweep that writes faces.
#pragma once

#include <cstdint>

#include <limen/execute/rim_site.hpp>
#include <limen/execute/source.hpp>

namespace limen::detail {

/// Spreads `count` units evenly among the `among` units before them, and leaves later ones alone.
class Weave {
 public:
  Weave() = default;
  Weave(std::uint32_t among, std::uint32_t count)
      : among_(among),
        end_(among == 0 ? 0 : among + count),
        share_(among == 0 ? 0 : static_cast<std::uint32_t>((std::uint64_t{count} << 32) / end_)) {}

  /// The unit whose turn it is.
  [[nodiscard]] LIMEN_INLINE std::uint32_t operator()(std::uint32_t turn) const {
    // The top word counts the spread units before this turn, and a carry into it makes one more.
    const std::uint64_t sum = std::uint64_t{turn} * share_ + UINT32_MAX;
    const auto earlier = static_cast<std::uint32_t>(sum >> 32);
    const bool spread = static_cast<std::uint32_t>(sum) + share_ < share_;
    return turn >= end_ ? turn : spread ? among_ + earlier : turn - earlier;
  }

 private:
  std::uint32_t among_ = 0;
  std::uint32_t end_ = 0;
  std::uint32_t share_ = 0;  ///< Of the turns, in parts of 2^32.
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
    for (const Slab& slab : source.units.works) {
      if (with_rows == source.units.count || slab.box.begin.x >= source.only_job.size.x) break;
      with_rows += slab.units;
      if (!is_rim(source.only_job, slab)) interior = with_rows;
    }
    rows = {interior, with_rows - interior};
    column = {with_rows, source.units.count - with_rows};
  }

  [[nodiscard]] LIMEN_INLINE std::uint32_t operator()(std::uint32_t turn) const {
    return rows(column(turn));
  }

  Weave rows;
  Weave column;
};

}  // namespace limen::detail
