// Deals a launch's work out to the CPU's threads.
#pragma once

#include <cstdint>

#include <limen/execute/work.hpp>

namespace limen::detail {

/// From `begin / whole` to `end / whole` of a list or a slab.
struct Fraction {
  std::int64_t begin = 0;
  std::int64_t end = 1;
  std::int64_t whole = 1;
};

/// Takes a fraction of the slab or list that a unit belongs to.
using TakeFraction = Callback<std::uint32_t, Fraction>;

// The fractions add up to all of the work. `cost` is that of a cell or an entry, in accesses along
// a row.
template <class Work>
void for_each_fraction(const Units<Work>& units, int cost, TakeFraction take);
template <class Work>
void for_each_fraction(const UnitTables<Work>& units, int cost, TakeFraction take);

void for_each_box(const Slab& slab, Fraction fraction, Callback<Box> visit);

}  // namespace limen::detail
